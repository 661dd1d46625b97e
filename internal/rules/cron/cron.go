// Package cron says when a schedule is due. A time that a clock change skips is due right after the
// gap, and one that it repeats is due the first time only.
package cron

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a small container has no zones of its own

	"github.com/robfig/cron/v3"

	"crows.example/crows/internal/rules/words"
)

const (
	maxLength = 500
	example   = `write five fields (minute, hour, day, month, weekday) such as "0 9 * * 1-5", or @daily, or "@every 10m"`
)

// Times are the ticks of a schedule.
type Times struct {
	every time.Duration // or else:
	clock cron.Schedule // in wall-clock time, written as UTC
	zone  *time.Location
}

// Parse reads five fields, a name such as @daily, or @every with a time. An empty zone is UTC.
func Parse(text, zone string) (t Times, err error) {
	if t.zone, err = time.LoadLocation(cmp.Or(zone, "UTC")); err != nil || zone == "Local" { // which differs between servers
		return t, fmt.Errorf("there is no timezone %q; use an IANA name such as Europe/Berlin or UTC", words.Brief(zone))
	}
	fields := strings.Fields(strings.ToLower(text))
	switch {
	case len(fields) == 0, len(text) > maxLength:
		err = fmt.Errorf("it needs 1 to %d characters", maxLength)
	case fields[0] == "@every":
		if t.every, err = time.ParseDuration(strings.Join(fields[1:], "")); err != nil || t.every < time.Second {
			err = errors.New("@every takes 1s or more, in s, m and h")
		}
	default:
		t.clock, err = parseFields(fields)
	}
	if err != nil {
		return t, fmt.Errorf("the cron %q cannot be used (%s); %s", words.Brief(text), words.Clip(err.Error(), 100), example)
	}
	return t, nil
}

// bothDays is the parser's mark on a day field. With it, a date must match both day fields, not either.
const bothDays = 1 << 63

func parseFields(fields []string) (cron.Schedule, error) {
	if len(fields) == 5 {
		fields[4] = sundayAsZero(fields[4])
	}
	parsed, err := cron.ParseStandard("TZ=UTC " + strings.Join(fields, " "))
	clock, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, err
	}
	dates := *clock
	// Crontab goes by a field's first character, while the parser leaves out a star that has a step.
	if len(fields) == 5 && (fields[2][0] == '*' || fields[4][0] == '*') {
		clock.Dow |= bothDays
		dates.Dow = math.MaxUint64 // a date that exists falls on every weekday, but that can take decades
	}
	if clock.Dow == bothDays || dates.Next(time.Unix(0, 0)).IsZero() { // the first: a list of no weekdays
		return nil, errors.New("no year has such a day")
	}
	return clock, nil
}

var (
	weekdayNumbers = strings.NewReplacer("sun", "0", "mon", "1", "tue", "2", "wed", "3", "thu", "4", "fri", "5", "sat", "6")
	untilSunday    = regexp.MustCompile(`^(?:7|[1-7]-0|[0-7]-7)(?:/([1-9]\d?))?$`)
)

// sundayAsZero spells out the weekdays that crontab takes and the parser does not: 7, and a range
// that ends on Sunday.
func sundayAsZero(weekdays string) string {
	var days []string
	for part := range strings.SplitSeq(weekdayNumbers.Replace(weekdays), ",") {
		match := untilSunday.FindStringSubmatch(part)
		if match == nil {
			days = append(days, part)
			continue
		}
		step, _ := strconv.Atoi(cmp.Or(match[1], "1"))
		for day := int(part[0] - '0'); day <= 7; day += step {
			days = append(days, strconv.Itoa(day%7))
		}
	}
	return strings.Join(days, ",")
}

// Next gives the first tick after a time. The ticks of @every keep in step with since.
func (t Times) Next(since, after time.Time) time.Time {
	if t.every > 0 {
		return since.Add(t.every * (max(after.Sub(since), 0)/t.every + 1)).UTC()
	}
	_, offset := after.In(t.zone).Zone()
	for wall := after.UTC().Add(seconds(offset)); ; {
		next := t.clock.Next(wall)
		if next.IsZero() { // the parser looks only five years ahead
			wall = wall.AddDate(4, 0, 0)
			continue
		}
		if tick := t.reached(next); tick.After(after) {
			return tick
		}
		wall = next
	}
}

// reached gives the first moment at which the zone's clocks show this time or a later one.
func (t Times) reached(wall time.Time) time.Time {
	for from := wall.Add(-24 * time.Hour); ; {
		_, offset := from.In(t.zone).Zone()
		_, change := from.In(t.zone).ZoneBounds()
		switch moment := wall.Add(-seconds(offset)); {
		case moment.Before(from):
			return from.UTC()
		case !change.After(from) || moment.Before(change):
			return moment
		}
		from = change
	}
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
