package browsertest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"crows.example/crows/internal/testkit/want"
)

func TestSchedulesAndHooksInANestsSettings(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	b := s.stranger()
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	must(t, err)
	b.signIn("/nests/general", ownerToken)
	b.click("Nest settings")
	b.click("New schedule")
	b.see("dialog h2", "New schedule")
	b.fill("Name", "morning news")
	b.fill("Post", "@Nobody what is new?")
	b.click("Save schedule")
	b.see("dialog [role=alert]", "Nobody is not in the nest")
	b.fill("Post", "@Munin what is new?")
	b.choose("Repeat", "weekly")
	b.inspect(axe, "schedule-form")
	b.click("Save schedule")
	b.see(".unattended li", "Mondays at 9:00")
	saved, err := s.flock.View().Unattended.Schedule(t.Context(), "general", "morning news")
	must(t, err)
	want.Equal(t, "times", saved.Cron+" "+saved.Timezone, "0 9 * * 1 Asia/Tokyo")

	b.click("Edit morning news")
	b.choose("Repeat", "cron")
	b.fill("Cron", "15 6 * * *")
	b.fill("Time zone", "UTC")
	b.click("Save schedule")
	b.see(".unattended li", "(UTC)")
	b.until(`/Next \w+ at (3|15):15/.test(seen(".unattended li").innerText)`)
	b.click("Run now")
	b.see(".unattended li a", "")
	b.click("Pause")
	b.see(".unattended li", "Paused")
	b.click("Resume")

	b.click("New schedule")
	b.see("dialog h2", "New schedule")
	b.fill("Name", "Morning News")
	b.fill("Post", "Another")
	b.click("Save schedule")
	b.see("dialog [role=alert]", "is taken")
	b.click("Close")
	b.click("Discard")

	b.click("New hook")
	b.see("dialog h2", "New hook")
	b.fill("Name", "diffs")
	b.fill("Post", "Review this change")
	b.run("Object.assign(control('Workflow'), {value: 'review'})")
	b.click("Save hook")
	b.see("dialog", "only this once")
	b.inspect(axe, "hook-secret")
	call := httptest.NewRequest(http.MethodPost, eval[string](b, "control('Address').value"), strings.NewReader("a change"))
	call.RequestURI, call.Header = "", http.Header{"Authorization": {"Bearer " + eval[string](b, "control('Secret').value")}}
	response, err := http.DefaultClient.Do(call)
	must(t, err)
	must(t, response.Body.Close())
	b.click("Close")
	b.run("dispatchEvent(new Event('online'))")
	b.see(".unattended li", "Last called today")
	b.run("control('New hook').scrollIntoView()")
	b.inspect(axe, "unattended")

	b.click("Delete diffs")
	b.click("Delete")
	b.until("!seen('.unattended li', 'diffs')")
	b.click("done")
	b.see("article", "Munin has answered")
}
