//go:build unix

package system

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// CPUTime returns the processor time that the process has used.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// readable waits a moment for input, and reports false only if a read would
// still block.
func readable(file *os.File) bool {
	ready := true
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { // The read reports a closed file.
			n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(moment.Milliseconds()))
			ready = n > 0
		})
	}
	return ready
}
