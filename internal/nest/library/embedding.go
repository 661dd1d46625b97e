package library

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

const (
	// EmbedJob embeds the new texts of the room whose ID is its name.
	EmbedJob = "embed"
	// backgroundAccount stands for a person in the accounts.
	backgroundAccount = "(background)"
	// embedBatch is small, since a call holds a slot that a turn may be waiting for.
	embedBatch = 16
	// embedDelay lets the messages of a thread gather, so that one job serves them all.
	embedDelay = time.Second
)

// embeddingState is what a process keeps in mind about embeddings. How far they are is in the store.
type embeddingState struct {
	batch        sync.Mutex   // held for one batch, so that the background never has more than one slot
	gathering    sync.Map     // the rooms whose job is about to be queued
	restUntil    atomic.Int64 // as UnixNano
	complainedAt atomic.Int64 // likewise
}

// queueEmbedding has a room's new texts embedded after the commit.
func (b *Library) queueEmbedding(tx store.Tx, room int64) error {
	if b.Model() == "" {
		return nil
	}
	return tx.QueueJob(store.Job{JobKey: embedKey(room), Room: room})
}

func embedKey(room int64) store.JobKey {
	return store.JobKey{Kind: EmbedJob, Name: strconv.FormatInt(room, 10)}
}

// EmbedAll has every nest embedded, as far as the model has not done so yet.
func (b *Library) EmbedAll() error {
	if b.Model() == "" {
		return nil
	}
	return b.Store.Write(b.Open, func(tx store.Tx) error {
		rooms, err := tx.Rooms()
		for _, room := range rooms {
			if room.Hidden == nil {
				err = errors.Join(err, b.queueEmbedding(tx, room.ID))
			}
		}
		return err
	})
}

// EmbedSoon follows a new message, off its commit's path. What it misses, the next one or the next
// start makes up for. A job that is failing keeps its backoff.
func (b *Library) EmbedSoon(room int64) {
	if b.Model() == "" {
		return
	}
	if _, waiting := b.embedding.gathering.LoadOrStore(room, true); waiting {
		return
	}
	time.AfterFunc(embedDelay, func() {
		b.embedding.gathering.Delete(room)
		_ = b.Store.Write(b.Open, func(tx store.Tx) error {
			if nest, err := tx.RoomByID(room); err != nil || nest.Hidden != nil {
				return err
			}
			if job, err := tx.Job(embedKey(room)); err == nil && job.Failures > 0 && time.Now().Before(job.Due) {
				return nil
			}
			return b.queueEmbedding(tx, room)
		})
	})
}

// EmbedRoom is the job. It takes documents and messages in turn, so that neither waits for the other.
func (b *Library) EmbedRoom(ctx context.Context, job store.Job) error {
	for more := true; more; {
		more = false
		for _, corpus := range []store.Corpus{store.Passages, store.Messages} {
			did, err := b.embedSome(ctx, job.Room, corpus, embeddedTokens)
			if err != nil && job.Failures >= 2 { // one text that the model cannot take must not hold up all after it
				did, err = b.embedSome(ctx, job.Room, corpus, embeddedTokens/4)
			}
			if errors.Is(err, store.ErrNotFound) {
				return nil
			}
			if err != nil {
				return err
			}
			more = more || did
		}
	}
	return nil
}

// embedSome embeds the first tokens of a corpus's next texts, and reports whether there were any.
func (b *Library) embedSome(ctx context.Context, id int64, corpus store.Corpus, tokens int) (did bool, err error) {
	b.embedding.batch.Lock()
	defer b.embedding.batch.Unlock()
	model := b.Model()
	if model == "" {
		return false, nil
	}
	var (
		room  *record.Room
		batch store.Batch
	)
	next := func(ctx context.Context) (texts []string, err error) {
		err = b.Store.Read(ctx, func(tx store.Tx) (err error) {
			if room, err = tx.RoomByID(id); err == nil {
				batch, err = tx.Unembedded(id, corpus, storedAs(model), embedBatch)
			}
			return err
		})
		_, prefix := prefixesOf(model)
		for _, text := range batch.Texts {
			texts = append(texts, prefix+prompt.FirstTokens(text.Body, tokens))
		}
		return texts, err
	}
	if _, err := next(ctx); err != nil || len(batch.Reached) == 0 {
		return false, err
	}
	vectors, err := b.embed(ctx, EmbedOrder{model, id, room.Name, backgroundAccount, next})
	if err != nil && !errors.Is(err, errNothingToEmbed) {
		return false, err
	}
	return true, b.Store.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.RoomByID(id); err != nil {
			return err
		}
		return tx.SaveEmbeddings(batch, vectors)
	})
}
