package crows

import (
	"context"
	"errors"
	"strings"
	"time"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// Embedding names a model by which documents and history are also searched for their meaning. With no
// Model, words alone serve.
type Embedding struct {
	Provider string // whose Brain is an Embedder; "" is the first
	Model    string
}

// WithEmbedding has the flock search by meaning too.
func WithEmbedding(e Embedding) Option { return func(o *options) { o.embedding = e } }

const (
	embeddingAccount = "(embedding)" // stands for a crow in the accounts
	// embeddedTokens is as much of a text as the smallest models take.
	embeddedTokens = 448
	// meaningPatience is how long a search waits for its query's vector. After a model has been that slow,
	// searches do without it for meaningRest.
	meaningPatience = 5 * time.Second
	meaningRest     = 30 * time.Second
)

func (s *Settings) checkEmbedding() error {
	if s.Embedding.Model == "" {
		return nil
	}
	p, found := s.provider(Crow{Provider: s.Embedding.Provider})
	if !found {
		return refuse(CodeInvalid, "the embedding model's provider %q is not configured; add it, or name another", s.Embedding.Provider)
	}
	if _, ok := p.Brain.(Embedder); !ok {
		return refuse(CodeInvalid, "the provider %s makes no embeddings; name another for the embedding model", p.within(s.Guardrails).Name)
	}
	return nil
}

// embedder gives the provider of the embedding model, with that as its Model.
func (c *core) embedder() (p Provider, ok bool) {
	s := c.settings.Load()
	if s.Embedding.Model == "" || c.dryRun {
		return p, false
	}
	p, ok = s.provider(Crow{Provider: s.Embedding.Provider})
	p.Model = s.Embedding.Model
	return p.within(s.Guardrails), ok
}

// prefixesOf gives the words that some families of models were trained to find before a text.
func prefixesOf(model string) (query, text string) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(model), func(r rune) bool { return strings.ContainsRune("/-_:. ", r) }) {
		switch name {
		case "e5":
			return "query: ", "passage: "
		case "nomic":
			return "search_query: ", "search_document: "
		}
	}
	return "", ""
}

// embedOrder is one wish for vectors.
type embedOrder struct {
	provider     Provider
	room         int64
	nest, person string
	// texts is called once the slot is held, so that nothing is sent that was erased during the wait.
	texts func(context.Context) ([]string, error)
}

var errNothingToEmbed = errors.New("there is nothing to embed")

// embed gives a packed vector for each text, by one call through the flock's door.
func (c *core) embed(ctx context.Context, order embedOrder) ([][]byte, error) {
	var texts []string
	call := callOrder{
		account:  store.Account{Nest: order.nest, Crow: embeddingAccount, Person: order.person},
		provider: order.provider, clock: &clock{limit: c.limits().TurnTimeout}, embeds: &texts,
		compose: func(ctx context.Context, _ bool) (_ Call, err error) {
			if texts, err = order.texts(ctx); err == nil && len(texts) == 0 {
				err = errNothingToEmbed
			}
			return Call{Crow: embeddingAccount, Model: order.provider.Model, System: strings.Join(texts, "\n")}, err
		},
	}
	call.turn.Room = order.room
	result, err := (&Flock{core: c, who: Owner}).ask(ctx, call)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(result.err, c.charge(result.spend)); err != nil {
		return nil, err
	}
	if len(result.vectors) != len(texts) {
		return nil, errors.New("the embedding model did not give a vector for each text")
	}
	packed := make([][]byte, len(texts))
	for i, vector := range result.vectors {
		packed[i] = search.Pack(vector)
	}
	return packed, nil
}

// rank gives the texts of a shelf that bear most on a query: by their words and, if that can be had,
// by their meaning.
func (l nestLog) rank(shelf store.Shelf, q search.Query) ([]search.Match, error) {
	const fused = 20 // at least so many of each ranking
	limit := q.Limit
	p, embeds := l.flock.embedder()
	if embeds {
		q.Limit = max(limit, fused)
	}
	matches, err := l.store.Rank(l.ctx, l.room.ID, shelf, q)
	if err != nil || !embeds {
		return matches, err
	}
	near, err := l.nearest(p, shelf, q)
	if err != nil {
		l.flock.embedding.complain.Do(func() {
			l.flock.log.Warn("a search went by words alone, since the embedding model failed", "error", err)
		})
	}
	blend := search.ForMessages
	if shelf == store.Passages {
		blend = search.ForPassages
	}
	matches = blend.Fuse(matches, near)
	return matches[:min(len(matches), limit)], nil
}

func (l nestLog) nearest(p Provider, shelf store.Shelf, q search.Query) ([]search.Match, error) {
	rest := &l.flock.embedding.restUntil
	embedded, err := transact(l.ctx, l.store.Read, func(tx store.Tx) (bool, error) { return tx.Embedded(l.room.ID, shelf, p.Model) })
	if !embedded || strings.TrimSpace(q.Text) == "" || time.Now().UnixNano() < rest.Load() {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(l.ctx, meaningPatience)
	defer cancel()
	prefix, _ := prefixesOf(p.Model)
	asked := false
	vectors, err := l.flock.embed(ctx, embedOrder{p, l.room.ID, l.room.Name, l.person, func(context.Context) ([]string, error) {
		asked = true
		return []string{prefix + prompt.FirstTokens(q.Text, embeddedTokens)}, nil
	}})
	if err != nil {
		if asked && ctx.Err() != nil && l.ctx.Err() == nil {
			rest.Store(time.Now().Add(meaningRest).UnixNano())
		}
		return nil, err
	}
	return transact(l.ctx, l.store.Read, func(tx store.Tx) ([]search.Match, error) { return tx.Nearest(l.room.ID, shelf, p.Model, vectors[0], q) })
}
