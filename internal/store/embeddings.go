package store

import "crows.example/crows/internal/store/search"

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

// Batch is the next texts to embed. The work is done when Reached is empty. Texts alone may be empty,
// since blank messages are passed over.
type Batch struct {
	Room   int64
	Corpus Corpus
	Model  string
	Texts  []search.Text
	// Reached holds the last number that the batch covers in each document, under the document's version.
	// For messages its one key is 0.
	Reached map[int64]int64
}
