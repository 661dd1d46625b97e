package store

import "crows.example/crows/internal/rules/record"

// Snapshot is a thread with what else its turns work from.
type Snapshot struct {
	record.Thread

	Crows        map[string]record.Crow
	About        []record.AboutPart
	Pins         []record.Entry
	HasDocuments bool
}

// Turns holds turns.
type Turns interface {
	// Thread gives the thread that began at seq root, or ErrNotFound. In a Write it locks what
	// RoomByID and Turns do.
	Thread(room, root int64) (record.Thread, error)
	// ThreadFor gives as much of its thread as a turn needs. That is all of it, unless the turn's item stands
	// Alone and another of its step is still owed: then the thread has a Rest.
	ThreadFor(record.Turn) (record.Thread, error)
	// RestCalls counts the calls, recorded or promised, of the turns that are such a Rest.
	RestCalls(record.Turn) (int, error)
	// Snapshot gives what ThreadFor, Crows, About and Pins do.
	Snapshot(record.Turn) (Snapshot, error)
	// Turn gives one turn, or ErrNotFound.
	Turn(record.TurnKey) (*record.Turn, error)
	// Turns gives a thread's turns by N. In a Write their epochs hold until the end.
	Turns(room, root int64) ([]record.Turn, error)
	// Unclosed gives the Held and Open turns of a room, or with room 0 of all, in key order.
	Unclosed(room int64) ([]record.Turn, error)
	// Parked gives those of all rooms that wait for an approval, in key order.
	Parked() ([]record.Turn, error)
	// Backlog counts the Held and Open turns. In a Write, concurrent callers cannot together add
	// turns past limit unnoticed.
	Backlog(limit int) (int, error)
	// BacklogOf counts those of them that are in one person's threads.
	BacklogOf(person string) (int, error)
	AddTurn(record.Turn) error
	// SaveTurn stores a turn's progress. Unless the stored turn is unclosed and has the same Epoch,
	// it fails with ErrStale, or a later step of the Write does.
	SaveTurn(record.Turn) error
	// Dispatch has some Host take this Open turn once the Write has committed.
	Dispatch(record.Turn) error
}
