package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

func rank(t *testing.T, s Index, query string) []Match {
	t.Helper()
	matches, err := s.Rank(Query{Text: query, Limit: 5}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return matches
}

func TestRankNeedsNoLanguage(t *testing.T) {
	cases := [][2]string{
		{"The ovens were cleaned.", "cleaning an OVEN"},
		{"Die Kündigungsfrist beträgt drei Monate.", "frist kundigung"},
		{"func parseHTTPHeader(userID int)", "http id"},
		{"max_reply_tokens = 9", "maxReplyTokens"},
		{"Zażółć gęślą, Łódź", "lodz"},
		{"Отпуск длится шестнадцать недель.", "отпуска"},
		{"Η άδεια διαρκεί", "ΑΔΕΙΕΣ"},
		{"وَالإِجَازَةُ طويلة", "اجازة"},
		{"छुट्टियाँ सोलह हफ़्ते", "छुट्टी"},
		{"育児休暇は十六週間です", "休暇"},
		{"육아휴직은 십육 주입니다", "휴직을"},
		{"การลาคลอดมีระยะเวลา", "ลาคลอด"},
		{"İSTANBUL ırmağı", "istanbul irmak"},
		{"Nghỉ phép được mười tuần", "duoc nghi"},
	}
	var bodies []string
	for _, c := range cases {
		bodies = append(bodies, c[0])
	}
	s := indexOf(numbered(bodies...), 5)
	for i, c := range cases {
		if found := rank(t, s, c[1]); len(found) == 0 || found[0].N != int64(i+1) || found[0].Fit == Slight {
			t.Errorf("%q finds %v, not %q", c[1], found, c[0])
		}
	}
}

func TestNothingBearsOnAnotherSubject(t *testing.T) {
	leave := "Parental leave lasts sixteen weeks, and is paid by the company."
	for _, bodies := range [][]string{{leave}, append(slices.Repeat([]string{"The oven is cleaned on Mondays."}, 20), leave)} {
		s := indexOf(numbered(bodies...), 100)
		for query, bears := range map[string]bool{
			"How long is parental leave?": true, "leave": true, "When is the oven cleaned?": len(bodies) > 1,
			"I am writing to you because my sister expects a child in spring and wonders about parental leave.": true,
			"What is the capital of France?": false, "hello": false, "Write a poem about the sea.": false, "?": false,
		} {
			if got := slices.ContainsFunc(rank(t, s, query), func(m Match) bool { return m.Fit == Relevant }); got != bears {
				t.Errorf("among %d texts, something bears on %q: %t", len(bodies), query, got)
			}
		}
	}
}

func TestCommonWordsCostNoMoreInALargerCorpus(t *testing.T) {
	read := func(size int) int {
		bodies := slices.Repeat([]string{"some ordinary words"}, size)
		bodies[7] += " and a walnut"
		s := indexOf(numbered(bodies...), 5000)
		if found := rank(t, s, "ordinary words for walnuts"); found[0].N != 8 {
			t.Errorf("among %d texts it finds %v", size, found)
		}
		return s.Source.(*memory).bytesRead
	}
	if small, large := read(5000), read(50_000); large > small*3/2 {
		t.Errorf("it reads %d bytes of a small index, and %d of a large one", small, large)
	}
}

func TestSuspectsHoldEveryTextWithTheNeedles(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aabÉé1  烏東ลาㅋ\u0301\u0e48-")), 0, 24, -1)
	rapid.Check(t, func(t *rapid.T) {
		texts := numbered(rapid.SliceOfN(text, 1, 80).Draw(t, "texts")...)
		from := []rune(rapid.SampledFrom(texts).Draw(t, "from").Body)
		query := string(from[:rapid.IntRange(0, len(from)).Draw(t, "cut")])
		s, needles := indexOf(texts, 100), NeedlesOf(query)
		suspects, err := s.Suspects(s.Segments[0], needles)
		for _, text := range texts {
			if needles.In(text.Body) && !slices.Contains(suspects, text.N) || err != nil {
				t.Fatalf("%q is not suspected of %q: %v", text.Body, query, err)
			}
		}
	})
}

func TestUpkeepEndsWithFewSegments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var segments []Segment
		var added, built int
		for i, weight := range rapid.SliceOfN(rapid.IntRange(1, maxWeight/20), 1, 200).Draw(t, "weights") {
			segments, added = append(segments, Segment{Range: Range{int64(i), int64(i + 1)}, Weight: weight}), added+weight
			for due, ok := Due(segments, nil); ok; due, ok = Due(segments, nil) {
				joined, old := Segment{Range: due}, Within(segments, due)
				for _, s := range old {
					joined.Weight += s.Weight
				}
				at := slices.Index(segments, old[0])
				segments, built = slices.Replace(segments, at, at+len(old), joined), built+joined.Weight
			}
		}
		if len(segments) > 12+2*added/maxWeight || built > 8*added+200*lightWeight {
			t.Fatalf("%d segments for a weight of %d, after building %d", len(segments), added, built)
		}
	})
}

