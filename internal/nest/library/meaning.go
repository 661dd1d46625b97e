package library

import (
	"context"
	"errors"
	"strings"
	"time"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

const (
	// EmbeddingAccount stands for a crow in the accounts.
	EmbeddingAccount = "(embedding)"
	// embeddedTokens is as much of a text as the smallest models take.
	embeddedTokens = 448
	// meaningPatience is how long a search waits for its query's vector. After a model has been that slow,
	// searches do without it for meaningRest.
	meaningPatience = 5 * time.Second
	meaningRest     = 30 * time.Second
)

const gemmaPrefix = "title: none | text: "

// prefixesOf gives the words that some families of models were trained to find before a text.
func prefixesOf(model string) (query, text string) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(model), func(r rune) bool { return strings.ContainsRune("/-_:. ", r) }) {
		switch name {
		case "e5":
			return "query: ", "passage: "
		case "nomic":
			return "search_query: ", "search_document: "
		case "embeddinggemma":
			return "task: search result | query: ", gemmaPrefix
		}
	}
	return "", ""
}

// storedAs gives the name under which a model's vectors are kept. A store may hold vectors that
// embeddinggemma made without its prefix, and another name has those made anew.
func storedAs(model string) string {
	if _, prefix := prefixesOf(model); prefix == gemmaPrefix {
		return model + " with prefixes"
	}
	return model
}

// EmbedOrder is one wish for vectors.
type EmbedOrder struct {
	Model        string
	Room         int64
	Nest, Person string
	// Texts is called once the slot is held, so that nothing is sent that was erased during the wait.
	Texts func(context.Context) ([]string, error)
}

var errNothingToEmbed = errors.New("there is nothing to embed")

// embed gives a packed vector for each text of an order.
func (b *Library) embed(ctx context.Context, order EmbedOrder) ([][]byte, error) {
	asked, texts := 0, order.Texts
	order.Texts = func(ctx context.Context) ([]string, error) {
		all, err := texts(ctx)
		if asked = len(all); asked == 0 && err == nil {
			err = errNothingToEmbed
		}
		return all, err
	}
	vectors, err := b.Vectors(ctx, order)
	if err != nil {
		return nil, err
	}
	if len(vectors) != asked {
		return nil, errors.New("the embedding model did not give a vector for each text")
	}
	return words.Each(vectors, search.Pack), nil
}

// rank gives the texts of a corpus that bear most on a query: by their words and, if that can be had,
// by their meaning.
func (l Reader) rank(corpus store.Corpus, q search.Query) ([]search.Match, error) {
	const fused = 20 // at least so many of each ranking
	limit := q.Limit
	model := l.library.Model()
	embeds := model != ""
	if embeds {
		q.Limit = max(limit, fused)
	}
	matches, err := l.library.Store.Rank(l.ctx, l.room.ID, corpus, q)
	if err != nil || !embeds {
		return matches, err
	}
	near, err := l.nearest(model, corpus, q)
	if last := &l.library.embedding.complainedAt; err != nil && time.Since(time.Unix(0, last.Load())) > time.Minute {
		last.Store(time.Now().UnixNano())
		l.library.Log.Warn("a search went by words alone, since the embedding model failed", "error", err)
	}
	blend := search.ForMessages
	if corpus == store.Passages {
		blend = search.ForPassages
	}
	matches = blend.Fuse(matches, near)
	return matches[:min(len(matches), limit)], nil
}

func (l Reader) nearest(model string, corpus store.Corpus, q search.Query) ([]search.Match, error) {
	rest := &l.library.embedding.restUntil
	embedded, err := read(l, func(tx store.Tx) (bool, error) { return tx.Embedded(l.room.ID, corpus, storedAs(model)) })
	if !embedded || strings.TrimSpace(q.Text) == "" || time.Now().UnixNano() < rest.Load() {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(l.ctx, meaningPatience)
	defer cancel()
	prefix, _ := prefixesOf(model)
	asked := false
	vectors, err := l.library.embed(ctx, EmbedOrder{model, l.room.ID, l.room.Name, l.person, func(context.Context) ([]string, error) {
		asked = true
		return []string{prefix + prompt.FirstTokens(q.Text, embeddedTokens)}, nil
	}})
	if err != nil {
		if asked && ctx.Err() != nil && l.ctx.Err() == nil {
			rest.Store(time.Now().Add(meaningRest).UnixNano())
		}
		return nil, err
	}
	return read(l, func(tx store.Tx) ([]search.Match, error) {
		return tx.Nearest(l.room.ID, corpus, storedAs(model), vectors[0], q)
	})
}
