package notice

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"crows.example/crows"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/testkit/want"
)

func answered(text string) unattended.Notice {
	return unattended.Notice{ID: "msg_1", Type: unattended.OnSettled, Nest: "巢 <1>", Thread: crows.Thread{Settled: true,
		Message: crows.Message{ID: "n1m1", Author: "owner", Body: "@Hugin go", Schedule: "news"}, Replies: []crows.Message{{Author: "Hugin", Body: text}}}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// received sends a notice to a new server, and gives the request.
func received(t *testing.T, a Address, n unattended.Notice) (header http.Header, body []byte) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { header, body = r.Header, must(io.ReadAll(r.Body)) }))
	a.URL = server.URL
	err := Sender{Settings: func() []Address { return []Address{a} }, Site: "https://crows.example/x"}.Notify(t.Context(), a.Name(), n)
	server.Close()
	want.Equal(t, "error", err, nil)
	return header, body
}

func TestTheStandardWebhooksLibraryTakesOurSignature(t *testing.T) {
	key := []byte("0123456789abcdef0123456789abcdef")
	header, body := received(t, Address{Format: JSON, Key: key}, answered("caw <&> 烏"))
	want.Equal(t, "ours", must(webhooks.NewWebhookRaw(key)).Verify(body, header), nil)
	want.Equal(t, "another body", must(webhooks.NewWebhookRaw(key)).Verify(append(body, ' '), header) != nil, true)
	want.Holds(t, string(body), `"type":"settled"`, `"url":"https://crows.example/x/nests/%E5%B7%A2%20%3C1%3E?at=n1m1"`, `"body":"caw <&> 烏"`)
}

func TestChatFormatsMentionNobodyAndKeepToTheirLimits(t *testing.T) {
	for _, filler := range []string{"", "&", "🐦", "@a "} {
		n := answered("Wake up <!channel> <@U1> @everyone _@everyone_ @here, ada@example.org. " + strings.Repeat(filler, 9000))
		var slack struct{ Text string }
		_, body := received(t, Address{Format: "slack"}, n)
		want.Equal(t, "JSON", json.Unmarshal(body, &slack), nil)
		want.Holds(t, slack.Text, "Done in 巢 &lt;1&gt;: news", "Wake up &lt;!channel&gt;", "ada@example.org", "?at=n1m1", "!<", "!@here", "!&am…")

		var discord struct{ Content string }
		_, body = received(t, Address{Format: "discord"}, n)
		want.Equal(t, "JSON", json.Unmarshal(body, &discord), nil)
		want.Holds(t, string(body), `"allowed_mentions":{"parse":[]}`, "?at=n1m1", "!@everyone", "!<@U1>")

		_, body = received(t, Address{Format: "ntfy"}, n)
		want.Equal(t, "within the limits", []bool{
			utf8.RuneCountInString(slack.Text) <= 4000, len(utf16.Encode([]rune(discord.Content))) <= 2000, len(body) < 4096 && utf8.Valid(body),
		}, []bool{true, true, true})
	}
}

func plain(n unattended.Notice) string {
	title, parts := summary(n)
	return title + "\n" + noMarkup.parts(parts)
}

func TestEachChatGetsItsOwnMarkup(t *testing.T) {
	const text = "## The **plan**\n\n**Ship** *it*, ~~not~~ `a<b` 2\\*3 [here](https://a.example/?b&c), [all](!channel).\n\n" +
		"3. one\n   - [x] two\n\n| a | b |\n|---|---|\n| 1 | |\n\n> said\n\n```go\nx **y**"
	const rest = "\n\n3. one\n    • ☑ two\n\na | b\n1 | \n\n"
	for wanted, m := range map[string]markup{
		"Hugin:\n*The plan*\n\n*Ship* _it_, ~not~ `a&lt;b` 2*3 <https://a.example/?b&amp;c|here>, all (!channel)." + rest + "> said\n\n```\nx **y**\n```":  slackMarkup,
		"Hugin:\n**The plan**\n\n**Ship** _it_, ~~not~~ `a<b` 2\\*3 here (https://a.example/?b&c), all (!channel)." + rest + "> said\n\n```\nx **y**\n```": discordMarkup,
		"Hugin:\nThe plan\n\nShip it, ~~not~~ a<b 2*3 here (https://a.example/?b&c), all (!channel)." + rest + "> said\n\nx **y**":                         noMarkup,
	} {
		want.Equal(t, "written", m.parts([]part{quote("Hugin", text)}), wanted)
	}
	_, cut := slack(answered("```\n"+strings.Repeat("code\n", 9000)+"```"), "link")
	want.Holds(t, string(cut), "…\\n```\\n\\nlink")
}

func TestDiscordIsAskedToConfirmAndAGoneAddressSaysSo(t *testing.T) {
	for status, gone := range map[int]bool{404: true, 410: true, 400: false, 503: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			want.Equal(t, "query", r.URL.RawQuery, "thread_id=7&wait=true")
			w.WriteHeader(status)
		}))
		err := Address{URL: server.URL + "/?thread_id=7", Format: "discord"}.Send(t.Context(), answered("hi"), "")
		want.Equal(t, fmt.Sprint("gone after ", status), errors.Is(err, unattended.ErrAddressGone), gone)
		server.Close()
	}
}

