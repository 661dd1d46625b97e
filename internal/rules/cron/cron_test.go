package cron

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"crows.example/crows/internal/testkit/want"
)

func TestNext(t *testing.T) {
	for _, c := range []struct{ cron, zone, after, want string }{
		{"30 9 * * 1-5", "Asia/Kolkata", "2026-12-25T05:00:00Z", "2026-12-28T04:00:00Z 2026-12-29T04:00:00Z"},
		{" 0\t9 * * SUN ", "", "2026-12-25T05:00:00Z", "2026-12-27T09:00:00Z 2027-01-03T09:00:00Z"},
		{"0 9 * * 6-7", "", "2026-12-25T05:00:00Z", "2026-12-26T09:00:00Z 2026-12-27T09:00:00Z"},
		{"0 9 * * 1-7/3", "", "2026-12-25T05:00:00Z", "2026-12-27T09:00:00Z 2026-12-28T09:00:00Z"},
		{"0 9 * * 2-7/4", "", "2026-12-25T05:00:00Z", "2026-12-26T09:00:00Z 2026-12-29T09:00:00Z"},
		{"0 9 * * 7", "", "2026-12-25T05:00:00Z", "2026-12-27T09:00:00Z 2027-01-03T09:00:00Z"},
		{"0 9 * * sat-sun", "", "2026-12-25T05:00:00Z", "2026-12-26T09:00:00Z 2026-12-27T09:00:00Z"},
		{"0 9 * * Fri-0/2", "", "2026-12-25T05:00:00Z", "2026-12-25T09:00:00Z 2026-12-27T09:00:00Z"},
		{"0 9 * * sun-sun", "", "2026-12-25T05:00:00Z", "2026-12-27T09:00:00Z 2027-01-03T09:00:00Z"},
		// Either day field may match, unless one of them starts with a star.
		{"0 9 1 * sun", "", "2026-12-25T05:00:00Z", "2026-12-27T09:00:00Z 2027-01-01T09:00:00Z"},
		{"0 9 1-7 * */7", "", "2026-12-25T05:00:00Z", "2027-01-03T09:00:00Z 2027-02-07T09:00:00Z"},
		{"0 9 */2 * mon", "", "2026-12-25T05:00:00Z", "2027-01-11T09:00:00Z 2027-01-25T09:00:00Z"},
		{"0 0 29 2 */7", "", "2026-12-25T05:00:00Z", "2032-02-29T00:00:00Z 2060-02-29T00:00:00Z"},
		{"@Daily", "America/New_York", "2026-12-25T05:00:00Z", "2026-12-26T05:00:00Z 2026-12-27T05:00:00Z"},
		{"@every 1h 30m", "Europe/Berlin", "2027-03-28T00:00:00Z", "2027-03-28T01:30:00Z 2027-03-28T03:00:00Z"},
		{"0 0 29 2 *", "", "2092-03-01T00:00:00Z", "2096-02-29T00:00:00Z 2104-02-29T00:00:00Z"},
		// Skipped: by an hour, by half of one, at midnight, and a whole day.
		{"*/20 2 * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", "2027-03-28T01:00:00Z 2027-03-29T00:00:00Z"},
		{"15 2 * * *", "Australia/Lord_Howe", "2026-10-03T00:00:00Z", "2026-10-03T15:30:00Z 2026-10-04T15:15:00Z"},
		{"@daily", "America/Sao_Paulo", "2018-11-03T12:00:00Z", "2018-11-04T03:00:00Z 2018-11-05T02:00:00Z"},
		{"0 9 * * *", "Pacific/Apia", "2011-12-29T20:00:00Z", "2011-12-30T10:00:00Z 2011-12-30T19:00:00Z"},
		// Repeated: from before it, and from within its second run.
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", "2027-10-31T00:30:00Z 2027-11-01T01:30:00Z"},
		{"30 * * * *", "Europe/Berlin", "2027-10-31T01:10:00Z", "2027-10-31T02:30:00Z 2027-10-31T03:30:00Z"},
	} {
		times, err := Parse(c.cron, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		after, _ := time.Parse(time.RFC3339, c.after)
		first := times.Next(after, after)
		want.Equal(t, c.cron+" in "+c.zone, first.Format(time.RFC3339)+" "+times.Next(after, first).Format(time.RFC3339), c.want)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "61 * * * *", "* * * *", "* * * * * *", "0 0 30 2 *", "0 0 30 2 */7", "0 0 * * 1-7/0", "0 0 * * 8", "*/0 * * * *", ", * * * *", "@reboot",
		"@every", "@every 999ms", "@every -1h", "@every 1d", "TZ=UTC", "CRON_TZ=Asia/Tokyo 0 9 * * *", strings.Repeat("1,", 300) + "1 * * * *"} {
		if _, err := Parse(text, ""); err == nil || !strings.Contains(err.Error(), "five fields") {
			t.Errorf("%q gave %v", text, err)
		}
	}
	for _, zone := range []string{"Mars/Base", "Local", "../etc/passwd", "+02:00"} {
		if _, err := Parse("@daily", zone); err == nil || !strings.Contains(err.Error(), "IANA") {
			t.Errorf("%q gave %v", zone, err)
		}
	}
}

func TestWhateverIsReadGoesForward(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"*", "*", "0", "1", "2", "7", "29", "*/7", "1-5", "2,3", "?", "feb", "-", "/", ","}
	for range 5000 {
		fields := make([]string, 5)
		for i := range fields {
			fields[i] = pieces[random.IntN(len(pieces))]
		}
		if times, err := Parse(strings.Join(fields, " "), "America/Santiago"); err == nil {
			after := time.Unix(random.Int64N(1<<32), 0)
			next := times.Next(after, after)
			if !next.After(after) || !times.Next(after, next.Add(-time.Second)).Equal(next) {
				t.Fatalf("%v after %v gave %v", fields, after, next)
			}
		}
	}
}
