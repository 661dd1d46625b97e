package pdftext

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const maxMemoryPages = 512 << 20 >> 16 // 512 MiB, in WebAssembly's pages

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
	return instance, func() { unload(); _ = cache.Close(ctx) }, nil
}

func (e *engine) loadThrough(ctx context.Context, cache wazero.CompilationCache) (pdfium.Pdfium, func(), error) {
	pool, err := webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)),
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
