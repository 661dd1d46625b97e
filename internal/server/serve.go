package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/config"
)

// grace is how long calls in flight get to end when the server is told to stop.
const grace = 10 * time.Second

// Serve runs a site on cfg.Addr until ctx ends, and then stops in good order and gives nil. Once
// requests can be made it calls ready with the server's own URL and the owner's token.
func Serve(ctx context.Context, cfg *config.Config, o Options, ready func(url, token string)) error {
	if running, ok := readAddress(cfg.Home); ok && cfg.DatabaseURL == "" {
		return fmt.Errorf("a server is running on %s already, at %s; use that one, stop it, or give this one another CROWS_HOME", cfg.Home, URL(running.Addr))
	}
	// The port comes first, so that a server that cannot have it changes nothing.
	listener, err := listen(ctx, cfg.Addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	if o.Token, err = cfg.OwnerToken(); err != nil {
		return err
	}
	o.listening = reachable(listener.Addr().String())
	site, err := Open(ctx, cfg, o)
	if crows.CodeOf(err) == crows.CodeBusy {
		return fmt.Errorf("another crows process is running the turns of %s; let it end, or give this server another CROWS_HOME", cfg.Home)
	} else if err != nil {
		return err
	}
	defer site.release()
	var background sync.WaitGroup
	defer background.Wait()
	following, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { site.follower.Run(following) })

	listing, err := announce(ctx, cfg, o.listening)
	if err != nil {
		o.Log.Warn("commands will need CROWS_URL to find this server", "error", err)
	}
	server := &http.Server{
		Handler:           listing.admit(o.Token, site.Handler),
		ReadHeaderTimeout: 10 * time.Second,
		MaxHeaderBytes:    64 << 10, // they are read before anyone is known
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	paceCollector()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	ready(URL(o.listening), o.Token)

	select {
	case err = <-failed:
	case <-ctx.Done():
		err = nil
		o.Log.Info("stopping", "grace", grace)
	}
	// Requests are served while the flock drains, so whoever waits for an answer still gets it.
	site.drain(grace)
	listing.withdraw()
	leaving, cancel := context.WithTimeout(context.Background(), lastWords)
	defer cancel()
	if server.Shutdown(leaving) != nil {
		server.Close()
	}
	return err
}

func listen(ctx context.Context, addr string) (net.Listener, error) {
	const windowsAddrInUse = syscall.Errno(10048)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		switch {
		case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, windowsAddrInUse):
			return nil, fmt.Errorf("the address %s is already in use; stop the program that has that port, or choose another with --addr or CROWS_ADDR", addr)
		case errors.Is(err, os.ErrPermission):
			return nil, fmt.Errorf("this user may not listen on %s; choose a port above 1023 with --addr or CROWS_ADDR", addr)
		default:
			return nil, fmt.Errorf("cannot listen on %s (%w); set --addr or CROWS_ADDR to an address of this machine, such as %s", addr, cause.Err, config.DefaultAddr)
		}
	}
	return listener, err
}

// URL gives the URL at which this machine reaches a server that listens on addr.
func URL(addr string) string { return "http://" + reachable(addr) }

// reachable turns an address that stands for every interface into one that can be dialled.
func reachable(addr string) string {
	if host, port, err := net.SplitHostPort(addr); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return addr
}

// Go collects once the heap has doubled. For the few megabytes of a quiet server that is many times
// a second, and under a thousand open calls it doubles a lot. So the heap may grow by leastPercent,
// and always by leastHeadroom. Without this, a relay takes about a fifth more processor time.
const (
	leastPercent  = 50
	leastHeadroom = 16 << 20
)

// paceCollector sets that pace for the rest of the process, unless the user has set their own.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		repace(struct{}{})
	}
})

// repace runs again after each collection.
func repace(struct{}) {
	alive := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(alive)
	debug.SetGCPercent(growthPercent(alive[0].Value.Uint64() + alive[1].Value.Uint64() + alive[2].Value.Uint64()))
	runtime.AddCleanup(new(*int), repace, struct{}{})
}

func growthPercent(alive uint64) int {
	const smallestHeap = 4 << 20 // Go takes no heap for less
	return int(max(leastPercent, 100*leastHeadroom/max(alive, smallestHeap)))
}
