package browsertest

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
	"crows.example/crows/internal/store"
)

// With CROWS_TEST_SCREENSHOTS set to a folder, the tour leaves a picture of each screen there.
var screenshots = os.Getenv("CROWS_TEST_SCREENSHOTS")

func axeSource(t *testing.T) string {
	source, err := os.ReadFile("../../../../node_modules/axe-core/axe.min.js")
	if err != nil {
		missing(t, "axe-core is not installed; run npm ci")
	}
	return string(source)
}

// inspect checks what the tab shows: in both themes with axe-core, and at a phone's width.
func (b *tab) inspect(axe, name string) {
	b.t.Helper()
	if !eval[bool](b, "'axe' in window") {
		b.do(chromedp.Evaluate[chromedp.Void](axe))
	}
	b.run("all('.toast').forEach((toast) => toast.remove())")
	for _, theme := range []string{"dark", "light"} {
		b.prefer(theme)
		violations := eval[[]string](b, `(await axe.run({resultTypes: ["violations"], preload: false})).violations
			.filter(({impact}) => impact === "serious" || impact === "critical")
			.flatMap(({id, nodes}) => nodes.slice(0, 3).map((node) => id + ": " + node.html.slice(0, 200) + " " + node.failureSummary))`)
		for _, violation := range violations {
			b.t.Errorf("%s, %s: %s", name, theme, violation)
		}
		b.photograph(name + "-" + theme)
	}
	b.resize(360, 740)
	b.run("frame().then(frame)")
	if wide := eval[[]string](b, "overflowing()"); len(wide) > 0 {
		b.t.Errorf("%s does not fit 360 px: %v", name, wide)
	}
	b.photograph(name + "-phone")
	b.resize(1280, 800)
}

func (b *tab) photograph(name string) {
	if screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	must(b.t, err)
	must(b.t, os.WriteFile(filepath.Join(screenshots, name+".png"), picture, 0o644))
}

func stageBakery(s *site) {
	_, err := s.flock.UpdateNest(s.t.Context(), "general", crows.NestPatch{Brief: new("We are opening a bakery that trades from midnight to dawn.")})
	must(s.t, err)
	s.createNest(crows.Nest{Name: "recipes", Members: []string{"Munin"}})
	s.createNest(crows.Nest{Name: "the till", Members: []string{"Rook", "Onyx"}})
}

// stageLaunch fills general with a relay, and a conspiracy that ends in a vote.
func stageLaunch(s *site) {
	stageBakery(s)
	s.brain.says("Quill", `RELAY {"crow":"Hugin","task":"Draft a tagline for the midnight bakery."}`)
	s.brain.says("Hugin",
		"**Rise while the city sleeps.** It says bread and night in one breath, and it fits on a paper bag.",
		"Open on Friday. The first night is the story, and a queue at 1 a.m. is worth more than any poster.\n\nANSWER: Friday")
	s.brain.says("Munin", "Night trade is busiest at the week’s end. That the oven will keep up is so far only assumed.\n\nANSWER: Friday")
	s.brain.says("Soot", "Friday fails in public: one oven, a new till, and sold out by two. Make the mistakes on a quiet night.\n\nANSWER: Tuesday")
	s.ask(crows.Post{Body: "@Quill get Hugin to draft the tagline"})
	s.ask(crows.Post{
		Body: "Which night should we open for the first time?", Mode: crows.Conspiracy, Invited: new(3),
		Verdict: crows.Vote, Choices: []string{"Friday", "Tuesday"},
	})
}

func TestTourOfTheFirstRun(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t), axeSource(t)
	model := s.withoutModel()
	b := s.start().stranger()
	b.goTo("/")
	b.fill("Token", "wrong")
	b.press("Enter")
	b.see("[role=alert]", "not known here")
	b.inspect(axe, "sign-in")

	b.signIn("/", ownerToken)
	b.fill("Base URL", model.URL)
	b.click("List its models")
	b.see(".success", "1 model")
	b.inspect(axe, "connect")

	b.click("Look around first")
	b.see(".plan", "Quill")
	b.inspect(axe, "empty")
}

const showcase = "The till rounds **each line**, so the total drifts. Keep `cents` as integers:\n\n" +
	"```go\n// total sums a bill in cents.\nfunc total(lines []Line) (cents int) {\n\tfor _, l := range lines {\n\t\tcents += l.Cents * l.Count // no floats, and so no rounding at all, however long the bill grows\n\t}\n\tlog.Println(\"total\", cents, 100)\n\treturn cents\n}\n```\n\n" +
	"| Item | Count | Price |\n|---|--:|--:|\n| Rye loaf | 2 | 4.80 |\n| Cardamom bun | 12 | 2.10 |\n\n" +
	"- [x] store cents\n- [ ] migrate old bills, as [the manual](https://example.com/till) says\n\n> Round once, at the end."

