package torch

import (
	"syscall"
	"time"
)

// processTimes returns the CPU time that the process has used.
func processTimes() (user, sys time.Duration) {
	var created, exited, inKernel, inUser syscall.Filetime
	process, err := syscall.GetCurrentProcess()
	if err != nil || syscall.GetProcessTimes(process, &created, &exited, &inKernel, &inUser) != nil {
		return 0, 0
	}
	duration := func(ticks syscall.Filetime) time.Duration {
		return (time.Duration(ticks.HighDateTime)<<32 | time.Duration(ticks.LowDateTime)) * 100
	}
	return duration(inUser), duration(inKernel)
}
