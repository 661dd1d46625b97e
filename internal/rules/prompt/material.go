package prompt

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/paths"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Material is what a turn is to get of the nest's documents. It holds no text, as a document may go
// while the turn waits.
type Material struct {
	Listed   bool // it is told which there are
	Named    []record.Document
	InNamed  []record.PassageName // the best of their passages, for those that do not fit
	Relevant []record.PassageName // the passages that bear on the request, best first
}

// The fractions of the context that parts take at most.
const (
	listShare    = 16
	outlineShare = 8
	// besideNamed is kept from named documents, for excerpts, history and tools' results.
	besideNamed = 8
)

// maxOutlined is after how many named documents that do not fit no more are tried.
const maxOutlined = 8

// addList says how many documents there are, and which.
func (c *composer) addList() error {
	if !c.Material.Listed {
		return nil
	}
	frame := Tokens(listedInPart) + stubTokens
	room := min(c.Speaker.Size.Context/listShare, c.spare()/4) >> c.Turn.Work.Overflows
	all, newest, err := c.log.Paths(0)
	if slices.ContainsFunc(all, record.IsTable) {
		c.Layout.Tables.Below = newest + 1
	}
	if c.Layout.Listing = (record.Listing{Count: len(all), Newest: newest}); err != nil || len(all) == 0 || room <= 0 || frame+room > c.spare() {
		return err
	}
	c.Layout.Listing.Tokens = room
	c.lists[c.Layout.Listing] = listOf(all, c.Layout.Listing)
	c.spend(frame + Tokens(c.lists[c.Layout.Listing].text))
	return nil
}

// list is a record.Listing, written out.
type list struct {
	text  string
	whole bool
}

func listOf(all []string, listing record.Listing) (l list) {
	write := paths.List
	if listing.Match != "" { // it was asked for to look into a folder
		all, write = paths.Like(all, listing.Match), paths.Cut
	}
	l.text, l.whole = write(all, listing.Tokens, Tokens)
	return l
}

func (s *Sheet) showList(c *chat) {
	listing := s.Layout.Listing
	if listing.Tokens == 0 {
		return
	}
	note := listNote
	if !s.lists[listing].whole {
		note = listedInPart
	}
	c.tell(fmt.Sprintf(note, listing.Count) + "\n" + s.tagged("documents", "", s.lists[listing].text))
}

// documentsAttribute says in a label which documents a person's post listed.
func documentsAttribute(entry *record.Entry) string {
	const longest = 400
	if len(entry.Documents) == 0 {
		return ""
	}
	return ` documents="` + html.EscapeString(words.Clip(strings.Join(entry.Documents, ", "), longest)) + `"`
}

// takeNamed gives the passages of the named documents that fit whole, and notes the others. Like
// attachments, they may use the window beyond the context.
func (c *composer) takeNamed() (whole []record.Passage, unfit []record.Document, err error) {
	frame := Tokens(wholeNote) + citeTokens
	room := (c.left-c.Speaker.Size.Prompt()/besideNamed)>>c.Turn.Work.Overflows - frame
	for i, doc := range c.Material.Named {
		if len(unfit) == maxOutlined {
			c.Layout.Named.Unfit += len(c.Material.Named) - i
			break
		}
		passages, cost, err := c.readWhole(doc, room)
		switch {
		case err != nil:
			return nil, nil, err
		case cost > room && record.IsTable(doc.Path) && c.Layout.Tables.Tokens > 0: // a query reaches all of it
		case cost > room && doc.Passages > 0:
			unfit, c.Layout.Named.Unfit = append(unfit, doc), c.Layout.Named.Unfit+1
		default:
			whole, room, c.left = append(whole, passages...), room-cost, c.left-cost
		}
	}
	if c.Layout.Named.Passages = len(whole); len(whole) > 0 {
		c.left -= frame
	}
	return whole, unfit, nil
}

// readWhole reads a document's passages until they cost more than room.
func (c *composer) readWhole(doc record.Document, room int) (passages []record.Passage, cost int, err error) {
	const atOnce = 256
	if least := doc.Passages * PassageTokens(record.Passage{}); least > room {
		return nil, least, nil
	}
	for from := 1; from <= doc.Passages && cost <= room && err == nil; from += atOnce {
		var (
			names []record.PassageName
			more  []record.Passage
		)
		for n := from; n < from+atOnce && n <= doc.Passages; n++ {
			names = append(names, record.PassageName{Version: doc.Version, N: n})
		}
		more, err = c.log.Named(names...)
		for _, p := range more {
			passages, cost = append(passages, p), cost+PassageTokens(p)
		}
	}
	return passages, cost, err
}

