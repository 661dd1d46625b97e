package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

// nextPost is what goes with the next message.
type nextPost struct {
	files []crows.Upload
	edits *crows.Message
	// tried is the last post that failed. It may have been stored all the same, so the very same
	// post goes again under the same key.
	tried crows.Post
}

func (p nextPost) empty() bool { return p.files == nil && p.edits == nil }

func (c *chat) post(post crows.Post, text string) trip {
	r := c.room
	if old := c.next.edits; old != nil {
		if post.Mode == "" {
			post = askedLike(*old, text)
		}
		post.Replaces = old.ID
	}
	post.Body, post.Topic, post.Attachments, post.Key = text, r.topic, c.next.files, c.next.tried.Key
	if !reflect.DeepEqual(post, c.next.tried) {
		post.Key = rand.Text()
	}
	c.next.tried = post
	return func(ctx context.Context) (change, error) {
		thread, err := c.Client.Post(ctx, r.nest, post)
		return func() { c.next, r.started = nextPost{}, thread.Message.ID }, err
	}
}

// askedLike gives what an edit keeps of a message besides its files. Where there are mentions, those say whom it asks.
func askedLike(m crows.Message, text string) (post crows.Post) {
	switch m.Mode {
	case crows.Conspiracy:
		post = crows.Post{Mode: m.Mode, Verdict: m.Verdict, Choices: m.Choices}
		if m.Invited > 0 {
			post.Invited = &m.Invited
		}
		if m.Rounds > 0 {
			post.Rounds = &m.Rounds
		}
	case crows.AsWorkflow:
		post = crows.Post{Mode: m.Mode, Workflow: m.Workflow, Inputs: m.Inputs}
		if m.Workflow == "" {
			post.Steps = m.Steps
		}
	default:
		if !strings.Contains(m.Body+text, "@") {
			post.Kind, post.To = m.Kind, m.To
		}
	}
	return post
}

var workflowInput = regexp.MustCompile(`^\s*([\pL\pN_-]+)=(?:"([^"]*)"|(\S*))`)

func (c *chat) runWorkflow(_ context.Context, argument string) trip {
	post := crows.Post{Workflow: strings.Fields(argument)[0], Inputs: map[string]string{}}
	text := argument[len(post.Workflow):]
	for input := workflowInput.FindStringSubmatch(text); input != nil; input = workflowInput.FindStringSubmatch(text) {
		post.Inputs[input[1]], text = input[2]+input[3], text[len(input[0]):]
	}
	return c.post(post, cmp.Or(strings.TrimSpace(text), post.Workflow))
}

func (c *chat) attach(_ context.Context, path string) trip {
	used := 0
	for _, file := range c.next.files {
		used += len(file.Data)
	}
	return func(ctx context.Context) (change, error) {
		files, err := c.ReadFiles(ctx, pathOf(path), used)
		return func() { c.next.files = append(c.next.files, files...) }, err
	}
}

func (c *chat) edit(_ context.Context, number string) trip {
	r := c.room
	mine := func(m crows.Message) bool { return m.Author == c.me.Name && m.Confirmation == "" }
	return func(ctx context.Context) (change, error) {
		m, err := c.pick(ctx, r, number, "message of yours", mine)
		switch {
		case err != nil:
			return nil, err
		case !mine(m) || m.Topic != r.topic:
			return nil, fmt.Errorf("message %d is not one of yours in this topic, so you cannot edit it here", m.Seq)
		}
		var files []crows.Upload
		for n, file := range m.Attachments {
			data, err := c.Client.Attachment(ctx, r.nest, m.ID, n)
			if err != nil {
				return nil, err
			}
			files = append(files, crows.Upload{Name: file.Name, Data: data})
		}
		return func() {
			c.editor.putAway()
			c.editor.set(m.Body)
			if c.next.edits == nil { // what was attached for the next message goes with this one
				files = append(files, c.next.files...)
			}
			c.next = nextPost{edits: &m, files: files}
		}, nil
	}
}

var againWith = regexp.MustCompile(`^(?:(\d+)(?:\s+|$))?(?:(\S+)(?:\s+|$))??(?:on\s+(\S+))?$`)

func (c *chat) again(_ context.Context, argument string) trip {
	parts := againWith.FindStringSubmatch(argument)
	if parts == nil {
		return failing(errors.New("write it as /again, /again 12, /again MODEL or /again MODEL on PROVIDER"))
	}
	r, choice := c.room, record.Choice{Model: parts[2], Provider: parts[3]}
	return func(ctx context.Context) (change, error) {
		m, err := c.pick(ctx, r, parts[1], "answer", func(m crows.Message) bool {
			return m.Stall != "" || m.Kind == crows.Deliver
		})
		var thread crows.Thread
		switch {
		case err != nil:
		case m.Stall == "":
			thread, err = c.Client.Again(ctx, r.nest, m.ID, choice)
		case choice == record.Choice{}:
			thread, err = c.Client.Retry(ctx, r.nest, m.ID)
		default:
			err = fmt.Errorf("message %d is a stall, which /again retries on its own model; for another model, give an answer's number", m.Seq)
		}
		return func() { r.started = thread.Message.ID }, err
	}
}

// stop cancels the person's open threads in this topic.
func (c *chat) stop(context.Context) trip {
	r := c.room
	threads := r.threadsOf(c.me.Name)
	if r.started != "" && !slices.Contains(threads, r.started) { // its turns may not have been heard of yet
		threads = append(threads, r.started)
	}
	return func(ctx context.Context) (change, error) {
		stopped := false
		for _, id := range threads {
			thread, err := c.Client.Thread(ctx, r.nest, id)
			if err == nil && !thread.Settled {
				stopped = true
				_, err = c.Client.Cancel(ctx, r.nest, id)
			}
			if err != nil {
				return nil, err
			}
		}
		return func() {
			if !stopped {
				c.note("There is nothing of yours to stop. Ctrl-D leaves.")
			}
		}, nil
	}
}

// pick gives the message with a number or, without one, the topic's newest of a kind.
func (c *chat) pick(ctx context.Context, r *room, number, kind string, fits func(crows.Message) bool) (crows.Message, error) {
	page := crows.Page{Topic: r.log()}
	missing := fmt.Errorf("there is no recent %s here; give a message's number, or write one first", kind)
	if number != "" {
		seq, err := strconv.ParseInt(strings.Trim(number, "#[]"), 10, 64)
		if err != nil || seq < 1 {
			return crows.Message{}, fmt.Errorf("%q is no message's number; each is shown in brackets", number)
		}
		page, missing = crows.Page{After: new(seq - 1), Limit: 1}, fmt.Errorf("there is no message %d, or it is erased", seq)
		fits = func(m crows.Message) bool { return m.Seq == seq }
	}
	messages, _, err := c.Client.Messages(ctx, r.nest, page)
	if err != nil {
		return crows.Message{}, err
	}
	for _, m := range slices.Backward(messages) {
		if fits(m) && !m.Erased {
			return m, nil
		}
	}
	return crows.Message{}, missing
}
