package openaiapi

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/door/frame/sse"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/wait"
)

// firstPulse is how long the headers wait for text, so that a quick failure still gets its status.
const firstPulse = 2 * time.Second

var errRewritten = refusal(http.StatusBadGateway, "answer_changed",
	"the crow started again after part of its text was sent, so that text is not its answer; ask again, or ask without streaming")

// stream runs an aside and sends its answer as it is written. It fails only if it has sent nothing.
func (a *api) stream(ctx context.Context, out *chunker, m model, aside asides.Aside) error {
	ctx, cancel := context.WithCancel(ctx)
	soFar := &liveText{grown: wait.NewSignal(), author: a.streamable(ctx, aside.Crow)}
	// An answer that is held, as fields are until they have been read, can still go back to its crow.
	relayed := (aside.Crow == "" || aside.Crow == crows.Quill) && !m.handoffs && aside.Post.Mode == "" && aside.Post.Workflow == ""
	aside.Streamed = aside.Post.Fields == nil && (soFar.author != "" || relayed)
	aside.Watch = func(event crows.Event) {
		switch relay := event.Message; {
		case !aside.Streamed:
		case event.Delta != nil:
			soFar.add(event.Delta)
		case event.Turn != nil:
			soFar.hear(event.Turn)
		case relay != nil && relay.Author == crows.Quill && relay.Kind == crows.Request && !m.handoffs:
			soFar.follow(a.streamable(ctx, relay.To))
		}
	}
	var whole answer
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		whole, err = answerOf(auth.View(ctx).Asides.Aside(ctx, aside))
	}()
	defer func() { cancel(); <-done }()

	pulse := time.NewTimer(firstPulse)
	defer pulse.Stop()
	for out.gone == nil {
		select {
		case <-soFar.grown:
			out.catchUp(soFar.read())
		case <-pulse.C:
			out.keepAlive()
			pulse.Reset(sse.Pulse)
		case <-done:
			whole.text = soFar.said + whole.text
			return out.end(whole, err)
		}
	}
	return nil
}

// streamable gives a crow's name if its text may be sent as it is written, and otherwise "". Sent text cannot be
// taken back, and the first words of two kinds of crow often come to nothing: Quill may go on to relay, and a crow
// with tools to use one.
func (a *api) streamable(ctx context.Context, name string) string {
	crow, err := a.owner.Catalog.Crow(ctx, name)
	if err != nil || crow.Name == crows.Quill || len(crow.Tools) > 0 {
		return ""
	}
	return crow.Name
}

// liveText is the text so far of the turn that will be the answer. It stands between the flock and
// the client, so that a slow client holds nothing up.
type liveText struct {
	grown wait.Signal

	mu     sync.Mutex
	author string // nobody while it is empty
	turn   string
	text   strings.Builder
	// What a crow says before it uses a tool has been sent, so it stays in front of the answer.
	withdrawn, said string
}

func (t *liveText) follow(author string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.author = author
}

func (t *liveText) add(delta *crows.Delta) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if delta.Crow != t.author {
		return
	}
	if delta.Reset || delta.Turn != t.turn {
		if t.withdrawn = ""; delta.Turn == t.turn {
			t.withdrawn = strings.TrimSpace(t.text.String())
		}
		t.turn = delta.Turn
		t.text.Reset()
	}
	t.text.WriteString(delta.Text)
	t.grown.Raise()
}

// hear learns why a turn's text was withdrawn. If the crow went on to use a tool, the text stays in front of the
// answer. If its call failed, the text is dropped.
func (t *liveText) hear(status *record.TurnStatus) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case status.ID != t.turn || t.withdrawn == "":
	case status.State == record.TurnRetrying:
		t.withdrawn = ""
	case status.State == record.TurnTool, status.State == record.TurnThinking:
		t.said, t.withdrawn = t.said+t.withdrawn+"\n\n", ""
	}
}

// read leaves out the space at the end, which the stored answer may not have.
func (t *liveText) read() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimRightFunc(t.said+t.text.String(), unicode.IsSpace)
}

// chunker writes a completion's chunks.
type chunker struct {
	w         http.ResponseWriter
	head      completion
	withUsage bool

	events *sse.Stream // nil until the headers are sent
	sent   string
	gone   error // why nothing more reaches the client
}

// catchUp sends the part of text that is new. It reports false if text does not start with what was sent.
func (c *chunker) catchUp(text string) bool {
	more, ok := strings.CutPrefix(text, c.sent)
	if ok && more != "" {
		c.open()
		c.send(choice{Delta: &speech{Content: &more}})
		c.sent = text
	}
	return ok
}

func (c *chunker) keepAlive() {
	c.open()
	c.gone = c.events.Comment("thinking")
}

func (c *chunker) end(whole answer, err error) error {
	if err == nil && !c.catchUp(whole.text) {
		err = errRewritten
	}
	switch {
	case err != nil && c.events == nil:
		return err
	case err != nil:
		c.gone = c.events.Send(failureOf(problem.Of(err)))
		return nil
	}
	c.open()
	c.head.Flaws = whole.flaws
	c.send(choice{Delta: &speech{}, FinishReason: &whole.finish})
	if c.withUsage {
		c.head.Usage = &whole.usage
		c.send()
	}
	c.gone = c.events.Line("[DONE]")
	return nil
}

func (c *chunker) open() {
	if c.events == nil {
		c.events = new(sse.Open(c.w))
		c.send(choice{Delta: &speech{Role: crows.Assistant, Content: new("")}})
	}
}

func (c *chunker) send(choices ...choice) {
	c.head.Object, c.head.Choices = "chat.completion.chunk", append([]choice{}, choices...)
	c.gone = c.events.Send(c.head)
}
