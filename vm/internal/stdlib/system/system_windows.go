package system

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

// shell passes the line as it is, because cmd.exe does not undo Go's quoting.
func shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + line + `"`}
	return cmd
}

// CPUTime returns the processor time that the process has used.
func CPUTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // A pseudo-handle, which is always valid.
	_ = syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	duration := func(t syscall.Filetime) time.Duration {
		return (time.Duration(t.HighDateTime)<<32 + time.Duration(t.LowDateTime)) * 100
	}
	return duration(kernel) + duration(user)
}

func readable(*os.File) bool { return true }