func TestTourOfANest(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t), axeSource(t)
	finish := s.withNotesTool()
	stageLaunch(s.start())
	b := s.open("/nests/general")
	b.see(".verdict", "Friday")
	b.inspect(axe, "verdict")

	s.brain.says("Rook", showcase)
	thread := s.ask(crows.Post{Body: "@Rook why is the till a cent out?", Attachments: []crows.Upload{
		{Name: "till.go", Data: []byte("package till")}, {Name: "receipt.png", Data: picture(t)},
	}})
	b.act("The till rounds", "Pin")
	b.see("article", "Pinned")
	b.inspect(axe, "markdown")
	b.act("The till rounds", "Trace")
	b.see("dialog", "Raw reply")
	b.inspect(axe, "trace")
	b.press("Escape")
	b.click("Pins")
	b.see("dialog", "The till rounds")
	b.inspect(axe, "pins")
	b.press("Escape", "Ctrl+k")
	b.fill("Search", "till")
	b.see("dialog mark", "till")
	b.inspect(axe, "search")
	b.press("Escape")

	s.brain.add("Onyx", line{err: errors.New("the provider says: your balance is empty")})
	s.ask(crows.Post{Body: "@Onyx is a cent worth mending?", RefersTo: thread.Replies[0].ID})
	s.grantNotes("Munin")
	s.brain.add("Munin", line{text: "I will write that down.", named: "notes__write_note", tool: `{"text":"Prices are kept in cents."}`})
	s.post("general", crows.Post{Body: "@Munin note the decision"})
	b.see(".approval", "cents")
	b.run("log().scrollTop = log().scrollHeight")
	b.fill("Message", "Thanks, @")
	b.inspect(axe, "stall-approval-completion")
	b.press("Escape")
	b.click("Allow")
	finish()
	b.see("article", "Munin has answered")

	s.brain.says("Hugin", "Charge for the hour, not the flour.\n\nANSWER: 3.00")
	s.brain.says("Munin", "The shops nearby ask two.\n\nANSWER: 2.00", "Night prices do run higher.\n\nANSWER: $3")
	s.brain.says("Soot", "Three will empty the shop.\n\nANSWER: 2")
	s.brain.pauses("Hugin", "I hold to it. At that hour there is **no other** warm bun in town, and ", "")
	s.brain.pauses("Soot", "", "")
	s.post("general", crows.Post{Body: "What should a bun cost?", Mode: crows.Conspiracy, Rounds: new(2), Verdict: crows.Vote})
	b.see(".changed", "changed from")
	b.act("shops nearby", "Reply")
	b.click("Conspiracy")
	b.choose("Verdict", "vote")
	b.run("log().scrollTop = log().scrollHeight")
	b.see(".plan", "at once")
	b.inspect(axe, "rounds")
}

func TestTourOfTheOwnersScreens(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t), axeSource(t)
	s.configure("guardrails: {daily_tokens: 400000, daily_tokens_per_person: 300000}\n")
	s.edit(threeWeeksOfUse)
	b := s.start().open("/nests/general")

	b.click("Nest settings")
	b.see("dialog", "Handoffs")
	b.inspect(axe, "settings")
	b.press("Escape")

	b.click("Crows")
	b.see(".crow", "Soot")
	b.inspect(axe, "crows")
	b.click("Soot")
	b.see(".preview", "Soot")
	b.inspect(axe, "crow")

	b.click("People")
	b.click("Add a person")
	b.fill("Name", "guest")
	b.click("general")
	b.click("Add")
	b.see("dialog", "only this once")
	b.inspect(axe, "link")
	b.press("Escape")
	b.see(".rows", "In general")
	b.inspect(axe, "people")

	b.click("Usage")
	b.see(".chart", "Budget")
	b.inspect(axe, "usage")

	b.resize(360, 740)
	b.click("Menu")
	b.until("rect(seen('nav')).left === 0")
	b.photograph("menu-phone")
}

func TestTourOfAPersonsScreens(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t), axeSource(t)
	b := s.start().guest()
	s.createNest(crows.Nest{Name: "lounge", Brief: "Where the bakers talk.", Members: []string{"Hugin", "Soot"}, People: []string{"guest"}, Quiet: true})
	s.say("lounge", "Welcome, @guest.")
	b.goTo("/nests/lounge")
	b.send("Thanks, @owner.")
	b.see("article", "Thanks")
	b.inspect(axe, "person")
	b.click("About this nest")
	b.see("dialog", "owner and guest")
	b.inspect(axe, "about")
}

func threeWeeksOfUse(tx store.Tx) (err error) {
	for ago := range int64(21) {
		for i, crow := range []string{"Quill", "Hugin", "Munin", "Soot"} {
			calls := 3 + (ago*7+int64(i)*11)%23
			err = errors.Join(err, tx.AddSpend(store.Spend{
				Account: store.Account{
					Day: time.Now().UTC().AddDate(0, 0, -int(ago)).Format(time.DateOnly), Crow: crow, Person: crows.Owner,
					Nest: fmt.Sprint("nest ", i%2+1),
				},
				Calls: calls, InputTokens: calls * 3000, OutputTokens: calls * 400, Cost: float64(calls) * 0.012,
			}))
		}
	}
	return err
}

func picture(t *testing.T) []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, 240, 160))
	for i := range 240 * 160 {
		canvas.Set(i%240, i/240, color.RGBA{R: uint8(i % 240), G: 120, B: uint8(i / 240), A: 255})
	}
	var encoded bytes.Buffer
	must(t, png.Encode(&encoded, canvas))
	return encoded.Bytes()
}
