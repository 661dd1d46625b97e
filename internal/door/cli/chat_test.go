//go:build unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/modeltest"
)

// sitting is a running `crows chat`.
type sitting struct {
	*command

	keys io.StringWriter
	seen int // how much of the terminal's text has been looked at
}

func (d desk) chat(args ...string) *sitting {
	d.t.Helper()
	c, keys := d.onTerminal(append([]string{"chat"}, args...)...)
	return (&sitting{command: c, keys: keys}).sees("\n> ")
}

func (s *sitting) types(keys string) *sitting {
	s.t.Helper()
	press(s.t, s.keys, keys)
	return s
}

// sees waits for each text in turn, after what was seen last.
func (s *sitting) sees(texts ...string) *sitting {
	s.t.Helper()
	o := s.stdout
	o.grown.L.Lock()
	defer o.grown.L.Unlock()
	for len(texts) > 0 {
		shown := ansi.Strip(o.text.String())
		switch i := strings.Index(shown[s.seen:], texts[0]); {
		case i >= 0:
			s.seen, texts = s.seen+i+len(texts[0]), texts[1:]
		case o.closed:
			s.t.Fatalf("it ended without showing %q:\n%s", texts[0], shown)
		default:
			o.grown.Wait()
		}
	}
	return s
}

// leaves gives all that the terminal was sent.
func (s *sitting) leaves() string {
	s.t.Helper()
	s.types("\x04").exits(0).stdout.await("\x00") // until the terminal has closed
	return s.stdout.String()
}

func (d desk) logged(args ...string) (messages []crows.Message) {
	d.t.Helper()
	for line := range strings.Lines(d.run(append([]string{"log", "--json"}, args...)...)) {
		var m crows.Message
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			d.t.Fatal(err)
		}
		messages = append(messages, m)
	}
	return messages
}

func (d desk) lastPrompt() string {
	calls := d.model.Calls()
	return calls[len(calls)-1].Text
}

func TestChatNeedsATerminal(t *testing.T) {
	newDesk(t).refuses("`crows ask`", "chat")
}

func TestChatTakesLinesPastesAndFiles(t *testing.T) {
	bothWays(t, func(t *testing.T, d desk, begin func()) {
		begin()
		d.write("rye notes.txt", "caraway")
		d.model.Script("m", modeltest.Reply{Text: "**Noted**\x1b]0;title\a\u009b, all"})
		s := d.chat().types("/file " + d.inHome("ry") + "\t\r").sees("with rye notes.txt")
		s.types("@hu\tone\x1b\rtwo\\\r\x1b[200~\tthree\r\n/quit\rfour\x07\x1b[201~\r").sees("[2] Hugin", "Noted␛]0;title␇")
		wantText(t, s.leaves(), false, "\x1b]0", "\a", "\u009b", "\x1b[?1049h")

		if got, want := d.logged()[0].Body, "@Hugin one\ntwo\n\tthree\n/quit\nfour\x07"; got != want {
			t.Errorf("posted %q, want %q", got, want)
		}
		wantText(t, d.lastPrompt(), true, "caraway")
	})
}

func TestChatShowsAConspiracysAnswersAsTheyCome(t *testing.T) {
	d, gate := newDesk(t).with("CROWS_MAX_CONSPIRACY", "2"), make(chan struct{})
	d.model.Script("m", modeltest.Reply{Text: "the quick one"}, modeltest.Reply{Text: "the slow one", Gate: gate})
	s := d.chat().types("/conspire Rye?\r").sees("[2]", "the quick one", "is thinking")
	close(gate)
	s.sees("[3]", "the slow one")

	s.types("/edit\r").sees("editing message 1").types(" Or spelt?\r").sees("[4] owner").leaves()
	if m := d.logged()[3]; m.Mode != crows.Conspiracy || m.Body != "Rye? Or spelt?" {
		t.Errorf("the edit is %+v", m)
	}
}

