package browsertest

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
	"crows.example/crows/internal/config"
)

// startNginx runs the block that the docs give, at an address, before a server.
func startNginx(t *testing.T, addr, server string) {
	nginx := lookPath("nginx", "/usr/sbin/nginx")
	if nginx == "" {
		t.Skip("no nginx on PATH; install it to test the proxy block")
	}
	docs, err := os.ReadFile("../../../../docs/proxy.md")
	must(t, err)
	block := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(string(docs))[1]

	dir := t.TempDir()
	conf := writeFile(t, dir, "nginx.conf", fmt.Appendf(nil, `
		daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
		http {
			access_log off;
			client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
			server { listen %s; %s }
		}`, addr, strings.ReplaceAll(block, config.DefaultAddr, server)))

	cmd := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", conf, "-e", "stderr")
	notices, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	// It gives its version once it is listening.
	for lines := bufio.NewScanner(notices); lines.Scan(); t.Log(lines.Text()) {
		if strings.Contains(lines.Text(), ": nginx/") {
			return
		}
	}
	t.Fatal("nginx did not start")
}

func TestBehindNginxUnderAPathPrefix(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	public := "http://" + listener.Addr().String() + "/crows"
	s.env["CROWS_PUBLIC_URL"] = public
	s.start()
	must(t, listener.Close()) // it only held the port
	startNginx(t, listener.Addr().String(), s.addr)
	s.url = public
	s.createNest(crows.Nest{Name: "50% off?", Members: []string{"Hugin"}})

	resume := s.brain.pauses("Hugin", "Streamed through", " the proxy.")
	b := s.open("")
	b.click("50% off?")
	b.see("h1", "50% off?")
	b.do(chromedp.Reload())
	b.see("h1", "50% off?")
	// This is more than nginx lets through unless it is told to.
	b.drop(200, writeFile(t, t.TempDir(), "sky.png", append(picture(t), make([]byte, 2<<20)...)))
	b.see(".tray", "sky.png")
	b.send("@Hugin go")
	b.see(".draft", "Streamed through")
	resume()
	b.see("article", "Streamed through the proxy.")
	b.until("seen('article img').naturalWidth === 240")

	b.click("Usage")
	b.see(".shares", "Hugin")
	b.check("performance.getEntries().every(({name}) => !name.startsWith('http') || name.startsWith(%s))", public+"/")
	b.click("Sign out")
	b.fill("Token", ownerToken)
	b.press("Enter")
	b.see("nav", "general")

	for _, request := range s.takeRequests() {
		if !strings.Contains(request, " /crows/") {
			t.Errorf("%s is outside the prefix", request)
		}
	}
}
