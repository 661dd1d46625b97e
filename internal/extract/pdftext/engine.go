package pdftext

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const maxMemoryPages = 256 << 20 >> 16 // 256 MiB, in WebAssembly's pages

// engine loads PDFium. Compiling it takes seconds, so the result is kept in the user's cache
// folder or, where that cannot be written, in memory.
type engine struct {
	runtime  func() wazero.RuntimeConfig
	inMemory wazero.CompilationCache
}

// load gives an instance that stops when ctx ends.
func (e *engine) load(ctx context.Context) (instance pdfium.Pdfium, unload func(), err error) {
	if e.inMemory == nil {
		if instance, unload, err = e.loadThroughDisk(ctx); err == nil || ctx.Err() != nil {
			return instance, unload, err
		}
		e.inMemory = wazero.NewCompilationCache()
	}
	return e.loadThrough(ctx, e.inMemory)
}

func (e *engine) loadThroughDisk(ctx context.Context) (pdfium.Pdfium, func(), error) {
	folder, err := os.UserCacheDir()
	if err != nil {
		return nil, nil, err
	}
	cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "crows", "pdfium"))
	if err != nil {
		return nil, nil, err
	}
	instance, unload, err := e.loadThrough(ctx, cache)
	if err != nil {
		_ = cache.Close(ctx)
		return nil, nil, err
	}
	return instance, func() {
		unload()
		_ = cache.Close(ctx)
		go debug.FreeOSMemory() // an idle server would hold it for minutes
	}, nil
}

func (e *engine) loadThrough(ctx context.Context, cache wazero.CompilationCache) (pdfium.Pdfium, func(), error) {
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
		return nil, nil, err
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		_ = pool.Close()
		return nil, nil, err
	}
	return instance, func() { _ = pool.Close() }, nil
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
