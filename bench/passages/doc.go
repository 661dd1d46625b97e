// Package passages measures the search of documents beside bleve's. It is a module of its own, so that
// Crows does not depend on bleve.
package passages
