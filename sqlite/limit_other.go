//go:build !unix

package sqlite

func mayHaveSize(int64) bool { return true }
