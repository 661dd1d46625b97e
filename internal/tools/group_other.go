//go:build !unix

package tools

import (
	"os"
	"syscall"
)

// Without process groups only the child itself is ended. Its children see the end of their input.

func groupAttributes() *syscall.SysProcAttr { return nil }

func terminateGroup(leader *os.Process) { _ = leader.Kill() }

func killGroup(leader *os.Process) { _ = leader.Kill() }
