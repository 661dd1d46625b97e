package store

import "crows.example/crows/internal/store/search"

// Embeddings holds a vector for each passage, and for each message that is History, by the model that
// made it. They go when their text is erased or deleted.
type Embeddings interface {
	// Unembedded gives the next few texts of a shelf that a model has not been given.
	Unembedded(room int64, shelf Shelf, model string, limit int) (Batch, error)
	// SaveEmbeddings stores a packed vector for each text of a batch that is still as it was, in place of
	// any other model's, and notes the batch as done. The room is locked.
	SaveEmbeddings(batch Batch, vectors [][]byte) error
	// Embedded reports whether a model has been given any of a shelf's texts.
	Embedded(room int64, shelf Shelf, model string) (bool, error)
	// Nearest gives the query's texts that are nearest to a packed vector, of those that a model has made
	// one for. It reads them all.
	Nearest(room int64, shelf Shelf, model string, vector []byte, q search.Query) ([]search.Match, error)
}

// Batch is texts to embed. With no Reached, nothing is left; it may have that and yet no Texts.
type Batch struct {
	Room  int64
	Shelf Shelf
	Model string
	Texts []search.Text
	// Reached is the last number that it covers: of each document by its version, or of the messages by 0.
	Reached map[int64]int64
}
