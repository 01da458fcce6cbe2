//go:build unix

package editor

import (
	"io"
	"os"
	"syscall"
	"time"
)

const marksPastes = true

func console(in, out *os.File) (keys io.Reader, screen io.Writer) { return in, out }

// ShowsColour reports whether a terminal obeys escape sequences.
func ShowsColour(*os.File) bool { return true }

// suspend stops the job, as the terminal would, and returns when it goes on.
// readline's own way stops the parent too, and hangs where nothing is stopped.
func suspend() {
	_ = syscall.Kill(0, syscall.SIGTSTP)
	time.Sleep(50 * time.Millisecond) // The signal may go to another thread.
}
