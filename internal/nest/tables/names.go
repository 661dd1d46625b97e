package tables

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// file is a file of tables.
type file struct {
	fileKey

	path     string
	name     string // in SQL
	size     int
	document record.Document // unless it is an attachment
}

// Set is the tables that a turn or a person has.
type Set struct {
	keeper *Keeper
	tables record.Tables
	files  []file // attachments first
}

// Open gives the tables as a set, leaving out any that was deleted or erased since. An aside has the documents of
// the nest that it borrows from.
func (k *Keeper) Open(ctx context.Context, room *record.Room, tables record.Tables) (Set, error) {
	s, lender := Set{keeper: k, tables: tables}, room.Library()
	err := k.store.Read(ctx, func(tx store.Tx) error {
		for _, at := range tables.Attached {
			found, err := tx.Entries(room, at.Seq)
			if err != nil {
				return err
			}
			if len(found) > 0 && at.N < len(found[0].Attachments) {
				attached := found[0].Attachments[at.N]
				s.files = append(s.files, file{fileKey: fileKey{room.ID, at}, path: attached.Name, size: attached.Size})
			}
		}
		if tables.Below == 0 {
			return nil
		}
		docs, err := tx.Documents(lender)
		for _, doc := range docs {
			if record.IsTable(doc.Path) && doc.Version < tables.Below {
				s.files = append(s.files, file{fileKey: fileKey{lender, record.TableFile{Version: doc.Version}}, path: doc.Path, size: doc.Size, document: doc})
			}
		}
		return err
	})
	name(s.files)
	return s, store.Explain(err)
}

// name gives each file its name in SQL. Those that clash take their folders, the nearest first, and
// what still clashes is numbered.
func name(files []file) {
	for folders, clash := 0, true; clash; folders++ {
		uses := map[string]int{}
		for _, f := range files {
			uses[f.name]++
		}
		clash = false
		for i, f := range files {
			if parts := strings.Split(strings.TrimSuffix(f.path, path.Ext(f.path)), "/"); f.name == "" || uses[f.name] > 1 && folders < len(parts) {
				files[i].name, clash = sqlName(strings.Join(parts[len(parts)-1-folders:], "/")), true
			}
		}
	}
	taken := map[string]bool{}
	var later []int
	for i, f := range files {
		if taken[f.name] {
			later = append(later, i)
		}
		taken[f.name] = true
	}
	for _, i := range later {
		files[i].name = tabular.Unique(files[i].name, taken)
	}
}

func sqlName(text string) string {
	var name []rune
	for _, r := range strings.ToLower(norm.NFC.String(text)) {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			name = append(name, r)
		} else if len(name) == 0 || name[len(name)-1] != '_' {
			name = append(name, '_')
		}
	}
	if len(name) == 0 || unicode.IsDigit(name[0]) {
		return "t_" + string(name)
	}
	return string(name)
}

// named gives a file's tables with their names. A later table on one sheet is numbered.
func (s Set) named(f file, about []Table) []Table {
	taken := map[string]bool{}
	for _, other := range s.files {
		taken[other.name] = other.fileKey != f.fileKey
	}
	about = slices.Clone(about)
	sheets := slices.ContainsFunc(about, func(a Table) bool { return a.Sheet != about[0].Sheet })
	for i := range about {
		name := f.name
		if sheets {
			name = sqlName(name + " " + about[i].Sheet)
		}
		about[i].Name, about[i].Path = tabular.Unique(name, taken), f.path
	}
	return about
}
