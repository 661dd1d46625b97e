package screen

import (
	"sync"
	"time"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"golang.org/x/time/rate"
)

// Rendering takes far more than linear time and memory, and anyone may write a message. What is past
// one of these limits is shown as it was written.
const (
	longestRendered = 64 << 10
	mostLines       = 2000
	mostNodes       = 5000
	deepestRendered = 14 // levels of the syntax tree; a list inside a list adds two
	narrowestColumn = 8
)

// fits is false of what glamour would hang on, swell on or cut: deep nesting, very many parts, and a
// table wider than the screen.
func fits(document ast.Node, width int) bool {
	var depth, nodes int
	ok := true
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			depth--
			return ast.WalkContinue, nil
		}
		if header, is := node.(*tables.TableHeader); is {
			ok = header.ChildCount()*narrowestColumn <= width
		}
		ok = ok && depth <= deepestRendered && nodes <= mostNodes
		if !ok {
			return ast.WalkStop, nil
		}
		depth++
		nodes++
		return ast.WalkContinue, nil
	})
	return ok
}

// Rendering may take renderBurst at a stretch, and a tenth of the time in the long run.
const (
	renderBurst = 2 * time.Second
	renderShare = 0.1
)

// budget bounds the time that no limit on one text can: a highlighter that is slow on some input, or
// a hundred messages that are each just within the limits.
type budget struct {
	running sync.Mutex
	millis  *rate.Limiter
}

// spend gives what work gives, or else plain: if time is short, or work panics. Work that is given
// up on cannot be stopped, so no other starts until it has ended.
func (b *budget) spend(plain string, work func() string) string {
	if !b.running.TryLock() {
		return plain
	}
	if b.millis == nil {
		b.millis = rate.NewLimiter(1000*renderShare, int(renderBurst.Milliseconds()))
	}
	left := time.Duration(b.millis.Tokens()) * time.Millisecond
	if left < renderBurst/10 {
		b.running.Unlock()
		return plain
	}
	done := make(chan string, 1)
	go func() {
		text, start := plain, time.Now()
		defer func() {
			_ = recover()
			b.millis.ReserveN(time.Now(), int(min(time.Since(start), renderBurst).Milliseconds()))
			b.running.Unlock()
			done <- text
		}()
		text = work()
	}()
	select {
	case text := <-done:
		return text
	case <-time.After(left):
		return plain
	}
}
