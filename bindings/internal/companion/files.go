package companion

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

// Reason returns C's words and number for an error of the operating system.
func Reason(err error) (string, float64) {
	var errno syscall.Errno
	if !errors.As(err, &errno) {
		return err.Error(), 0
	}
	words := errno.Error()
	return strings.ToUpper(words[:1]) + words[1:], float64(errno)
}

// Outcome returns true to the script if err is nil, and otherwise nil, the
// reason after a prefix, and its number. It raises a cancellation.
func Outcome(c *sig.Call, prefix string, err error) error {
	if err == nil {
		return c.ReturnBool(true)
	}
	if stop := c.Host.Interrupted(); stop != nil {
		return stop
	}
	words, number := Reason(err)
	return c.Return(machine.Nil, machine.String(prefix+words), machine.Number(number))
}

// Descriptor calls use with the descriptor of parameter i, a file of the io
// library. It does not for a closed file, or for a stream of the application's
// that has none.
func Descriptor(c *sig.Call, i int, use func(fd uintptr)) error {
	var file syscall.Conn
	if userdata, ok := c.Value(i).AsUserdata(); ok {
		file, _ = userdata.Object.(syscall.Conn)
	}
	if file == nil {
		return errors.New("FILE* expected, got " + c.State.Type(c.Value(i)))
	}
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(use)
	}
	return nil
}

// List returns the names in a folder: "." and "..", and then the rest in order,
// so that a script does the same on every file system.
func List(r *machine.Runtime, path string) ([]string, error) {
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, syscall.ENOTDIR
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names := []string{".", ".."}
	for r.Interrupted() == nil {
		batch, err := folder.Readdirnames(1024)
		names = append(names, batch...)
		if errors.Is(err, io.EOF) {
			slices.Sort(names[2:])
			return names, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, r.Interrupted()
}
