package storetest

import (
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// padding is a message that makes a room's tail long enough to be indexed.
var padding = strings.Repeat("- ", 10_000)

func messageSearch(f *Fixture) {
	a, b := f.Room("a"), f.Room("b")
	f.Say(a, "The WALNUT plan, v2!", "東京の烏は賢い", "Grüße, ΣΟΦΟΣ, café", "near OR not AND null "+strings.Repeat("é", 500))
	f.Say(b, "a walnut")
	f.Another().Say(a, "walnut-tree")
	f.Write(func(tx store.Tx) error {
		entry := Entry(a, 6, "see this")
		entry.Attachments = []record.Attachment{{Name: "Q3_budget.xlsx"}}
		locked, err := tx.RoomByID(a.ID)
		if err != nil {
			return err
		}
		return tx.Append(locked, entry, nil)
	})
	hit := func(room *record.Room, seq int64) store.Hit { return store.Hit{Room: room.ID, Seq: seq} }
	for range 2 { // before and after they are indexed
		for query, want := range map[string][]store.Hit{
			"Walnut":                 {hit(a, 5), hit(b, 1), hit(a, 1)},
			"plan walnut V2":         {hit(a, 1)},
			"plan waln":              {hit(a, 1)},
			"waln plan":              nil,
			"alnut":                  nil,
			"walnut 東京":              nil,
			"wal*":                   nil,
			"烏":                      {hit(a, 2)},
			"東京の":                    {hit(a, 2)},
			"京東":                     nil,
			"GRÜSSE σοφός cafe":      {hit(a, 3)},
			`NEAR "or" NOT (NULL`:    {hit(a, 4)},
			strings.Repeat("é", 500): {hit(a, 4)},
			"see budget.xlsx":        {hit(a, 6)},
			"?!":                     nil,
		} {
			f.Equal(f.Search(query, a, b), want)
		}
		f.Equal(f.Search("walnut", b), []store.Hit{hit(b, 1)})
		f.Say(a, padding)
		f.Tidy(a)
	}
}

func searchAcrossSegments(f *Fixture) {
	room, bodies := f.Room("n"), make([]string, 350)
	for i := range bodies {
		if bodies[i] = "walnut"; i%10 == 9 {
			bodies[i] = "tenth walnut"
		}
	}
	f.Say(room, bodies...)
	f.Tidy(room)
	f.Say(room, bodies...)
	f.Erase(room, 10)
	for range 2 {
		hits := f.Search("tenth walnut", room)
		f.Equal(len(hits), 69)
		for i, hit := range hits {
			f.Equal(hit.Seq, int64(700-10*i))
		}
		f.Equal(len(f.Search("walnut", room)), 100)
		f.Tidy(room)
	}
}

func rankMessages(f *Fixture) {
	room := f.Room("n")
	f.Write(func(tx store.Tx) error {
		for i := range int64(300) {
			entry := Entry(room, i+1, fmt.Sprint("Who sells walnuts? ", i+1))
			if i%100 == 6 {
				entry.Topic, entry.Body = record.TopicID(1), "Vermeulen has had a walnut for sale, now and then, for a long time."
			}
			if err := tx.Append(room, entry, nil); err != nil {
				return err
			}
		}
		return nil
	})
	rank := func(text string, within search.Prefix) []int64 {
		matches, err := f.Store.Rank(f.Context(), room.ID, store.Messages, search.Query{Text: text, Within: []search.Prefix{within}, Limit: 3})
		f.Must(err)
		return slices.Clip(search.Numbers(matches))
	}
	f.Erase(room, 107)
	for range 2 { // before and after they are indexed
		f.Equal(rank("who sells walnuts", search.Prefix{Scope: 1, Before: 301}), []int64{207, 7})
		f.Equal(rank("who sells walnuts", search.Prefix{Scope: 1, Before: 207}), []int64{7})
		f.Equal(rank("walnut 250", search.Prefix{Before: 301})[0], int64(250))
		f.Equal(rank("Vermeulen", search.Prefix{Before: 301}), []int64{})
		f.Tidy(room)
	}
}
