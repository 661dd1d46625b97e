package store

import (
	"context"
	"io"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store/search"
)

// Documents holds the nests' documents. Paths are compared byte by byte.
type Documents interface {
	// Documents gives a room's documents, by path.
	Documents(room int64) ([]record.Document, error)
	// CountDocuments counts them without reading them.
	CountDocuments(room int64) (int, error)
	// DocumentPaths gives the sorted paths of the documents up to a version (0: of all), and the
	// highest version among them.
	DocumentPaths(room, upTo int64) (paths []string, newest int64, err error)
	// Places gives the place (At) of each passage of a document's version, or none if that version is gone.
	Places(room, version int64) ([]string, error)
	// Document gives one, or ErrNotFound.
	Document(room int64, path string) (record.Document, error)
	// SaveDocument replaces the record of a document by one with the same path, version, size and passages.
	SaveDocument(room int64, doc record.Document) error
	// DocumentData gives a document's bytes, or ErrNotFound if that version is gone.
	DocumentData(room int64, doc record.Document) ([]byte, error)
	// DocumentPassages gives at most limit of a document's passages in order, from its n-th on.
	DocumentPassages(room int64, doc record.Document, n, limit int) ([]record.Passage, error)
	// PassagesAt gives, in order, the first limit of a document's passages whose At fits. It reads the
	// text of no others.
	PassagesAt(room int64, doc record.Document, fits func(at string) bool, limit int) ([]record.Passage, error)
	// Passages gives those of the passages with these numbers that exist, in the order asked for.
	Passages(room int64, numbers ...int64) ([]record.Passage, error)
}

// Corpus is one of a room's two sets of texts that can be ranked.
type Corpus int

// The corpora. A message's number is its seq, and its scope its topic's number.
const (
	Messages Corpus = iota
	Passages
)

// NewDocument is a document to store. The store sets its Version and Passages.
type NewDocument struct {
	record.Document

	Room int64
	Data []byte
	Cut  []record.Passage // only At and Text count
	// Allow runs in the Write that puts the document in place, and may refuse that.
	Allow func(Tx) error
}

// Query asks for messages whose body and files' names together have all of Needles.
type Query struct {
	Rooms   []int64
	Needles search.Needles
	Limit   int
}

// Hit is a message that a search found.
type Hit struct{ Room, Seq int64 }

// Library is the part of a Store that takes several transactions.
type Library interface {
	// PutDocument writes a document in steps that hold nobody up, and then puts it in the place of any
	// that has its path. Until then nothing of it shows. If the room is gone it gives ErrNotFound.
	PutDocument(ctx context.Context, doc NewDocument) (record.Document, error)
	// DeleteDocument removes a document if allow, in the same Write, does not refuse. Its text then
	// leaves the database's files. If it or its room is not there, it gives ErrNotFound.
	DeleteDocument(ctx context.Context, room int64, path string, allow func(Tx) error) error
	// OpenDocument and OpenAttachment give the bytes of a document, and of a message's n-th attachment
	// of a known size. The reader holds one piece at a time, and nothing of the database between two
	// pieces, so it needs no closing. It fails with ErrNotFound once the rest has been removed.
	OpenDocument(ctx context.Context, room int64, doc record.Document) io.Reader
	OpenAttachment(ctx context.Context, room, seq int64, n, size int) io.Reader
	// Search finds messages, newest first. It sees every earlier commit.
	Search(ctx context.Context, q Query) ([]Hit, error)
	// MayHold gives, in order, the numbers of the passages that may hold a phrase or a part of it. It
	// misses none, also where the phrase runs across two, but may give some that do not hold it.
	MayHold(ctx context.Context, room int64, phrase string) ([]int64, error)
	// Tidy brings a room's index up to date now, as the store would by itself in a moment.
	Tidy(ctx context.Context, room int64) error
	// Rank gives the texts of a room's corpus whose words best match a query, best first. It sees every
	// earlier commit, unless the room has more messages than can be indexed in a few seconds.
	Rank(ctx context.Context, room int64, corpus Corpus, q search.Query) ([]search.Match, error)
}

// Embeddings holds a vector for each passage, and for each message that is History, by the model that
// made it. They go when their text is erased or deleted.
type Embeddings interface {
	// Unembedded gives the next few texts of a corpus that a model has not been given.
	Unembedded(room int64, corpus Corpus, model string, limit int) (Batch, error)
	// SaveEmbeddings stores a packed vector for each text of a batch that is still as it was, in place of
	// any other model's, and notes the batch as done. The room is locked.
	SaveEmbeddings(batch Batch, vectors [][]byte) error
	// Embedded reports whether a model has been given any of a corpus's texts.
	Embedded(room int64, corpus Corpus, model string) (bool, error)
	// Nearest gives the query's texts that are nearest to a packed vector, of those that a model has made
	// one for. It reads them all.
	Nearest(room int64, corpus Corpus, model string, vector []byte, q search.Query) ([]search.Match, error)
}

// Batch holds the next texts to embed. The work is done only when Reached is empty. Texts can be
// empty while work remains, because blank messages are skipped.
type Batch struct {
	Room   int64
	Corpus Corpus
	Model  string
	Texts  []search.Text
	// Reached holds the last number that the batch covers in each document, under the document's version.
	// For messages its one key is 0.
	Reached map[int64]int64
}

// Pictures reads the pictures among a message's files.
func Pictures(tx Tx, room *record.Room, entry *record.Entry) (pictures []record.File, err error) {
	for n, attachment := range entry.Attachments {
		if !attachment.IsPicture() {
			continue
		}
		picture, err := tx.File(room, entry.Seq, n)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, picture)
	}
	return pictures, nil
}