func TestAHeavyRangeBecomesSeveralSegments(t *testing.T) {
	var bodies []string
	for i := range 300 {
		var body strings.Builder
		for j := range 1000 { // each word is new
			fmt.Fprint(&body, string(rune(0x4E00+i)), string(rune(0x6000+j)), " ")
		}
		bodies = append(bodies, body.String()+strings.ReplaceAll(body.String(), " ", ""))
	}
	s := indexOf(numbered(bodies...), 300)
	if found := rank(t, s, string([]rune{0x4E00 + 299, 0x6000})); len(s.Segments) < 2 || s.End() != 301 || found[0].N != 300 {
		t.Errorf("%d segments up to %d find %v", len(s.Segments), s.End(), found)
	}
}

func TestMeaningBearsOnlyWhereItStandsOut(t *testing.T) {
	nearest := func(outlier float32) Match {
		near := NewNearest(Pack([]float32{1, 0}), 3)
		for n := range 100 {
			near.Add(int64(n), Pack([]float32{1 + float32(n%10)/20, 1}))
		}
		near.Add(100, Pack([]float32{outlier, 1}))
		near.Add(101, Pack([]float32{1, 0, 0})) // another model's
		return near.Matches()[0]
	}
	if m := nearest(9); m.N != 100 || m.Fit != Relevant {
		t.Errorf("one that stands out gives %v", m)
	}
	if m := nearest(1.5); m.N != 100 || m.Fit == Relevant {
		t.Errorf("one that is barely the nearest gives %v", m)
	}
}

func TestFusingFavoursWhatBothFind(t *testing.T) {
	fused := ForMessages.Fuse([]Match{{1, 9, Shared}, {2, 8, Slight}}, []Match{{3, 0.9, Shared}, {2, 0.8, Relevant}})
	if !slices.Equal(Numbers(fused), []int64{2, 1, 3}) || fused[0].Fit != Relevant {
		t.Errorf("got %v", fused)
	}
}

func TestALargeSegmentStandsForTheOthersOnlyInCommonTerms(t *testing.T) {
	bodies := slices.Repeat([]string{"some ordinary words"}, 2*fairSample+500)
	bodies[3], bodies[len(bodies)-1] = "ordinary hazels", "ordinary walnuts"
	found := rank(t, indexOf(numbered(bodies...), fairSample), "some words on ordinary hazels and walnuts")
	if !slices.Equal(slices.Sorted(slices.Values(Numbers(found[:2]))), []int64{4, int64(len(bodies))}) {
		t.Errorf("got %v", found)
	}
}

func TestManyShortTextsAreNotIndexedAnewAtEachTurn(t *testing.T) {
	old := Segment{Range: Range{0, 5000}, Texts: 5000, Weight: 50_000}
	if due, ok := Due([]Segment{old, {Range: Range{5000, 5512}, Texts: 512, Weight: 5000}}, nil); ok {
		t.Errorf("%v is to be indexed again", due)
	}
}
