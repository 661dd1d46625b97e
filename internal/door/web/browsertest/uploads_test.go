package browsertest

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"crows.example/crows"
)

func (s *site) putDocument(name, text string) {
	_, err := s.flock.PutDocument(s.t.Context(), "general", crows.Upload{Name: name, Data: []byte(text)}, "")
	must(s.t, err)
}

func TestUploadsOutlastALostNetworkAReloadAndAHang(t *testing.T) {
	s, dir := startSite(t), t.TempDir()
	var files []string
	for _, name := range []string{"a.md", "b.md", "c.md", "d.md"} {
		files = append(files, writeFile(t, dir, name, []byte("About "+name)))
	}
	var away, hung, mended atomic.Bool
	hanging := make(chan struct{})
	s.intercept(func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		put := func(name string) bool { return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, name) }
		switch {
		case !mended.Load() && (put("b.md") || away.Load() && strings.Contains(r.URL.Path, "/api/")):
			away.Store(true)
			w.WriteHeader(http.StatusBadGateway)
		case put("c.md") && !hung.Swap(true):
			_, _ = io.Copy(io.Discard, r.Body)
			close(hanging)
			<-r.Context().Done()
		default:
			site.ServeHTTP(w, r)
		}
	})
	b := s.open("/documents/general")
	b.drop(400, files...)
	b.see(".adder", "3 files to go, once the server answers.")
	b.click("Back to general")
	b.onPhone().see(".uploads", "3 files to go")
	b.fits("uploads-waiting")
	b.until("dispatchEvent(new Event('beforeunload', {cancelable: true}))") // the browser has stored them

	b.goTo("/usage")
	b.see("h2", "Crows did not start")
	b.run("(window.timers = []), (AbortSignal.timeout = (ms) => (timers[ms] = new AbortController()).signal)")
	mended.Store(true)
	<-hanging
	b.run("timers[20000].abort(new DOMException('', 'TimeoutError'))")
	b.see(".uploads", "4 added.")
	b.tap("Documents of general")
	b.see("main", "4 documents,")
}

func TestAFileThatNeverGetsThroughHoldsUpNoOther(t *testing.T) {
	s, dir := startSite(t), t.TempDir()
	for i := range 20 {
		writeFile(t, dir, fmt.Sprintf("%03d.md", i), fmt.Append(nil, "Note ", i))
	}
	s.intercept(func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		if strings.HasSuffix(r.URL.Path, "006.md") {
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		site.ServeHTTP(w, r)
	})
	b := s.open("/documents/general")
	b.drop(400, dir)
	b.click("Back to general")
	b.see(".uploads", "19 added. 1 problem.")
	b.onPhone().fits("uploads-done")
	b.tap("Documents of general")
	b.see(".adder .problem", "006.md. Add it again.")
}

func TestADocumentIsReplacedOnlyOnAYes(t *testing.T) {
	s, dir := startSite(t), t.TempDir()
	s.putDocument("leave.md", "Parental leave lasts sixteen weeks.")
	s.putDocument("same.md", "As it was.")
	s.brain.says("Hugin", `It "lasts sixteen weeks" [1].`)
	s.ask(crows.Post{Body: "@Hugin parental leave?"})
	b := s.open("/documents/general")
	b.drop(400, writeFile(t, dir, "leave.md", []byte("Parental leave lasts fifteen weeks.")), writeFile(t, dir, "same.md", []byte("As it was.")), writeFile(t, dir, "new.md", []byte("New.")))
	b.see(".adder", "1 added, 1 unchanged.")
	b.see(".adder .approval", "leave.md (added by owner)")
	b.onPhone().fits("clash")
	b.tap("Back to general")
	b.see(".cited", "Quotation found")
	b.see(".uploads", "1 file waiting for your word")
	b.tap("Documents of general")
	b.tap("Replace")
	b.see(".adder", "1 added, 1 replaced, 1 unchanged.")

	s.putDocument("theirs.md", "A colleague's.")
	b.see(".documents", "theirs.md")
	b.run(`((files) => {
		files.items.add(new File(["Mended, and longer."], "other name.md"));
		Object.assign(control("Replace theirs.md").nextSibling, {files: files.files}).dispatchEvent(new Event("change"));
	})(new DataTransfer())`)
	b.see(".documents", "theirs.md 19 bytes")
	b.tap("Back to general")
	b.see(".cited .lost", "Replaced or deleted since")
	b.check("!seen('.cited', 'Quotation found') && !seen('.uploads .notice')")
	b.fits("lost-source")

	b.resize(1280, 800)
	b.click("Documents")
	b.see(".documents", "same.md")
	b.drop(400, writeFile(t, dir, "same.md", []byte("Not as it was.")))
	b.click("Keep what is there")
	b.see(".adder", "1 unchanged.")
	b.see(".documents", "same.md 10 bytes")
}

func TestAnUploadThatAColleagueBeatsIsAskedAbout(t *testing.T) {
	s := startSite(t)
	b := s.open("/documents/general")
	b.see(".adder", "")
	s.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut {
			s.putDocument("plan.md", "Theirs.")
		}
		next.ServeHTTP(w, r)
	})
	b.drop(400, writeFile(t, t.TempDir(), "plan.md", []byte("Mine, a moment later.")))
	b.see(".adder .approval", "plan.md (added by owner)")
	b.see(".documents", "plan.md 7 bytes")
	b.click("Replace")
	b.see(".documents", "plan.md 21 bytes")
}
