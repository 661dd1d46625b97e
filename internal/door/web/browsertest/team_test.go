package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

// guest adds a person, and signs them in.
func (s *site) guest() *tab {
	token, err := s.flock.AddPerson(s.t.Context(), "guest")
	must(s.t, err)
	return s.stranger().signIn("/", token)
}

func TestAPersonSeesOnlyTheirOwnAndIsRevokedAtOnce(t *testing.T) {
	s := startSite(t)
	s.createNest(crows.Nest{Name: "private"})
	s.brain.pauses("Hugin", "For the owner", "")
	s.post("general", crows.Post{Body: "@Hugin from the owner"})

	owner := s.open("/people")
	owner.click("Add a person")
	owner.fill("Name", "guest")
	owner.click("general")
	owner.click("Add")
	owner.see("dialog", "only this once")
	link := eval[string](owner, "control('Link').value")
	owner.press("Escape")

	guest := s.stranger()
	guest.do(chromedp.Navigate(link))
	guest.see(".draft", "For the owner")
	guest.check("String(all('nav .links a').map((a) => a.querySelector('bdi').textContent)) === 'general'")
	guest.check("!['Stop', 'Erase', 'Nest settings', 'New nest'].some((name) => control(name))")
	guest.send("@Munin from the guest")
	guest.see("article", "Munin has answered")
	guest.check("all('[aria-label=Erase]').length === 1")
	guest.goTo("/usage")
	guest.see("main", "the owner’s page")
	guest.click("general")
	guest.see("article", "from the guest")

	owner.click("Remove guest")
	owner.click("Remove")
	guest.see("[role=alert]", "ask the owner for a new link")
}

func TestAPersonFollowsBeingLetInAndShutOut(t *testing.T) {
	s := startSite(t)
	guest := s.guest()
	guest.see("main", "No nests yet")
	s.createNest(crows.Nest{Name: "lounge", People: []string{"guest"}})
	guest.see("h1", "lounge")

	_, err := s.flock.UpdateNest(t.Context(), "lounge", crows.NestPatch{People: &[]string{}})
	must(t, err)
	guest.see("main", "No nests yet")
}

func TestAPersonLearnsWhoIsInAQuietNestAndMentionsThem(t *testing.T) {
	s := startSite(t)
	guest := s.guest()
	s.createNest(crows.Nest{Name: "lounge", Brief: "Small talk.", Members: []string{"Hugin"}, People: []string{"guest"}, Quiet: true})
	guest.resize(360, 640)
	guest.goTo("/nests/lounge")
	guest.fill("Message", "@ow")
	guest.see("[role=option]", "owner")
	guest.press("Enter", "Enter")
	guest.see(".mention", "@owner")
	if posted := s.log("lounge")[0]; posted.Kind != crows.Say {
		t.Errorf("it posted a %s", posted.Kind)
	}

	guest.click("About this nest")
	for _, fact := range []string{"Small talk.", "owner", "Hugin", "only when they are mentioned"} {
		guest.see("dialog", fact)
	}
}
