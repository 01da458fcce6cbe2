package system

import (
	"errors"
	"io"
	"os"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

// Failure returns an error that reads "cannot ACTION PATH: Cause".
func Failure(action, path string, cause error) error { return &fileError{action, path, cause} }

// fileError words a failure with a file as Lua does.
type fileError struct {
	action, path string
	cause        error
}

func (e *fileError) Error() string { return "cannot " + e.action + " " + Explain(e.path, e.cause) }
func (e *fileError) Unwrap() error { return e.cause }

// ReadSource returns the contents of a script's file.
func ReadSource(L *machine.Thread, path string) (string, error) {
	runtime := L.Runtime()
	if err := runtime.Permit(machine.Files); err != nil {
		return "", &fileError{"open", path, err}
	}
	file, err := Open(runtime, path, os.O_RDONLY)
	if err != nil {
		return "", &fileError{"open", path, err}
	}
	defer file.Close()
	source, device, piece := args.Builder{L: L}, Device{File: file, Stop: runtime.Interrupted}, make([]byte, 16<<10)
	for {
		n, err := device.Read(piece)
		source.AddBytes(piece[:n])
		if errors.Is(err, io.EOF) {
			return source.String(), nil
		} else if err != nil {
			return "", &fileError{"read", path, err}
		}
	}
}
