package browsertest

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
	"crows.example/crows/internal/nest/catalog"
)

func (s *site) change(nest string, patch crows.NestPatch) crows.Nest {
	s.t.Helper()
	changed, err := s.flock.UpdateNest(s.t.Context(), nest, patch)
	must(s.t, err)
	return changed
}

func TestStaleFormsUndoNothing(t *testing.T) {
	s, ctx := startSite(t), t.Context()
	_, err := s.flock.AddPerson(ctx, "bob")
	must(t, err)
	bob := &[]string{"bob"}
	s.createNest(crows.Nest{Name: "other"})
	s.change("general", crows.NestPatch{People: bob})

	b := s.open("/nests/general")
	b.click("Nest settings")
	b.fill("Name", "main")
	b.press("Escape")
	b.see("dialog", "Discard what you typed?")
	b.click("Cancel")
	s.change("general", crows.NestPatch{RemovePeople: bob, Brief: new("new")})
	b.click("Quiet")
	b.click("Save")
	b.see("h1", "main")
	if nest := s.change("main", crows.NestPatch{}); len(nest.People) > 0 || nest.Brief != "new" || !nest.Quiet {
		t.Errorf("the nest is %+v", nest)
	}

	s.change("main", crows.NestPatch{AddPeople: bob})
	b.click("People")
	b.click("Nests of bob")
	s.change("main", crows.NestPatch{RemovePeople: bob})
	b.click("other")
	b.click("Save")
	b.see(".rows", "In other ·")

	b.goTo("/personas/Hugin")
	b.fill("Lens", "mine")
	_, err = s.flock.View().Catalog.UpdateCrow(ctx, "Hugin", catalog.CrowPatch{Prompt: new("theirs")})
	must(t, err)
	s.change("main", crows.NestPatch{RemoveMembers: &[]string{"Hugin"}})
	b.click("Save")
	b.see(".toast", "Hugin is saved")
	crow, err := s.flock.Crow(ctx, "Hugin")
	must(t, err)
	if crow.Prompt != "theirs" || crow.Lens != "mine" || slices.Contains(s.change("main", crows.NestPatch{}).Members, "Hugin") {
		t.Errorf("the crow is %+v, or is back in its nest", crow)
	}

	b.click("Soot")
	b.fill("Lens", "late")
	must(t, s.flock.DeleteCrow(ctx, "Soot"))
	b.click("Save")
	b.see("[role=alert]", "no crow named")

	b.goTo("/personas?new")
	b.fill("Name", "..")
	b.fill("Prompt", "You are dots.")
	b.click("Save")
	b.see("[role=alert]", "is reserved")
}

func TestARenameKeepsDraftsMarksAndLinks(t *testing.T) {
	s := startSite(t)
	s.createNest(crows.Nest{Name: "old", Quiet: true})
	read := s.say("old", "read by now")
	desk := s.open("/nests/old")
	desk.write("a draft")
	link := eval[string](desk, "location.href")
	desk.run("(async () => { while (!(await (await fetch('api/v1/marks')).json()).marks[1].seq) await frame() })()")

	s.change("old", crows.NestPatch{Name: new("new")})
	s.createNest(crows.Nest{Name: "old", Quiet: true})
	s.say("old", "in the heir")
	desk.poll()
	desk.see("h1", "new")
	desk.do(chromedp.Navigate(link))
	desk.until("seen('h1', 'new') && box().value === 'a draft'")
	desk.goTo("/nests/old?at=" + read.ID)
	desk.until("seen('h1', 'new') && seen('.revealed', 'read by now')")

	phone := s.open("/nests/general")
	phone.check("String(all('nav .unread bdi').map((name) => name.textContent)) === 'old'")
	desk.click("old")
	desk.until("seen('article', 'in the heir') && box().value === ''")
}

func TestMentionsStandOutAndANewLinkKeepsTheNests(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	guest := s.guest()
	for _, name := range []string{"lounge", "kitchen", "yard"} {
		s.createNest(crows.Nest{Name: name, People: []string{"guest"}, Quiet: true})
	}
	s.say("kitchen", "the oven is on")
	s.say("kitchen", "look, @guest")
	s.say("yard", "it rains")
	guest.goTo("/nests/lounge")
	guest.see(".badge.mentions", "@1")
	guest.check("all('.mentions').length === 1 && seen('main').dataset.waiting === 'mention'")
	guest.inspect(axe, "mentions")

	guest.click("Pins")
	guest.see("dialog", "Nothing is pinned")
	s.change("lounge", crows.NestPatch{People: &[]string{}})
	guest.see("h1", "kitchen")
	guest.gone("dialog, .mentions")

	owner := s.open("/people")
	owner.click("New link for guest")
	owner.click("Replace the link")
	owner.see("dialog", "only this once")
	guest.see("[role=alert]", "signed out")
	guest.do(chromedp.Navigate(eval[string](owner, "control('Link').value")))
	guest.see("article", "the oven is on")
}
