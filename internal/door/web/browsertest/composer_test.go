package browsertest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

func TestCompletionAndThePlan(t *testing.T) {
	s := startSite(t)
	b := s.open("/nests/general")
	b.write("@m")
	b.see("[role=option]", "Munin summaries, research")
	b.press("Enter")
	b.write("and @")
	b.press("ArrowDown", "Tab")
	b.check("box().value === '@Munin and @Hugin '")
	b.see(".plan", "Munin Hugin answer in turn · 2")

	b.fill("Message", "@Hugn hello")
	b.see(".plan .refusal", "Hugin")
	b.fill("Message", "write to crow@h")
	b.gone("[role=listbox]")
	b.press("Shift+Enter")
	b.write("thanks @Soot")
	b.press("Enter")
	b.see("article", "Soot has answered")
	if got := s.log("general")[0].Body; got != "write to crow@h\nthanks @Soot" {
		t.Errorf("it posted %q", got)
	}
}

func TestAHashNamesADocument(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	for _, path := range []string{"LICENCE", "hr/leave.md", "legal/contracts of 2025/Mutual non-disclosure agreement with the mill, signed.txt"} {
		_, err := s.flock.PutDocument(t.Context(), "general", crows.Upload{Name: path, Data: []byte("So it is agreed.")}, "")
		must(t, err)
	}
	b := s.open("/nests/general")
	b.write("@Hugin read #")
	b.see("[role=listbox]", "leave.md")
	b.inspect(axe, "naming")
	b.write("lic")
	b.until("all('[role=option]').length === 1")
	b.press("Enter")
	b.write("and #lea")
	b.press("Tab")
	b.check("box().value === '@Hugin read #LICENCE and #hr/leave.md '")
	b.fill("Message", "@Hugin read #LICENCE and ")

	b.resize(360, 740)
	_, err := chromedp.Call(b.ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	must(t, err)
	b.write("#mill")
	b.until("all('[role=option]').length === 1")
	spot := eval[[]float64](b, "[rect(all('[role=option]')[0])].flatMap(({x, y}) => [x + 20, y + 10])")
	for _, touch := range []input.DispatchTouchEventParams{{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: spot[0], Y: spot[1]}}}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}}} {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch)
		must(t, err)
	}
	b.until("box().value.endsWith('signed.txt ') && document.activeElement === box()")
	b.click("Send")
	b.see(".coverage", "2 read whole, 1 not read")
	b.photograph("coverage")
	if named := s.log("general")[0].Documents; len(named) != 2 || named[0] != "LICENCE" {
		t.Errorf("it named %q", named)
	}
}

func TestEnterDoesNotSendWhileComposing(t *testing.T) {
	s := startSite(t)
	b := s.open("/nests/general")
	_, err := chromedp.Call(b.ctx, input.ImeSetComposition, input.ImeSetCompositionParams{Text: "からす", SelectionStart: 3, SelectionEnd: 3})
	must(t, err)
	enter := func(code int64) {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Enter", WindowsVirtualKeyCode: code})
		must(t, err)
	}
	enter(13)
	b.check("box().value === 'からす'")
	b.write("烏")
	enter(229) // as Safari sends it, once the composition has ended
	b.check("box().value === '烏'")
	enter(13)
	b.seqs(1, 2)
	if got := s.log("general")[0].Body; got != "烏" {
		t.Errorf("it posted %q", got)
	}
}

func TestADraftSurvivesAReloadAndARefusal(t *testing.T) {
	s := startSite(t)
	s.ask(crows.Post{Body: "@Hugin hello"})
	b := s.open("/nests/general")
	b.click("Reply to Hugin")
	b.write("@Nobody, a long thought")
	b.do(chromedp.Reload())
	b.see(".replying", "Hugin")
	b.check("box().value === '@Nobody, a long thought'")

	b.press("Enter")
	b.see("[role=alert]", "Nobody")
	b.do(chromedp.Reload())
	b.click("Edit")
	b.see(".replying", "Hugin")
	b.gone(".outgoing")
	b.do(chromedp.Reload())
	b.until("box().value === '@Nobody, a long thought'")

	b.send("a short one")
	b.seqs(1, 2, 3, 4)
	b.until("!Object.keys(localStorage).some((key) => key.includes('draft'))")
}

func writeFile(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestAttachmentsByButtonPasteAndDrop(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	s.configure("guardrails: {max_attachment_bytes: 20000}\n")
	b := s.start().open("/nests/general")

	b.do(chromedp.SetUploadFiles("input[type=file]", []string{writeFile(t, dir, "notes.md", []byte("# Notes"))}))
	b.see(".tray", "notes.md")
	b.drop(200, writeFile(t, dir, "sky.png", picture(t)), writeFile(t, dir, "huge.txt", make([]byte, 30000)))
	b.see("[role=alert]", "Not attached: “huge.txt”")
	b.run(`(() => {
		const clipboardData = new DataTransfer();
		clipboardData.items.add(new File([new Uint8Array([0, 1, 2, 255, 0, 0, 3])], "blob.bin"));
		box().dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}));
	})()`)

	b.until("Object.values(localStorage).some((draft) => draft.includes('blob.bin'))")
	b.do(chromedp.Reload())
	b.see(".tray", "notes.md")

	b.send("@Hugin look")
	b.see("[role=alert]", "blob.bin")
	b.click("Edit")
	b.click("Remove blob.bin")
	b.press("Enter")
	b.see("article .file", "notes.md")
	b.until("seen('article img').naturalWidth === 240")
	b.check("await (await fetch(seen('article .file').href)).text() === '# Notes' && !seen('.tray')")
}
