package browsertest

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
	"crows.example/crows/internal/config"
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
	b.see("[role=alert]", "already")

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

func TestDroppedPersonaFilesBecomeCrows(t *testing.T) {
	s, folder := startSite(t), t.TempDir()
	writeFile(t, folder, "reviewer.md", []byte("---\nname: reviewer\ndescription: Reviews code\nmodel: sonnet\n---\nYou review code."))
	writeFile(t, folder, "broken.json", []byte("{"))
	b := s.open("/personas")
	b.drop(400, folder)
	b.see("dialog", "1 crow imported")
	b.see("dialog .problem", "broken.json")
	b.see("dialog", "sonnet")
	b.press("Escape")
	b.see(".crow", "Reviews code")

	b.click("general")
	b.see("h1", "general")
	b.drop(700, writeFile(t, t.TempDir(), "Baker.md", []byte("You bake.")))
	b.see("dialog", "Added from Baker.md")
	b.press("Escape")
	b.fill("Message", "@Ba")
	b.see("[role=option]", "Baker")
}

func TestProvidersThatAreNotEditableAreOnlyShown(t *testing.T) {
	s := startSite(t)
	// What a server on PostgreSQL answers.
	s.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/providers") {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(config.Listing{Providers: []config.Provider{{Name: "default", Model: "shared-model"}}})
	})
	b := s.open("/model")
	b.see(".rows", "shared-model")
	b.see(".notice", "each server’s own")
	b.check("!seen('main form')")
}

func TestAChosenThemeOutlivesAReload(t *testing.T) {
	b := startSite(t).open("/")
	b.click("Change theme")
	b.do(chromedp.Reload())
	b.check("getComputedStyle(document.body).colorScheme === 'dark'")
}
