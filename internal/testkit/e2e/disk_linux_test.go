package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/testkit/modeltest"
)

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	model, gate := modeltest.New(t), make(chan struct{})
	model.Script("m", modeltest.Reply{Text: strings.Repeat("caw ", 3000), Gate: gate})
	in := newInstall(t, model.URL)
	small := unix.Mount("tmpfs", in.home, "tmpfs", 0, "size=8m,mode=0700") == nil
	if small {
		t.Cleanup(func() { must(t, unix.Unmount(in.home, unix.MNT_DETACH)) })
	}
	server, c := in.serve()
	owed, err := c.Post(t.Context(), "general", crows.Post{Body: "@Hugin go"})
	must(t, err)
	model.Await(1)

	var makeRoom func()
	if t.Logf("on a tmpfs: %t", small); small {
		makeRoom = fillDisk(t, in.home)
	} else {
		makeRoom = limitFiles(t, server.Process.Pid)
	}
	stored := postUntilRefused(t, c)
	close(gate) // the answer has nowhere to go either
	if said := in.start("ask", "@Munin "+strings.Repeat("more ", 20_000)).exits(1).stderr.String(); !strings.Contains(said, "disk is full") {
		t.Errorf("ask said: %s", said)
	}
	in.start("log", "--limit", "1").exits(0)

	makeRoom()
	thread, err := c.Wait(t.Context(), "general", owed.Message.ID)
	must(t, err)
	if len(thread.Replies) != 1 || thread.Replies[0].Kind != crows.Deliver {
		t.Errorf("the turn that was open ended in %+v", thread.Replies)
	}
	in.start("ask", "@Munin and now?").exits(0)
	if got, want := len(wholeLog(t.Context(), t, c)), stored+4; got != want {
		t.Errorf("the log has %d messages, want %d", got, want)
	}
}

func fillDisk(t *testing.T, folder string) (makeRoom func()) {
	ballast := filepath.Join(folder, "ballast")
	if os.WriteFile(ballast, make([]byte, 8<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	return func() { must(t, os.Remove(ballast)) }
}

// limitFiles stands in for a full disk where this user may mount none.
func limitFiles(t *testing.T, pid int) (makeRoom func()) {
	var before unix.Rlimit
	must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
	must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 512 << 10, Max: before.Max}, nil))
	return func() { must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil)) }
}

// postUntilRefused gives the number of posts that were acknowledged.
func postUntilRefused(t *testing.T, c *client.Client) int {
	for stored := range 1000 {
		err := c.Do(t.Context(), "POST", "/nests/general/messages", crows.Post{Body: strings.Repeat("filler ", 1000), Kind: crows.Say}, nil)
		if crows.CodeOf(err) == crows.CodeDiskFull {
			return stored
		}
		must(t, err)
	}
	t.Fatal("no post was refused")
	return 0
}
