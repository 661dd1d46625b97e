package browsertest

import (
	"reflect"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

func TestMakingChangingAndDeletingANest(t *testing.T) {
	s := startSite(t)
	b := s.open("/")
	b.click("New nest")
	b.fill("Name", "GENERAL")
	b.click("Create")
	b.see("dialog [role=alert]", "already")
	b.fill("Name", "100% café? #1")
	for _, crow := range []string{"Corbie", "Munin", "Onyx", "Rook", "Hugin", "Hugin"} {
		b.click(crow)
	}
	b.click("Create")
	b.see("h1", "100% café? #1")
	b.do(chromedp.Reload())
	b.send("@Soot hello")
	b.see("article", "Soot has answered")

	b.click("Nest settings")
	b.fill("Brief", "Be brief.")
	b.click("Quiet")
	b.click("Save")
	b.see(".plan", "No crow will answer")
	b.click("Nest settings")
	b.fill("Name", "屋根裏")
	b.click("Save")
	b.see("header", "屋根裏 Be brief.")
	nest, err := s.flock.Nest(t.Context(), "屋根裏")
	must(t, err)
	if !slices.Equal(nest.Members, []string{"Soot", "Hugin"}) {
		t.Errorf("its members are %v, want them in the order of choosing", nest.Members)
	}

	b.click("Nest settings")
	b.click("Delete nest")
	b.see("dialog", "Its 2 messages")
	b.click("Delete")
	b.see("h1", "general")
	b.check("!seen('nav a', '屋根裏')")
}

func TestTheCrowEditorPreviewsTheExactPrompt(t *testing.T) {
	s := startSite(t)
	b := s.open("/nests/general")
	b.click("Crows")
	b.click("New crow")
	b.fill("Name", "hugin")
	b.fill("Prompt", "You count buns.")
	b.click("Save")
	b.see("[role=alert]", "choose another")

	b.fill("Name", "Old Jack")
	b.fill("Lens", "Count twice.")
	b.fill("Strengths", "buns, sums")
	b.do(chromedp.Reload())
	b.choose("In the nest", "general")
	b.choose("Asked", "conspiracy")
	b.see(".preview", "Count twice.")
	previewed := eval[string](b, "seen('.preview pre').textContent")
	b.click("Save")
	b.see(".crow", "buns · sums")

	thread := s.ask(crows.Post{Body: "@Old Jack how many?", Mode: crows.Conspiracy, Invited: new(1)})
	calls, err := s.flock.Trace(t.Context(), "general", thread.Message.ID)
	must(t, err)
	if calls[0].System != previewed {
		t.Errorf("it showed\n%s\nand sent\n%s", previewed, calls[0].System)
	}

	b.click("Old Jack")
	b.click("Delete crow")
	b.see("dialog", "Delete Old Jack?")
	b.click("Delete")
	b.until("seen('.crow') && !seen('.crow', 'Old Jack')")
}

func TestSavingACrowUnchangedChangesNothing(t *testing.T) {
	s := startSite(t)
	want, err := s.flock.PutCrow(t.Context(), crows.Crow{
		Name: "Jack", Prompt: "One.\n\nTwo.", Strengths: []string{"Reviews code, tests and docs."},
		Provider: "default", Model: "small", Temperature: new(0.0), Tools: []string{"notes/read"},
	})
	must(t, err)
	b := s.open("/personas/jack")
	b.click("Save")
	b.see(".toast", "Jack is saved")
	if got, _ := s.flock.Crow(t.Context(), "Jack"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAChosenThemeOutlivesAReload(t *testing.T) {
	b := startSite(t).open("/")
	b.click("Change theme")
	b.do(chromedp.Reload())
	b.check("getComputedStyle(document.body).colorScheme === 'dark'")
}
