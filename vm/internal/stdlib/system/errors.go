// Package system is the operating system as the io and os libraries present
// it: C's error results, the shell, and waits that notice cancellation.
package system

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/wicklua/wick/vm/machine"
)

// Explain words err as C's strerror does, after the name of its file, if given.
func Explain(name string, err error) string {
	text := err.Error()
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		text = errno.Error()
		text = strings.ToUpper(text[:1]) + text[1:]
	} else if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		text = pathError.Err.Error()
	}
	if name == "" {
		return text
	}
	return name + ": " + text
}

// Results pushes true if err is nil, and otherwise nil, a message and the
// error's number. A failure that cancellation caused is raised instead.
func Results(L *machine.Thread, name string, err error) int {
	if err == nil {
		return L.Return(machine.True)
	}
	L.Check(L.Runtime().Interrupted())
	errno, _ := errors.AsType[syscall.Errno](err)
	return L.Return(machine.Nil, machine.String(Explain(name, err)), machine.Number(float64(errno)))
}