// addOutlines makes room for the outlines of the documents that do not fit.
func (c *composer) addOutlines(unfit []record.Document) error {
	if c.Layout.Named.Unfit == 0 {
		return nil
	}
	c.spend(Tokens(unfitNote) + roleTokens)
	room := min(c.Speaker.Size.Context/outlineShare, c.spare()/3) >> c.Turn.Work.Overflows
	for _, doc := range unfit {
		frame := stubTokens + Tokens(outlineName+html.EscapeString(doc.Path))
		if room -= frame; room < (len(c.Layout.Named.Outlined)+1)*stubTokens {
			room += frame
			break
		}
		c.Layout.Named.Outlined = append(c.Layout.Named.Outlined, doc.Version)
		c.spend(frame)
	}
	c.Layout.Named.OutlineTokens = max(room, 0) / max(len(c.Layout.Named.Outlined), 1)
	err := c.readOutlines(c.log)
	for _, outline := range c.outlines {
		c.spend(Tokens(outline))
	}
	return err
}

func (s *Sheet) readOutlines(log Log) error {
	for _, version := range s.Layout.Named.Outlined[len(s.outlines):] {
		places, err := log.Places(version)
		if err != nil {
			return err
		}
		s.outlines = append(s.outlines, outlineOf(places, s.Layout.Named.OutlineTokens))
	}
	return nil
}

// outlineOf gives a document's headings, pages or sheets within some tokens. The deepest headings go
// first, and then all but some that are evenly spread.
func outlineOf(places []string, tokens int) string {
	const step = " > "
	if len(places) == 0 {
		return deletedNote
	}
	var headings []string
	depth := 0
	for _, place := range slices.Compact(slices.Clone(places)) {
		if name, _ := record.SplitPlace(place); name != "" {
			headings, depth = append(headings, name), max(depth, strings.Count(name, step))
		}
	}
	if headings = slices.Compact(headings); len(headings) < 2 {
		return FirstTokens(fmt.Sprintf(extentNote, places[0], places[len(places)-1]), tokens)
	}
	weight := func() int { return Tokens(strings.Join(headings, "\n")) }
	for ; depth > 0 && weight() > tokens; depth-- {
		shallow := make([]string, len(headings))
		for i, heading := range headings {
			parts := strings.Split(heading, step)
			shallow[i] = strings.Join(parts[:min(len(parts), depth)], step)
		}
		if shallow = slices.Compact(shallow); len(shallow) < 2 { // only its title would be left
			break
		}
		headings = shallow
	}
	if weight() <= tokens {
		return strings.Join(headings, "\n")
	}
	some := []string{fmt.Sprintf(someHeadingsNote, len(headings))}
	for i, every := 0, weight()/max(tokens-stubTokens, 1)+1; i < len(headings); i += every {
		some = append(some, headings[i])
	}
	return FirstTokens(strings.Join(some, "\n"), tokens)
}

// excerptsOf gives the passages to show of documents that do not fit: after every two of the best, one
// from all through them, in an order that stays evenly spread wherever it is cut.
func excerptsOf(unfit []record.Document, best []record.PassageName) (names []record.PassageName) {
	const most = 24
	best = slices.DeleteFunc(slices.Clone(best), func(name record.PassageName) bool {
		return !slices.ContainsFunc(unfit, func(doc record.Document) bool { return doc.Version == name.Version })
	})
	for _, eighth := range []int{0, 4, 2, 6, 1, 5, 3, 7} {
		for _, doc := range unfit {
			two := min(len(best), 2)
			names, best = append(append(names, best[:two]...), record.PassageName{Version: doc.Version, N: 1 + doc.Passages*eighth/8}), best[two:]
		}
	}
	return names[:min(len(names), most)]
}

func (s *Sheet) showOutlines(c *chat) {
	if s.Layout.Named.Unfit == 0 {
		return
	}
	c.tell(unfitNote)
	for i, version := range s.Layout.Named.Outlined {
		c.tell(s.tagged("attachment", ` name="`+outlineName+html.EscapeString(s.pathOf(version))+`"`, s.outlines[i]))
	}
}

// pathOf gives the path of a document whose first passage the sheet has read.
func (s *Sheet) pathOf(version int64) string {
	if first, exists := s.passages[record.PassageName{Version: version, N: 1}]; exists {
		return first.Path
	}
	return deletedNote
}

// readLists writes out the lists of the sheet and its tool steps, as they are without the documents
// that have gone since.
func (s *Sheet) readLists(log Log) error {
	listings := []record.Listing{s.Layout.Listing}
	for use := range record.Uses(s.steps) {
		listings = append(listings, use.Listing)
	}
	for _, listing := range listings {
		if _, written := s.lists[listing]; written || listing.Tokens == 0 {
			continue
		}
		all, _, err := log.Paths(listing.Newest)
		if err != nil {
			return err
		}
		s.lists[listing] = listOf(all, listing)
	}
	return nil
}

// Notes tells a person what a prompt lacked of the things that they would take it to have had.
func (s *Sheet) Notes() []string {
	notes, named := omissions(s.Layout), s.Layout.Named
	if named.Unfit == 0 {
		return notes
	}
	var unfit []string
	for _, version := range named.Outlined {
		unfit = append(unfit, s.pathOf(version))
	}
	if more := named.Unfit - len(unfit); more > 0 {
		unfit = append(unfit, fmt.Sprintf("%d more of the named documents", more))
	}
	return append(notes, words.List(unfit)+" did not fit whole, so the prompt had at most an outline and excerpts. The workflow read goes through all of the text.")
}
