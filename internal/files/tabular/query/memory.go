package query

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// So many queries run at once in a process. Each has a bound on its memory, and so have all together,
// except for the little that any query needs.
const atOnce, leastBytes, maxBytes, maxBytesOfAll = 4, 8 << 20, 160 << 20, 256 << 20

var (
	places  = make(chan int, atOnce) // the free ones of running
	running [atOnce]atomic.Pointer[session]
	taken   atomic.Int64 // bytes, by all of them

	allocator sqlite3.Tsqlite3_mem_methods // SQLite's own
	isCounted bool
)

// SQLite has one allocator for a process, which can be chosen only before its first use. This one is
// SQLite's own, except that it counts and refuses for the connections of this package.
func init() {
	for place := range atOnce {
		places <- place
	}
	s := &session{tls: libc.NewTLS()}
	defer s.close()
	methods, arguments := s.cBytes(unsafe.Sizeof(allocator)), s.cBytes(16)
	if sqlite3.Xsqlite3_config(s.tls, sqlite3.SQLITE_CONFIG_GETMALLOC, libc.VaList(arguments, methods)) != sqlite3.SQLITE_OK {
		return
	}
	m := at[sqlite3.Tsqlite3_mem_methods](methods)
	allocator = *m
	m.FxMalloc, m.FxRealloc, m.FxFree = callback(allocate), callback(reallocate), callback(free)
	isCounted = sqlite3.Xsqlite3_config(s.tls, sqlite3.SQLITE_CONFIG_MALLOC, libc.VaList(arguments, methods)) == sqlite3.SQLITE_OK
}

// sessionOf gives the query on whose behalf SQLite calls, or nil.
func sessionOf(tls *libc.TLS) *session {
	for i := range running {
		if s := running[i].Load(); s != nil && s.tls == tls {
			return s
		}
	}
	return nil
}

// take counts bytes against the query's share, or gives them back, and reports whether they fit.
// None do once its time is up, which ends a query between two slow functions, where progress is not called.
func (s *session) take(bytes int64) bool {
	all := taken.Add(bytes)
	if used := s.used + bytes; bytes > 0 && (s.ctx.Err() != nil || used > maxBytes || used > leastBytes && all > maxBytesOfAll) {
		taken.Add(-bytes)
		return false
	}
	s.used += bytes
	return true
}

// weight gives what a block really takes: small ones come in powers of two.
func weight(size int32) int64 {
	const header, small = 8, 32 << 10
	if size > small {
		return int64(size)
	}
	return 1 << bits.Len32(uint32(size+header-1))
}

func weightAt(tls *libc.TLS, p uintptr) int64 {
	return weight(function[func(*libc.TLS, uintptr) int32](&allocator.FxSize)(tls, p))
}

func allocate(tls *libc.TLS, size int32) uintptr {
	if s := sessionOf(tls); s != nil && !s.take(weight(size)) {
		return 0
	}
	return function[func(*libc.TLS, int32) uintptr](&allocator.FxMalloc)(tls, size)
}

func reallocate(tls *libc.TLS, p uintptr, size int32) uintptr {
	if s := sessionOf(tls); s != nil && !s.take(weight(size)-weightAt(tls, p)) {
		return 0
	}
	return function[func(*libc.TLS, uintptr, int32) uintptr](&allocator.FxRealloc)(tls, p, size)
}

func free(tls *libc.TLS, p uintptr) {
	if s := sessionOf(tls); s != nil {
		s.take(-weightAt(tls, p))
	}
	function[func(*libc.TLS, uintptr)](&allocator.FxFree)(tls, p)
}

// This SQLite is C that was translated to Go. It holds pointers and functions as numbers, and these
// three convert them.

// at gives the value at an address in C memory.
func at[T any](p uintptr) *T { return *(**T)(unsafe.Pointer(&p)) }

// callback takes a declared function, since a closure may be moved or collected.
func callback[F any](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }

func function[F any](p *uintptr) F { return *(*F)(unsafe.Pointer(p)) }

// array gives the values that start at an address in C memory.
func array[T any](p uintptr, n int32) []T { return unsafe.Slice(at[T](p), n) }
