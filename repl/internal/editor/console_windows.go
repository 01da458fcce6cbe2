package editor

import (
	"io"
	"os"

	"github.com/chzyer/readline"
	"golang.org/x/sys/windows"
)

// readline's writer would swallow the text after a sequence that it does not know.
const marksPastes = false

// console returns readline's own streams, which turn the console's events into
// keys, and escape sequences into calls. A process has only one console.
func console(_, _ *os.File) (keys io.Reader, screen io.Writer) {
	return readline.Stdin, readline.Stdout
}

// ShowsColour reports whether a terminal obeys escape sequences, after asking it to.
func ShowsColour(terminal *os.File) bool {
	var mode uint32
	handle := windows.Handle(terminal.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func suspend() {}
