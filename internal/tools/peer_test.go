package tools

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// TestMain lets the test binary stand in for a tool server, with the manner that PEER names.
func TestMain(m *testing.M) {
	if manner := os.Getenv("PEER"); manner != "" {
		peer(manner)
		return
	}
	goleak.VerifyTestMain(m)
}

func forever() { time.Sleep(time.Hour) }

// peer speaks the protocol by hand, one request at a time, as small servers do.
func peer(manner string) {
	switch manner {
	case "unwell":
		fmt.Fprintln(os.Stderr, "cannot sign in with", os.Getenv("PEER_KEY"))
		os.Exit(3)
	case "mute":
		forever()
	}
	fmt.Println("Listening on stdio!")
	fmt.Println(`{"level": "info"}`)
	later := []string{"echo", "pid", "env", "fail", "refuse", "die", "hang", "flood", "grow", "fork", "deafen"}

	requests := bufio.NewScanner(os.Stdin)
	requests.Buffer(nil, 1<<24)
	for requests.Scan() {
		var request struct {
			ID     any
			Method string
			Params struct {
				Cursor, Name string
				Arguments    struct {
					Text  string
					Bytes int
				}
			}
		}
		if json.Unmarshal(requests.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		fmt.Printf(`{"level": "debug", "got": %s}`+"\n", requests.Bytes())
		fmt.Printf("got %s\n", requests.Bytes())
		fmt.Println(`{"jsonrpc": "2.0", "msg": "a log's line"}`)
		fmt.Print("working... ")
		send := func(key string, value object) {
			_ = json.NewEncoder(os.Stdout).Encode(object{"jsonrpc": "2.0", "id": request.ID, key: value})
		}
		say := func(text any) {
			send("result", object{"content": []object{{"type": "text", "text": fmt.Sprint(text)}}})
		}
		list := func(next string, names ...string) {
			var tools []object
			for _, name := range names {
				tools = append(tools, object{"name": name, "inputSchema": object{"type": "object"}})
			}
			send("result", object{"tools": tools, "nextCursor": next})
		}

		switch params := request.Params; request.Method {
		case "initialize":
			send("result", object{"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "peer", "version": "1"}})
		case "tools/list":
			switch {
			case manner == "vast":
				var names []string
				for i := range 200 {
					names = append(names, fmt.Sprintf("t%03d", i))
				}
				list("", names...)
			case params.Cursor == "" || manner == "endless":
				list("more", "first")
			default:
				list("", later...)
			}
		case "tools/call":
			log, _ := os.OpenFile(os.Getenv("PEER_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			fmt.Fprintln(log, params.Name)
			log.Close()
			switch params.Name {
			case "echo":
				say(params.Arguments.Text)
			case "pid":
				say(os.Getpid())
			case "env":
				say(os.Environ())
			case "fail":
				send("result", object{"isError": true, "content": []object{{"type": "text", "text": "no such note"}}})
			case "refuse":
				send("error", object{"code": -32602, "message": "text is required"})
			case "die":
				fmt.Fprintln(os.Stderr, "out of walnuts")
				os.Exit(7)
			case "hang":
				forever()
			case "deafen":
				say("no longer reading")
				forever()
			case "flood":
				if params.Arguments.Text == "values" {
					send("result", object{"structuredContent": object{"all": make([]struct{}, maxMessageValues)}})
					break
				}
				say(strings.Repeat("x", params.Arguments.Bytes))
			case "grow":
				later = append(later, "grown")
				fmt.Println("\n" + `{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}`)
				say("grew")
			case "fork": // a grandchild that holds a pipe open, under a parent that will not go
				signal.Ignore(syscall.SIGTERM)
				grandchild := exec.Command(os.Args[0])
				grandchild.Env = []string{"PEER=mute"}
				grandchild.Stdout, _ = os.OpenFile(params.Arguments.Text, os.O_WRONLY, 0)
				say(grandchild.Start())
				forever()
			}
		default: // as some older servers do with a request that they do not know
			os.Exit(9)
		}
	}
}
