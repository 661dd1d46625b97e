package pdftext

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sync/semaphore"
)

const maxMemoryPages = 256 << 20 >> 16 // 256 MiB, in WebAssembly's pages

// engine loads PDFium. Compiling it takes seconds, so the result is kept in the user's cache
// folder or, where that cannot be written, in memory.
type engine struct {
	runtime  func() wazero.RuntimeConfig
	inMemory wazero.CompilationCache

	// These are set while PDFium is loaded.
	pool      pdfium.Pool
	onDisk    wazero.CompilationCache
	interrupt context.CancelFunc // stops its instance; unload must follow
}

// instance gives a PDFium that has seen no other document.
func (e *engine) instance() (pdfium.Pdfium, error) {
	if e.pool == nil {
		if err := e.load(); err != nil {
			return nil, err
		}
	}
	return e.pool.GetInstanceWithContext(context.Background())
}

func (e *engine) unload() {
	if e.pool == nil {
		return
	}
	e.interrupt()
	_ = e.pool.Close()
	if e.onDisk != nil {
		_ = e.onDisk.Close(context.Background())
	}
	e.pool, e.onDisk = nil, nil
	go debug.FreeOSMemory() // an idle server would hold it for minutes
}

func (e *engine) load() error {
	if e.inMemory == nil {
		if e.loadThroughDisk() == nil {
			return nil
		}
		e.inMemory = wazero.NewCompilationCache()
	}
	return e.loadThrough(e.inMemory)
}

func (e *engine) loadThroughDisk() error {
	folder, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "crows", "pdfium"))
	if err != nil {
		return err
	}
	if err := e.loadThrough(cache); err != nil {
		_ = cache.Close(context.Background())
		return err
	}
	e.onDisk = cache
	return nil
}

func (e *engine) loadThrough(cache wazero.CompilationCache) error {
	ctx, interrupt := context.WithCancel(context.Background())
	pool, err := webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(experimental.WithMemoryAllocator(ctx, allocator), runtime.GOMAXPROCS(0)),
		MaxTotal: 1,
		MaxIdle:  1,
		FSConfig: wazero.NewFSConfig(), // the default mounts the whole disk
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: e.runtime().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(maxMemoryPages).
			WithCloseOnContextDone(true).
			WithCompilationCache(cache),
	})
	if err != nil {
		interrupt()
		return err
	}
	e.pool, e.interrupt = pool, interrupt
	return nil
}

// allocator gives PDFium memory that grows in one step once it is large. wazero's own grows by
// many copies, which together take several times the limit.
var allocator = experimental.MemoryAllocatorFunc(func(_, limit uint64) experimental.LinearMemory {
	return &memory{limit: limit}
})

type memory struct {
	bytes []byte
	limit uint64
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		room := m.limit
		if size <= m.limit/8 {
			room = m.limit / 8
		}
		m.bytes = append(make([]byte, 0, room), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *memory) Free() { m.bytes = nil }

// queues lets one document of each person compete for PDFium, while their others wait behind it.
type queues struct {
	mu       sync.Mutex
	byPerson map[string]*queue
}

type queue struct {
	front     *semaphore.Weighted
	documents int
}

// enter waits until a person's earlier documents are read. Unless it fails, leave must be called.
func (qs *queues) enter(ctx context.Context, person string) (leave func(), err error) {
	qs.mu.Lock()
	q := qs.byPerson[person]
	if q == nil {
		q = &queue{front: semaphore.NewWeighted(1)}
		qs.byPerson[person] = q
	}
	q.documents++
	qs.mu.Unlock()

	forget := func() {
		qs.mu.Lock()
		defer qs.mu.Unlock()
		if q.documents--; q.documents == 0 {
			delete(qs.byPerson, person)
		}
	}
	if err := q.front.Acquire(ctx, 1); err != nil {
		forget()
		return nil, err
	}
	return func() {
		q.front.Release(1)
		forget()
	}, nil
}

// contested reports whether more than one person has a document to read.
func (qs *queues) contested() bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return len(qs.byPerson) > 1
}
