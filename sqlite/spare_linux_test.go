package sqlite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

func smallDisk(t *testing.T) (folder string) {
	folder = t.TempDir()
	if err := unix.Mount("tmpfs", folder, "tmpfs", 0, "size=8m"); err != nil {
		t.Skip("this user may not mount a small disk: ", err)
	}
	t.Cleanup(func() { _ = unix.Unmount(folder, unix.MNT_DETACH) })
	return folder
}

func smallFiles(t *testing.T) (folder string) {
	var before unix.Rlimit
	if err := errors.Join(unix.Getrlimit(unix.RLIMIT_FSIZE, &before), unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 6 << 20, Max: before.Max})); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Setrlimit(unix.RLIMIT_FSIZE, &before) })
	return t.TempDir()
}

func attach(f *storetest.Fixture, room *record.Room, size int) error {
	return f.Store.Write(f.Context(), func(tx store.Tx) error {
		room, err := tx.RoomByID(room.ID)
		if err != nil {
			return err
		}
		return tx.Append(room, storetest.Entry(room, room.LastSeq+1, "see"), []record.File{{Data: make([]byte, size)}})
	})
}

func TestWhatDoesNotFitLeavesRoomForTheRest(t *testing.T) {
	for name, disk := range map[string]func(*testing.T) string{"disk": smallDisk, "limit on files": smallFiles} {
		t.Run(name, func(t *testing.T) {
			f := storetest.Open(t, opener(t, filepath.Join(disk(t), "crows.db")))
			room := f.Room("n")
			f.Put(room, "old", "almond")
			large := storetest.NewDocument(room, "large")
			large.Data = []byte(strings.Repeat("walnut ", 2<<20))
			_, err := f.Store.PutDocument(t.Context(), large)
			f.Is(err, store.ErrFull)
			f.Equal(holds(f, "walnut"), 0)
			for _, size := range []int{5900 << 10, 10 << 20} { // the first fits the log, but not the file too
				f.Is(attach(f, room, size), store.ErrFull)
			}
			for range 100 {
				f.Say(room, slices.Repeat([]string{strings.Repeat("hazel ", 500)}, 5)...)
			}
			f.Delete(room, "old")
		})
	}
}

func TestDeletingWorksOnAFullDisk(t *testing.T) {
	for _, restart := range []bool{false, true} {
		folder := smallDisk(t)
		f := storetest.Open(t, opener(t, filepath.Join(folder, "crows.db")))
		room, gone := f.Room("n"), f.Room("gone")
		f.Must(attach(f, room, 2<<20))
		f.Put(room, "a", strings.Repeat("walnut ", 50_000))
		for err := error(nil); !errors.Is(err, store.ErrFull); {
			err = attach(f, gone, 100<<10)
		}
		for i, deletion := range []func(){
			func() { f.Erase(room, 1) },
			func() { f.Delete(room, "a") },
			func() { f.Write(func(tx store.Tx) error { return tx.DeleteRoom(gone.ID) }) },
		} {
			if restart {
				f.Must(f.Store.Close())
			}
			f.Is(os.WriteFile(filepath.Join(folder, fmt.Sprint("another program's ", i)), make([]byte, 8<<20), 0o600), unix.ENOSPC)
			if restart {
				f = f.Another()
				f.Start()
			}
			deletion()
		}
		f.Equal([]int{holds(f, "walnut"), count(f, "files")}, []int{0, 0})
		for range 100 {
			f.Say(room, strings.Repeat("hazel ", 2000))
		}
		checkIntegrity(f)
	}
}

func TestSpaceComesBackWhereAVacuumDoesNotFit(t *testing.T) {
	folder := smallDisk(t)
	synctest.Test(t, func(t *testing.T) {
		f := storetest.Open(t, opener(t, filepath.Join(folder, "crows.db")))
		room := f.Room("n")
		f.Must(attach(f, room, 2<<20))
		for err := error(nil); !errors.Is(err, store.ErrFull); {
			err = attach(f, room, 100<<10)
		}
		before := fileSize(f)
		f.Erase(room, 1)
		f.Start()
		time.Sleep(time.Minute)
		f.Equal([]any{before-fileSize(f) >= 2<<20, count(f, "scrub WHERE erasures > 0")}, []any{true, 1})
		checkIntegrity(f)
	})
}
