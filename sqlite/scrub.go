package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"crows.example/crows/internal/store/sqlstore"
)

const (
	// scrubBatch is how many pages one commit wipes.
	scrubBatch = 256
	// maxScrubbed is the size of file, in pages, up to which a page's first byte tells its kind:
	// the pages that are no b-tree's start with a page number, and that byte of it is then 0 or 1.
	maxScrubbed = 2<<24 - 1
)

// scrub follows a Write that erased text. secure_delete has wiped the rows, but where SQLite had
// once moved a row, an old copy can linger in the unused middle of the page that it left: that
// befalls about one row in two hundred. VACUUM would remove those too, but stops all writing for as
// long as it takes to rewrite the file. This only reads the file, and then wipes a few pages.
func (s *db) scrub(ctx context.Context) error {
	var stained []int64
	err := s.readers.Query(func(row sqlstore.Row) error {
		var (
			number int64
			page   []byte
		)
		err := row.Scan(&number, &page)
		if gap := unused(page); bytes.Count(gap, []byte{0}) < len(gap) {
			stained = append(stained, number)
		}
		return err
	}, `SELECT pgno, data FROM sqlite_dbpage`)
	for batch := range slices.Chunk(stained, scrubBatch) {
		if err == nil {
			err = s.writer.write(ctx, func(t *tx) error { return t.wipePages(batch) })
		}
	}
	return errors.Join(err, s.writer.emptyLog(ctx))
}

func (t *tx) wipePages(numbers []int64) error {
	if size, err := sqlstore.Value[int64](t, `PRAGMA page_count`); err != nil || size > maxScrubbed {
		return err
	}
	for _, number := range numbers {
		page, err := sqlstore.Value[[]byte](t, `SELECT data FROM sqlite_dbpage WHERE pgno = $1`, number)
		if err != nil {
			return err
		}
		if gap := unused(page); len(gap) > 0 {
			clear(gap)
			if err := t.Exec(`UPDATE sqlite_dbpage SET data = $2 WHERE pgno = $1`, number, page); err != nil {
				return err
			}
		}
	}
	return nil
}

// unused gives the bytes between a b-tree page's cell pointers and its cells, as laid out in
// https://sqlite.org/fileformat.html#b_tree_pages, and nothing for any other page.
func unused(page []byte) []byte {
	const interiorIndex, leafIndex, leafTable = 2, 10, 13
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
	start, end := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > len(page) {
		return nil
	}
	return page[start:end]
}

// emptyLog moves the write-ahead log into the file and cuts it to nothing. While a long reader, such
// as a backup, needs the log, that is left to the first commit after it.
func (w *writer) emptyLog(ctx context.Context) error {
	return w.between(ctx, func(c *conn) error {
		w.lingering = !truncateLog(c, "busy_timeout(500)")
		return nil
	})
}

func truncateLog(c *conn, patience string) bool {
	// This pragma acts when it is prepared, so it cannot be kept prepared.
	set := func(pragma string) {
		if stmt, err := c.raw.Prepare("PRAGMA " + pragma); err == nil {
			stmt.Close()
		}
	}
	set(patience)
	defer set(waitForLocks)
	busy, err := sqlstore.Value[bool](c, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err == nil && !busy
}
