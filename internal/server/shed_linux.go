package server

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// shedStartup gives the executable's pages back to the system; those that the server goes on using
// are read in again. Package initialisers touch pages all over the file, most of it SDK code that
// never runs, and Linux would keep about 40 MB of it resident for good. Failing here does no harm.
func shedStartup() {
	executable, err := os.Executable()
	if err != nil {
		return
	}
	maps, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		var mode string
		_, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &mode)
		if err == nil && !strings.Contains(mode, "w") && strings.HasSuffix(line, executable+"\n") {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_PAGEOUT)
		}
	}
}