func TestASummaryTellsWhatMatters(t *testing.T) {
	n := answered("")
	n.Thread.Message.Steps = []crows.Step{{ID: "draft"}}
	n.Thread.Replies = []crows.Message{
		{Author: "Hugin", Kind: crows.Deliver, Step: "draft", Round: 1, Body: "The draft."},
		{Author: "Soot", Kind: crows.Deliver, Step: "draft", Round: 1, Review: crows.Revise, Body: "No."},
		{Author: "Quill", Body: "The closing.", Outcome: map[string]crows.Outcome{"draft": crows.StepUnapproved}},
	}
	want.Equal(t, "workflow", plain(n), "Not approved in 巢 <1>: news\nowner: @Hugin go\n\nStep draft: unapproved.\n\nSoot on draft: No.\n\nHugin: The draft.")
	n.Thread.Replies[0].Body = strings.Repeat("A long draft. ", 9000)
	_, cut := discord(n, "")
	want.Holds(t, string(cut), "Soot on draft: No.")
	n.Thread.Replies = slices.Insert(n.Thread.Replies, 2, crows.Message{Author: "Soot", Kind: crows.Deliver, Step: "draft", Round: 2, Review: crows.Approve})
	n.Thread.Replies[3].Outcome["draft"] = crows.StepDone
	want.Holds(t, plain(n), "Done in", "!No.")

	n.Type, n.Thread.Replies = unattended.OnStalled, []crows.Message{{Author: "Hugin", Stall: crows.StallCancelled, Body: "Stopped by owner."}}
	want.Holds(t, plain(n), "Stopped in", "!Stalled")

	n.Type, n.Thread.Replies = unattended.OnStalled, []crows.Message{{Author: "Hugin", Stall: crows.StallTimeout, Body: "Too slow."}, {Author: "Soot", Body: "Yes."}}
	want.Holds(t, plain(n), "Stalled in", "Hugin: Too slow.")

	n.Type, n.Thread.Message.Asked = unattended.OnSettled, []string{"Hugin", "Soot"}
	n.Thread.Replies = append(n.Thread.Replies, crows.Message{Author: "Hugin", Body: "No."})
	want.Holds(t, plain(n), "Soot: Yes.\n\nHugin: No.", "!Too slow.")
}

func TestAddressesAreChosenByNestAndOccasion(t *testing.T) {
	all, ops := Address{URL: "https://secret.m.example.org/secret", Format: JSON}, Address{URL: "http://127.0.0.1/", Format: "ntfy", Nests: []string{"Ops"}, On: []unattended.Occasion{unattended.OnStalled}}
	s := Sender{Settings: func() []Address { return []Address{all, ops, all} }}
	want.Equal(t, "both", s.Addresses("ops", unattended.OnStalled, crows.Message{}), []string{all.Name(), ops.Name()})
	want.Equal(t, "one", append(s.Addresses("ops", unattended.OnSettled, crows.Message{}), s.Addresses("other", unattended.OnStalled, crows.Message{})...), []string{all.Name(), all.Name()})
	want.Holds(t, all.Name(), "example.org (json, ", "!secret")
	want.Holds(t, fmt.Sprint(s.Notify(t.Context(), "removed", answered("hi"))), "no longer under notify")
}

func TestNoErrorQuotesTheURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/taken?secret", http.StatusTemporaryRedirect)
		case "/missing":
			http.Error(w, "Cannot POST "+r.URL.String(), http.StatusNotFound)
		case "/garbled":
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintln(conn, r.URL)
			conn.Close()
		}
	}))
	send := func(path string) string {
		return fmt.Sprint(Address{URL: strings.Replace(server.URL, "//", "//user:secret@", 1) + path + "?secret", Format: JSON}.Send(t.Context(), answered("hi"), ""))
	}
	want.Holds(t, send("/moved"), "307", "not followed", "!secret")
	want.Holds(t, send("/missing"), "404", "!secret")
	want.Holds(t, send("/garbled"), "cannot be reached", "!secret")
	server.Close()
	want.Holds(t, send("/"), "refused", "!secret")
}

func TestARealNtfyShowsANotice(t *testing.T) {
	program, err := exec.LookPath("ntfy")
	if err != nil {
		t.Skip("ntfy is not installed")
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	server := exec.CommandContext(t.Context(), program, "serve", "--listen-http", free.Addr().String())
	want.Equal(t, "start", server.Start(), nil)
	t.Cleanup(func() { _ = server.Wait() })
	a, n := Address{URL: "http://" + free.Addr().String() + "/crows", Format: "ntfy"}, answered("caw "+strings.Repeat("烏", 9000))
	for deadline := time.Now().Add(20 * time.Second); a.Send(t.Context(), n, "https://crows.example/x") != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(a.Send(t.Context(), n, "https://crows.example/x"))
		}
	}
	response, err := http.Get(a.URL + "/json?poll=1")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var shown struct{ Title, Message, Click string }
	want.Equal(t, "JSON", json.NewDecoder(response.Body).Decode(&shown), nil)
	want.Equal(t, "shown", []string{shown.Title, shown.Click}, []string{"Done in 巢 <1>: news", "https://crows.example/x"})
	want.Holds(t, shown.Message, "Hugin: caw 烏", "烏…")
}

func TestAddressesAreChosenBySource(t *testing.T) {
	firsts := []crows.Message{{}, {Mode: crows.AsWorkflow}, {Schedule: "Digest", Mode: crows.AsWorkflow}, {Schedule: "other"}, {Hook: "digest"}}
	for from, wanted := range map[string]string{"chat": "10000", "workflows": "01100", "schedules": "00110", "hooks": "00001", "schedule:digest": "00100", "hook:digest": "00001"} {
		s, got := Sender{Settings: func() []Address { return []Address{{From: []string{from}}} }}, ""
		for _, first := range firsts {
			got += strconv.Itoa(len(s.Addresses("ops", unattended.OnSettled, first)))
		}
		want.Equal(t, from, got, wanted)
	}
}
