package web

import (
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/sse"
)

func TestALiveAnswerSendsOnlyTheBlocksThatChanged(t *testing.T) {
	var ds liveAnswers
	for _, step := range []struct {
		delta crows.Delta
		want  patch
	}{
		{crows.Delta{Text: "one\n\n**tw"}, patch{Keep: 0, Blocks: []string{"<p>one</p>", "<p>**tw</p>"}}},
		{crows.Delta{Text: "o**"}, patch{Keep: 1, Blocks: []string{"<p><strong>two</strong></p>"}}},
		{crows.Delta{Reset: true}, patch{Keep: 0, Blocks: []string{}}},
	} {
		ds.add(step.delta)
		if got := ds.patches(); !reflect.DeepEqual(got, []patch{step.want}) {
			t.Errorf("%+v gives %+v, want %+v", step.delta, got, step.want)
		}
		if got := ds.patches(); got != nil {
			t.Errorf("with nothing new it gives %+v", got)
		}
	}
}

func TestAThousandDeltasASecondAreAFewDrafts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, events := httptest.NewRecorder(), make(chan crows.Event)
		go (&stream{out: sse.Open(w)}).run(events)
		for range 1000 {
			events <- crows.Event{Delta: &crows.Delta{Turn: "t", Text: "caw "}}
			time.Sleep(time.Millisecond)
		}
		time.Sleep(sse.Pulse)
		close(events)
		synctest.Wait()

		sent := w.Body.String()
		if n := strings.Count(sent, "event: draft"); n < 10 || n > 20 {
			t.Errorf("%d drafts were sent", n)
		}
		if !strings.Contains(sent, strings.Repeat("caw ", 999)+"caw</p>") {
			t.Error("the last draft is not the whole text")
		}
		if strings.Count(sent, "event: ready") != 1 || strings.Count(sent, "event: ping") != 2 {
			t.Errorf("want one ready and two pings in\n%.300s", sent)
		}
	})
}