// musing is a model that reasons and begins an answer. It ends it only when it is let.
func musing(t *testing.T, ends <-chan struct{}) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a caller who hangs up
		w.Header().Set("Content-Type", "text/event-stream")
		const chunk = "data: {\"choices\": [{\"index\": 0, \"delta\": {%q: %q}}]}\n\n"
		fmt.Fprintf(w, chunk+chunk, "reasoning_content", "rye is heavy", "content", "KIND: deliver\nBake it slowly, and then ")
		w.(http.Flusher).Flush()
		select {
		case <-ends:
			fmt.Fprint(w, "data: {\"choices\": [{\"index\": 0, \"delta\": {}, \"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n")
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestChatStopsAThreadAndGoesOn(t *testing.T) {
	ends := make(chan struct{})
	s := newDesk(t).with("CROWS_BASE_URL", musing(t, ends)).chat()
	s.types("@Hugin how?\r").sees("is thinking", "Bake it slowly")
	s.types("half a thought\x03").sees("stalled: cancelled", "It had written:", "Bake it slowly", "> half a thought")

	close(ends)
	s.types("\x15/again\r").sees("[3] Hugin", "/reasoning 3")
	s.types("/reasoning\r").sees("rye is heavy")
	s.types("/reasoning on\r/again\r").sees("reasoning for message 4", "rye is heavy", "[4] Hugin")
	s.types("\x03").sees("nothing of yours to stop").leaves()
}

func TestChatEditsAsksAgainAndBranches(t *testing.T) {
	d := newDesk(t)
	d.write("a.txt", "caraway")
	d.model.Script("other", modeltest.Reply{Text: "second opinion"})
	s := d.chat().types("/file " + d.inHome("a.txt") + "\r@Hugin bake ryw\r").sees("[2] Hugin")
	s.types("/edit\r").sees("editing message 1").types("\x7fe\r").sees("[4] Hugin")
	wantText(t, d.lastPrompt(), true, "bake rye", "caraway")
	wantText(t, d.lastPrompt(), false, "bake ryw")

	s.types("/again other\r").sees("[5] Hugin", "second opinion", "by other")
	s.types("@Hugin and spelt\r").sees("[7] Hugin")
	s.types("/branch 5\r@Hugin and oats\r").sees("── general › new topic", "second opinion", "[9] Hugin")
	wantText(t, d.lastPrompt(), true, "second opinion", "and oats")
	wantText(t, d.lastPrompt(), false, "and spelt")
	s.leaves()
}

func TestChatMovesBetweenTopicsAndNests(t *testing.T) {
	d := newDesk(t)
	d.run("nest", "create", "bakery", "Munin")
	s := d.chat().types("/new Flour prices\r@Hugin in the topic\r").sees("[2] Hugin")
	s.types("/nest bakery\r").sees("── bakery").types("@m\tin the bakery\r").sees("[2] Munin")
	s.types("/nest general\r/topic\r").sees("Flour prices").types("/topic flour\r").sees("── general › Flour prices", "in the topic")

	s.types("/topic sugar\r").sees("there is no topic").leaves()
	d.chat("--topic", "flour").leaves()
	if messages := d.logged(); messages[0].Topic == "" || len(d.logged("--nest", "bakery")) != 2 {
		t.Errorf("general has %+v", messages)
	}
}

func TestChatKeepsWhatIsRefused(t *testing.T) {
	d := newDesk(t).with("CROWS_MAX_BODY_BYTES", "20")
	s := d.chat().types("/frobnicate the rye\r").sees("there is no command", "> /frobnicate the rye")
	s.types("\x03@Hugin a text of far too many bytes\r").sees("MaxBodyBytes", "> @Hugin a text of far too many bytes").interrupt()
	s.sees("Not sent:", "far too many bytes").exits(0)
}

func TestChatTakesNoKeyFromBeforeAQuestion(t *testing.T) {
	for answer, want := range map[string]int32{"y": 1, "n": 0} {
		t.Run(answer, func(t *testing.T) {
			d := newDesk(t)
			runs := d.withTool()
			s := d.chat().types("@Hugin write it down\ry").sees("12345678901234567891", "Enter y or n")
			s.types("\r").sees("decides nothing")
			wantRuns(t, runs, 0)
			s.types(answer + "\r").sees("That is that.").leaves()
			wantRuns(t, runs, want)
		})
	}
}

func TestChatSendsADraftBackAndConfirmsIt(t *testing.T) {
	d := newDesk(t)
	d.write("post.yaml", "name: post\ninputs: {bread: }\nsteps: [{id: draft, crow: Hugin, task: 'Praise {bread}.', confirm: true}]")
	d.run("import", d.inHome("post.yaml"))
	d.model.Script("m", modeltest.Reply{Text: "first-try"}, modeltest.Reply{Text: "second-try"})
	s := d.chat().types("/run post bread=\"dark rye\"\r").sees("first-try", "Confirm Hugin's draft?")
	s.types("/revise mention caraway\r").sees("has a draft to confirm", "second-try", "Confirm Hugin's draft?")
	s.types("y\r").sees("confirmation: approve").leaves()
	wantText(t, d.lastPrompt(), true, "dark rye", "mention caraway")
}

func TestChatShowsOthersAndOutlastsARestart(t *testing.T) {
	d := newDesk(t)
	server, _ := d.serve()
	ada := d.with("CROWS_TOKEN", d.addPerson("ada", "general"))
	s := d.chat().types("@Hugin half")
	ada.run("ask", "@Munin hello\x1b[2J")
	s.sees("[1] ada", "hello␛[2J", "[2] Munin", "> @Hugin half")

	server.stop()
	s.sees("Lost the server").types(" and whole\rnext").sees("Sending: @Hugin half and whole")
	d.serve()
	s.sees("[4] Hugin", "> next").types("\x15")
	shown := ansi.Strip(s.leaves())
	if messages := d.logged(); len(messages) != 4 || strings.Count(shown, "[1] ada") != 1 || strings.Count(shown, "[3] owner") != 1 {
		t.Errorf("%d messages, shown as:\n%s", len(messages), shown)
	}
}
