package browsertest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
)

func TestTourOfARunOfHundredsOfItems(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	const items = 470 // more messages than the page keeps of a busy nest
	var loaves strings.Builder
	for n := range items {
		fmt.Fprintf(&loaves, "- Loaf number %d\n", n+1)
	}
	s.say("general", "Before the run.")
	s.brain.says("Munin", loaves.String())
	for range 300 {
		s.brain.says("Onyx", "About four.")
	}
	s.brain.add("Onyx", line{err: errors.New("the balance is empty")})
	resume := s.brain.pauses("Onyx", "About ", "five.")
	b := s.open("/nests/general")
	s.post("general", crows.Post{Body: "Price our loaves", Steps: []crows.Step{
		{ID: "loaves", Crow: "Munin", Task: "List them."},
		{ID: "price", Crow: "Onyx", Task: "Price it.", Each: "loaves", File: "price.md"},
	}})
	b.step("price", "468 of 470 items done")
	b.see(".tally-of-items", "Stalled: 1 · Under way: 1 · Done: 468")
	b.check(`/Loaf number \d+.*the balance is empty/s.test(all('.item')[0].innerText) && all('.item')[1].innerText.includes('Onyx is writing')`)
	const light = "all('.item').length === 10 && all('.flow *').length < 400"
	b.check(light)
	b.inspect(axe, "items-running")

	resume()
	b.see(".flow-heading", "Stalled")
	s.takeRequests()
	b.goTo("/nests/general")
	b.see("article", "Before the run.")
	b.see(".item", "the balance is empty")
	b.check(light)
	b.inspect(axe, "items-stalled")
	b.click("Retry")
	b.see(".flow-heading", "Finished in 2 steps")
	b.click("Show 10 more")
	b.clickOn("seen('.item button', 'Loaf number 20')")
	b.see(".item article", "price-20.md")
	b.inspect(axe, "items-done")
	if pages := strings.Count(strings.Join(s.takeRequests(), "\n")+"\n", "/log\n"); pages > 2 {
		t.Errorf("it fetched %d pages of the log, each with the whole run", pages)
	}

	last := s.log("general")
	b.goTo("/nests/general?at=" + last[len(last)-20].ID)
	b.see(".item .revealed", "Onyx")
}
