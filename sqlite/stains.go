package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"crows.example/crows/internal/store/sqlstore"
)

// secure_delete wipes a row that is deleted. But where SQLite moves a row to another page, as befalls
// about one in two hundred, a copy can stay in the unused middle of the page that it left: a stain.
// Nothing leads from a row to its stains, so erasing would have to read the whole file for them.
// Instead each transaction begins by wiping those of the commits before it, which it finds in the
// write-ahead log. The layouts are those of https://sqlite.org/fileformat.html.

const (
	logHeader   = 32
	frameHeader = 24
	// maxWiped is the size of file, in pages, up to which a page's first byte tells its kind: the
	// pages that are no b-tree's start with a page number, and that byte of it is then 0 or 1.
	maxWiped = 2<<24 - 1
)

// stains follows the write-ahead log. What it reads there only says which pages to look at.
type stains struct {
	path  string
	log   *os.File
	salt  [8]byte // which changes whenever the log starts over
	next  int64   // the offset after the last commit that it has read
	frame []byte
	pages map[int64]bool // found stained, and not wiped by a commit yet
}

// wipe cleans the stained pages, in a transaction that has written nothing yet. The caller clears
// s.pages once that is committed.
func (s *stains) wipe(c *conn) error {
	if err := s.read(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for number := range s.pages {
		if err := wipePage(c, number); err != nil {
			return err
		}
	}
	return nil
}

func (s *stains) read() (err error) {
	if s.log == nil { // SQLite has made it by now, keeps it while the writer is open, and holds no lock on it
		if s.log, err = os.Open(s.path); err != nil {
			return err
		}
	}
	var header [logHeader]byte
	if _, err := s.log.ReadAt(header[:], 0); err != nil {
		return err
	}
	if salt := [8]byte(header[16:]); salt != s.salt {
		pageSize := min(binary.BigEndian.Uint32(header[8:]), 1<<16)
		s.salt, s.next, s.frame = salt, logHeader, make([]byte, frameHeader+pageSize)
	}
	for at := s.next; len(s.frame) > frameHeader; {
		if _, err := s.log.ReadAt(s.frame, at); err != nil || [8]byte(s.frame[8:]) != s.salt {
			return err
		}
		at += int64(len(s.frame))
		if len(stain(s.frame[frameHeader:])) > 0 {
			s.pages[int64(binary.BigEndian.Uint32(s.frame))] = true
		}
		if commits := binary.BigEndian.Uint32(s.frame[4:]) != 0; commits {
			s.next = at
		}
	}
	return nil
}

func wipePage(db sqlstore.Querier, number int64) error {
	page, err := sqlstore.Value[[]byte](db, `SELECT data FROM sqlite_dbpage WHERE pgno = $1`, number)
	dirty := stain(page)
	if err != nil || len(dirty) == 0 {
		return err
	}
	if size, err := sqlstore.Value[int64](db, `PRAGMA page_count`); err != nil || size > maxWiped {
		return err
	}
	clear(dirty)
	return db.Exec(`UPDATE sqlite_dbpage SET data = $2 WHERE pgno = $1`, number, page)
}

// stain gives the bytes between a b-tree page's cell pointers and its cells, if they hold anything
// but the one pointer that deleting a cell leaves behind.
func stain(page []byte) []byte {
	const interiorIndex, leafIndex, leafTable, pointer = 2, 10, 13, 2
	if len(page) == 0 {
		return nil
	}
	var header int
	switch page[0] {
	case leafIndex, leafTable:
		header = 8
	case interiorIndex:
		header = 12
	default:
		return nil
	}
	start, end := header+pointer*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start+pointer > end || end > len(page) {
		return nil
	}
	if rest := page[start+pointer : end]; bytes.Count(rest, []byte{0}) == len(rest) {
		return nil
	}
	return page[start:end]
}
