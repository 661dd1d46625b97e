package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/words"
)

// Journal holds what has been asked so far: a line for the setup, then one for each outcome. It is
// not safe for concurrent use.
type Journal struct {
	path     string
	head     journalHead
	whole    int64 // the length of the file's whole lines
	file     *os.File
	outcomes map[step]outcome
}

type journalHead struct {
	Version int   `json:"crows_eval"`
	Setup   Setup `json:"setup"`
}

// OpenJournal reads what an earlier run of the same setup left at path, unless restart is set. It
// changes nothing on disk until a run begins.
func OpenJournal(path string, setup Setup, restart bool) (*Journal, error) {
	j := &Journal{path: path, head: journalHead{1, setup}, outcomes: map[step]outcome{}}
	data, err := os.ReadFile(path)
	if restart || errors.Is(err, fs.ErrNotExist) {
		return j, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the journal (%w); choose another --out", err)
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1] // a crash may have torn the last line
	j.whole = int64(len(data))
	first, rest, found := bytes.Cut(data, []byte("\n"))
	if !found {
		return j, nil
	}
	var head journalHead
	if json.Unmarshal(first, &head) != nil || head.Version != j.head.Version {
		return nil, fmt.Errorf("%s is not a journal that this version reads; choose another --out, or replace it with --restart", path)
	}
	for line := range bytes.Lines(rest) {
		var o outcome
		// A damaged line costs only its own step, which is asked again.
		if json.Unmarshal(line, &o) == nil && (len(o.Votes) > 0 || o.Stall != "") {
			j.outcomes[o.step] = o
		}
	}
	if change := changed(head.Setup, setup); change != "" {
		if slices.ContainsFunc(slices.Collect(maps.Keys(j.outcomes)), j.answers) {
			return nil, fmt.Errorf("%s holds answers from before %s; choose another --out to keep them, or drop them with --restart", path, change)
		}
		return OpenJournal(path, setup, true) // only stalls, which the change may have mended
	}
	return j, nil
}

// changed names the first difference between two setups.
func changed(old, now Setup) string {
	switch {
	case (old.Quill == nil) != (now.Quill == nil):
		return "--routing was added or removed"
	case !slices.Equal(old.names(), now.names()):
		return fmt.Sprintf("the crows changed (they were %s)", strings.Join(old.names(), ", "))
	case !slices.Equal(old.models(), now.models()):
		return fmt.Sprintf("the model changed (it was %s)", strings.Join(old.models(), ", "))
	case old.Nest != now.Nest || old.Brief != now.Brief:
		return "the nest or its brief changed"
	case words.JSON(old.Quill) != words.JSON(now.Quill):
		return "Quill was edited"
	}
	for i, crow := range now.Crows {
		if words.JSON(old.Crows[i]) != words.JSON(crow) {
			return crow.Name + " was edited"
		}
	}
	return ""
}

// begin opens the file for adding to, and drops its torn end.
func (j *Journal) begin() (err error) {
	if j.file, err = os.OpenFile(j.path, os.O_CREATE|os.O_WRONLY, 0o600); err != nil {
		return fmt.Errorf("cannot write the journal (%w); choose another --out", err)
	}
	if err = j.file.Truncate(j.whole); err == nil && j.whole == 0 {
		err = j.write(j.head)
	}
	if err != nil {
		j.file.Close()
	}
	return err
}

func (j *Journal) add(o outcome) error {
	j.outcomes[o.step] = o
	return j.write(o)
}

func (j *Journal) write(line any) error {
	data, err := json.Marshal(line)
	if err == nil {
		_, err = j.file.WriteAt(append(data, '\n'), j.whole)
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal (%w); make room, then run the same command to go on", err)
	}
	j.whole += int64(len(data)) + 1
	return nil
}

// answers reports whether a step needs no more calls.
func (j *Journal) answers(s step) bool { return len(j.outcomes[s].Votes) > 0 }
