//go:build unix

package sqlite

import "syscall"

// mayHaveSize reports whether this process may write a file of a size.
func mayHaveSize(size int64) bool {
	var limit syscall.Rlimit
	return syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit) != nil || uint64(size) <= uint64(limit.Cur) //nolint:unconvert // Cur is signed on FreeBSD
}
