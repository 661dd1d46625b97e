package tools

import "syscall"

// groupAttributes gives a child a process group of its own, and ends it even if Crows is killed.
func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
