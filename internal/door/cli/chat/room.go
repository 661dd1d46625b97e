package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/words"
)

// recalled is how many of its messages a room shows when it is entered.
const recalled = 10

// room is one stay in a topic, or in a nest's main log.
type room struct {
	nest  string // its ID, which outlives a rename
	topic string // empty in the main log

	directory

	recent []crows.Message // to show on entering
	after  int64           // the nest's last seq by then
	leave  func()

	lost    error // why no events come just now
	board   *display.Board
	turns   map[string]*turn
	started string // the thread that the person last set going
	printer display.Log
	told    map[string]bool // what has been said once already
}

// directory has the names around a room, as they were last read.
type directory struct {
	name     string // of the nest
	nests    []string
	topics   []crows.Topic
	mentions []string
}

func (r *room) log() string { return cmp.Or(r.topic, crows.MainLog) }

func (r *room) title() string {
	if r.topic == "" {
		return r.name
	}
	return r.name + " › " + r.titleOf(r.topic)
}

func (d directory) titleOf(topic string) string {
	if topic == "" {
		return "the main log"
	}
	if i := slices.IndexFunc(d.topics, func(t crows.Topic) bool { return t.ID == topic }); i >= 0 {
		return cmp.Or(d.topics[i].Title, "new topic")
	}
	return "a deleted topic"
}

func (c *chat) readDirectory(ctx context.Context, ref string) (d directory, nest crows.Nest, err error) {
	if nest, err = c.Client.Nest(ctx, ref); err != nil {
		return d, nest, err
	}
	d.name = nest.Name
	d.mentions = words.Each(slices.Concat([]string{crows.Quill}, nest.Members, nest.People), func(name string) string { return "@" + name })
	nests, err := c.Client.Nests(ctx)
	if err != nil {
		return d, nest, err
	}
	d.nests = words.Each(nests, func(other crows.Nest) string { return other.Name })
	d.topics, err = c.Client.Topics(ctx, ref)
	return d, nest, err
}

// refresh reads the names again, in the background. If it cannot, the old ones do.
func (c *chat) refresh(ctx context.Context) {
	r := c.room
	c.helpers.Go(func() {
		if d, _, err := c.readDirectory(ctx, r.nest); err == nil {
			c.hand(ctx, func() { r.directory = d })
		}
	})
}

// visit reads what is needed to enter a nest's topic, which is named as a person would name it.
func (c *chat) visit(ctx context.Context, ref, topicName string) (*room, error) {
	d, nest, err := c.readDirectory(ctx, ref)
	if err != nil {
		return nil, err
	}
	topic, err := findTopic(d.topics, topicName)
	if err != nil {
		return nil, err
	}
	r := &room{nest: ref, topic: topic.ID, directory: d, after: nest.LastSeq, printer: display.NewLog(), told: map[string]bool{}}
	r.recent, _, err = c.Client.Messages(ctx, ref, crows.Page{Topic: r.log(), Before: new(r.after + 1), Limit: recalled})
	if err != nil || topic.From == "" || len(r.recent) == recalled {
		return r, err
	}
	thread, err := c.Client.Thread(ctx, ref, topic.From)
	for _, m := range append(thread.Replies, thread.Message) {
		if m.ID == topic.From {
			r.recent = slices.Insert(r.recent, 0, m)
		}
	}
	return r, err
}

func refOf(nest crows.Nest) string { return "@" + strconv.FormatInt(nest.ID, 10) }

// findTopic takes an ID, a whole title, or a part that only one title has. The main log is the zero Topic.
func findTopic(topics []crows.Topic, name string) (crows.Topic, error) {
	key := words.Key(name)
	if key == "" || key == crows.MainLog {
		return crows.Topic{}, nil
	}
	found := client.TopicsNamed(topics, name)
	if found == nil {
		found = slices.DeleteFunc(slices.Clone(topics), func(t crows.Topic) bool { return !strings.Contains(words.Key(t.Title), key) })
	}
	switch len(found) {
	case 0:
		return crows.Topic{}, fmt.Errorf("there is no topic %q; in the chat, /topic lists them and /new begins one", name)
	case 1:
		return found[0], nil
	default:
		return crows.Topic{}, fmt.Errorf("%d topics fit %q; give an ID, such as %s", len(found), name, found[0].ID)
	}
}

func (c *chat) enter(ctx context.Context, r *room) {
	if c.room != nil {
		c.room.leave()
	}
	c.room = r
	if c.next.edits != nil {
		c.next = nextPost{}
	}
	c.forgetTurns()
	c.out.Printf("%s  %s\n\n", c.out.Bold("── "+screen.Line(r.title())), c.out.Faint(screen.Line(strings.Join(r.mentions, " "))))
	for _, m := range r.recent {
		c.print(m, "")
	}
	r.recent = nil

	ctx, r.leave = context.WithCancel(ctx)
	w := &watcher{chat: c, room: r, after: r.after, roots: map[string]root{}}
	c.helpers.Go(func() { w.run(ctx) })
}

// moving is a trip to another room. The stay there lasts as long as ctx, and not just as the trip.
func (c *chat) moving(ctx context.Context, find func(context.Context) (nest, topic string, err error)) trip {
	return func(under context.Context) (change, error) {
		nest, topic, err := find(under)
		if err != nil {
			return nil, err
		}
		r, err := c.visit(under, nest, topic)
		return func() { c.enter(ctx, r) }, err
	}
}

func (c *chat) newTopic(ctx context.Context, title string) trip {
	nest := c.room.nest
	return c.moving(ctx, func(ctx context.Context) (string, string, error) {
		topic, err := c.Client.CreateTopic(ctx, nest, crows.NewTopic{Title: title})
		return nest, topic.ID, err
	})
}

func (c *chat) branch(ctx context.Context, number string) trip {
	r := c.room
	return c.moving(ctx, func(ctx context.Context) (string, string, error) {
		m, err := c.pick(ctx, r, number, "message", func(m crows.Message) bool { return m.Stall == "" })
		if err != nil {
			return "", "", err
		}
		topic, err := c.Client.CreateTopic(ctx, r.nest, crows.NewTopic{From: m.ID})
		return r.nest, topic.ID, err
	})
}

func (c *chat) switchTopic(ctx context.Context, name string) trip {
	r := c.room
	if name != "" {
		return c.moving(ctx, func(context.Context) (string, string, error) { return r.nest, name, nil })
	}
	return c.listing(func() {
		rows := [][]any{{"ID", "TOPIC"}, {crows.MainLog, r.titleOf("")}}
		for _, topic := range r.topics {
			rows = append(rows, []any{topic.ID, cmp.Or(topic.Title, "new topic")})
		}
		c.out.Table(rows)
		c.note("/topic with an ID or a part of a title goes there; /new begins one.")
	})
}

func (c *chat) switchNest(ctx context.Context, name string) trip {
	if name == "" {
		return c.listing(func() { c.out.Printf("Nests: %s\n\n", screen.List(c.room.nests)) })
	}
	return c.moving(ctx, func(ctx context.Context) (string, string, error) {
		nest, err := c.Client.FindNest(ctx, name)
		return refOf(nest), "", err
	})
}

// listing is a trip that brings the directory up to date, and then shows some of it.
func (c *chat) listing(show func()) trip {
	r := c.room
	return func(ctx context.Context) (change, error) {
		d, _, err := c.readDirectory(ctx, r.nest)
		return func() {
			r.directory = d
			show()
		}, err
	}
}
