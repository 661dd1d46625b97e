// Package cron says when a schedule is due. A time that a clock change skips is due right after the
// gap, and one that it repeats is due the first time only.
package cron

import (
	"cmp"
	"errors"
	"fmt"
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

func parseFields(fields []string) (cron.Schedule, error) {
	if len(fields) == 5 {
		fields[4] = sundayAsZero(fields[4])
	}
	clock, err := cron.ParseStandard("TZ=UTC " + strings.Join(fields, " "))
	if err == nil && clock.Next(time.Unix(0, 0)).IsZero() {
		err = errors.New("no year has such a day")
	}
	return clock, err
}

// sundayAsZero rewrites the weekday 7, which crontab takes and the parser does not.
func sundayAsZero(weekdays string) string {
	parts := strings.Split(weekdays, ",")
	for i, part := range parts {
		var first, step int
		if part == "7" || part == "7-7" {
			parts[i] = "0"
		} else if from, ok := strings.CutSuffix(part, "-7"); ok {
			parts[i] = from + "-6,0"
		} else if _, err := fmt.Sscanf(part, "%d-7/%d", &first, &step); err == nil && step > 0 {
			parts[i] = strings.Replace(part, "-7/", "-6/", 1)
			if (7-first)%step == 0 {
				parts[i] += ",0"
			}
		}
	}
	return strings.Join(parts, ",")
}

// Next gives the first tick after a time. The ticks of @every keep in step with since.
func (t Times) Next(since, after time.Time) time.Time {
	if t.every > 0 {
		return since.Add(t.every * (max(after.Sub(since), 0)/t.every + 1)).UTC()
	}
	_, offset := after.In(t.zone).Zone()
	for wall := after.UTC().Add(seconds(offset)); ; {
		next := t.clock.Next(wall)
		if next.IsZero() { // it looks five years ahead, and 2100 has no 29 February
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
