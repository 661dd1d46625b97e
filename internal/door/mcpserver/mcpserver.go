// Package mcpserver offers a flock as tools to MCP clients, on stdio and over streamable HTTP.
package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/rules/jsonsize"
	"crows.example/crows/internal/rules/record"
)

// Flock is what the tools need of a flock, in this process or behind a client.
type Flock interface {
	Nests(ctx context.Context) ([]crows.Nest, error)
	Members(ctx context.Context, nest string) ([]catalog.Member, error)
	Workflows(ctx context.Context) ([]record.Workflow, error)
	Search(ctx context.Context, query, nest string, limit int) ([]crows.Message, error)
	Passages(ctx context.Context, nest, query string, limit int) ([]crows.Passage, error)
	Post(ctx context.Context, nest string, post crows.Post) (crows.Thread, error)
	Thread(ctx context.Context, nest, id string) (crows.Thread, error)
	Wait(ctx context.Context, nest, id string) (crows.Thread, error)
	Cancel(ctx context.Context, nest, id string) (crows.Thread, error)
	Decide(ctx context.Context, id string, d crows.Decision) error
	// Follow gives a nest's events after a seq to watch, until ctx ends or either fails.
	Follow(ctx context.Context, nest string, after int64, watch func(crows.Event) error) error
}

// Visit is one tool call's use of a flock.
type Visit struct {
	Flock

	// Unattended says that no owner can see an approval, so each is denied.
	Unattended bool
	// Leave is called when the tool call has ended.
	Leave func()
}

// Reach starts a visit. asks says that crows must answer during it.
type Reach func(ctx context.Context, asks bool) (Visit, error)

const instructions = `Crows is a team of AI personas, kept in rooms called nests. Use conspire for a second opinion: ` +
	`several crows answer independently. Use ask for one answer, and run_workflow for a job of several steps. ` +
	`The crows cannot see your files or conversation, so put all that they need in the text. ` +
	`Work that takes a while gives an id in place of its result; call get_result with it until the result comes.`

// What a client is told of a tool's effects.
var (
	onlyReads = &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	onlyAdds  = &mcp.ToolAnnotations{DestructiveHint: new(false)}
)

// Serve speaks to one client until its input or ctx ends. Either cancels the threads of the calls in flight.
func Serve(ctx context.Context, version string, in io.Reader, out io.Writer, reach Reach) error {
	alive, quit := context.WithCancel(ctx)
	tools := &toolset{reach: reach, alive: alive, client: func(context.Context) context.Context { return ctx }}
	defer tools.background.Wait()
	defer quit()
	err := newServer(version, tools).Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(jsonsize.Reader(in, inflight.MaxValues)), Writer: leftOpen{out}})
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }

func newServer(version string, tools *toolset) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "crows", Title: "Crows", Version: version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	addTool(server, tools, askTool, ask)
	addTool(server, tools, conspireTool, conspire)
	addTool(server, tools, runWorkflowTool, runWorkflow)
	addTool(server, tools, getResultTool, getResult)
	addTool(server, tools, listCrowsTool, listCrows)
	addTool(server, tools, searchTool, search)
	addTool(server, tools, searchDocumentsTool, searchDocuments)
	return server
}

// toolset is what a server's tool calls share.
type toolset struct {
	reach Reach
	// client gives, for a call, a context that ends when its client no longer wants the result.
	client func(context.Context) context.Context
	// Unattended threads that outlast their calls are followed in the background, until alive ends.
	alive      context.Context
	background sync.WaitGroup
}

// call is one tool call.
type call struct {
	Visit
	*toolset
	*progress
}

func addTool[In any](server *mcp.Server, tools *toolset, tool mcp.Tool, run func(context.Context, call, In) (string, error)) {
	asks := !tool.Annotations.ReadOnlyHint || tool.Name == getResultTool.Name
	mcp.AddTool(server, &tool, func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		ctx, abandon := context.WithCancel(ctx)
		defer abandon()
		defer context.AfterFunc(tools.client(ctx), abandon)()
		progress := startProgress(ctx, request)
		defer progress.stop()
		ctx, cancel := context.WithTimeoutCause(ctx, patience, errOutOfTime)
		defer cancel()
		visit, err := tools.reach(ctx, asks)
		if err != nil && outOfTime(ctx) {
			err = errOutOfTime
		}
		if err != nil {
			return nil, nil, err
		}
		defer visit.Leave()
		text, err := run(ctx, call{visit, tools, progress}, in)
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	})
}

// heartbeat keeps clients and proxies from giving up on a slow model.
const heartbeat = 10 * time.Second

// progress tells a client what is going on, if it asked to be told.
type progress struct {
	news chan string
	done chan struct{}
	last atomic.Value // the newest message
}

func startProgress(ctx context.Context, request *mcp.CallToolRequest) *progress {
	p := &progress{news: make(chan string, 64), done: make(chan struct{})}
	token := request.Params.GetProgressToken()
	if token == nil {
		close(p.done)
		return p
	}
	go func() {
		defer close(p.done)
		latest, more := "Waiting for the crows", true
		for count := 1.0; ; count++ {
			select {
			case latest, more = <-p.news:
			case <-time.After(heartbeat):
			}
			if !more {
				return
			}
			// A client that is gone ends the call by other means.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: latest})
		}
	}()
	return p
}

// report drops its message rather than wait for a slow client.
func (p *progress) report(message string) {
	p.last.Store(message)
	select {
	case p.news <- message:
	default:
	}
}

func (p *progress) lastNews() string {
	last, _ := p.last.Load().(string)
	return cmp.Or(last, "they are waiting for their turn")
}

// stop waits for the last notification, since none may follow the result.
func (p *progress) stop() {
	close(p.news)
	<-p.done
}
