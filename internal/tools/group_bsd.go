//go:build unix && !linux

package tools

import "syscall"

// groupAttributes gives a child a process group of its own. If Crows is killed, the child learns
// of it by the end of its input.
func groupAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
