// Package notice sends a flock's notices to the addresses of the settings, each in its own format.
// An address's URL may be all that it takes to post there, so no name or error quotes it.
package notice

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/jobs"
)

// Address is an entry of notify.
type Address struct {
	URL    string
	Format string                // one of Formats
	Key    []byte                // that signs; may be empty
	Nests  []string              // empty: all
	From   []string              // of unattended.Sources; empty: all
	On     []unattended.Occasion // empty: all
}

// Name tells an address from the others, and gives nothing away. Some services keep their secret in
// the host's first label.
func (a Address) Name() string {
	host, sum := a.host(), sha256.Sum256([]byte(a.URL))
	if labels := strings.Split(host, "."); net.ParseIP(host) == nil {
		host = strings.Join(labels[max(len(labels)-2, 0):], ".")
	}
	return fmt.Sprintf("%s (%s, %x)", host, a.Format, sum[:4])
}

// Check reports a format that the address's service would refuse, or show as raw JSON.
func (a Address) Check() error {
	want := map[string]string{"hooks.slack.com": "slack", "discord.com": "discord", "discordapp.com": "discord", "ntfy.sh": "ntfy"}[strings.ToLower(a.host())]
	if want != "" && want != a.Format && !strings.HasSuffix(a.URL, "/"+a.Format) { // Discord takes Slack's at …/slack
		return fmt.Errorf("this service does not read the format %s; give it format: %s", a.Format, want)
	}
	return nil
}

func (a Address) host() string {
	u, err := url.Parse(a.URL)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// Sender is an unattended.Notifier.
type Sender struct {
	// Settings gives the addresses as they are now, and does not block.
	Settings func() []Address
	// Site is the URL at which people open the page, with no final slash.
	Site string
	// Before, if it is set, is called before each try, and may change the settings.
	Before func()
}

// Addresses implements unattended.Notifier.
func (s Sender) Addresses(nest string, on unattended.Occasion, first record.Message) (names []string) {
	for _, a := range s.Settings() {
		if admits(a.Nests, nest) && admits(a.From, unattended.Sources(first)...) && (len(a.On) == 0 || slices.Contains(a.On, on)) {
			names = words.AppendNew(names, a.Name())
		}
	}
	return names
}

// admits reports whether a list has one of some names, or is empty.
func admits(list []string, names ...string) bool {
	return len(list) == 0 || slices.ContainsFunc(names, func(name string) bool { return words.Has(list, name) })
}

// Notify implements unattended.Notifier.
func (s Sender) Notify(ctx context.Context, address string, n unattended.Notice) error {
	if s.Before != nil {
		s.Before()
	}
	link := s.Site + "/nests/" + url.PathEscape(n.Nest)
	if id := n.Thread.Message.ID; id != "" {
		link += "?at=" + id
	}
	for _, a := range s.Settings() {
		if a.Name() == address {
			return a.Send(ctx, n, link)
		}
	}
	return errors.New("the address is no longer under notify in crows.yaml; put it back, or drop this notice")
}

const (
	timeout = 15 * time.Second
	// longestRetryAfter keeps one answer from using up a notice's day.
	longestRetryAfter = time.Hour
)

// Following a redirect would send a thread to an address that nobody chose.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Send makes one try. link is where people see the thread.
func (a Address) Send(ctx context.Context, n unattended.Notice, link string) error {
	header, body := formats[a.Format](n, link)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.URL, bytes.NewReader(body))
	if err != nil {
		return a.unreachable(err)
	}
	if query := request.URL.Query(); a.Format == "discord" { // or it answers 204 to a message that it then fails to save
		query.Set("wait", "true")
		request.URL.RawQuery = query.Encode()
	}
	request.Header = header
	header.Set("User-Agent", "Crows")
	a.sign(header, n.ID, body)
	response, err := client.Do(request)
	if err != nil {
		return a.unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	err = refused(response.StatusCode)
	if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusGone {
		return fmt.Errorf("%w; %w", err, unattended.ErrAddressGone)
	}
	if wait, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); wait >= 1 {
		return jobs.After(time.Duration(min(wait, longestRetryAfter.Seconds())*float64(time.Second)), err)
	}
	return err
}

// sign follows Standard Webhooks, whose headers some receivers look up in lower case only.
func (a Address) sign(header http.Header, id string, body []byte) {
	at := strconv.FormatInt(time.Now().Unix(), 10)
	set := func(name, value string) { header[name] = []string{value} }
	set("webhook-id", id)
	set("webhook-timestamp", at)
	if len(a.Key) > 0 {
		mac := hmac.New(sha256.New, a.Key)
		mac.Write([]byte(id + "." + at + "."))
		mac.Write(body)
		set("webhook-signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
}

// refused leaves out the reply's body, which often repeats the path.
func refused(status int) error {
	fix := "it may pass"
	switch {
	case status/100 == 3:
		fix = "redirects are not followed, so set the url that it leads to"
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		fix = "check the secret, or the token in the url"
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
	case status/100 == 4:
		fix = "check the url and its format"
	}
	return fmt.Errorf("it answered %s; %s", strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status))), fix)
}

// unreachable keeps only an error's innermost cause, since the outer ones quote the URL.
func (a Address) unreachable(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it did not answer within %s; check that it is running", timeout)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	cause, _, _ := strings.Cut(err.Error(), `"`) // from there on, it quotes the server
	return fmt.Errorf("it cannot be reached (%s); check the url, and that it is running",
		words.Clip(strings.TrimSpace(strings.ReplaceAll(cause, a.host(), "its host")), 200))
}
