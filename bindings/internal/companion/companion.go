// Package companion is what the small modules share: paths, sys, xlua, lfs and
// their kin. They build on Lua's standard libraries, and report failures as
// those do.
package companion

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/host"
)

// Needing returns body, refused in a VM that lacks a capability.
func Needing(capability host.Capability, body func(*sig.Call) error) func(*sig.Call) error {
	return func(c *sig.Call) error {
		if err := c.Host.Permit(capability); err != nil {
			return err
		}
		return body(c)
	}
}

// Extend stores a function in a table that is not its module's own. The form,
// such as "string.split(s, pattern)", gives it its name and its help.
func Extend(L *lua.LState, table lua.LValue, form, doc string, body lua.LGFunction) {
	name, _, _ := strings.Cut(form, "(")
	fn := L.NewFunction(body)
	host.Of(L).Describe(fn, help{Name: name, Forms: []string{form}, Doc: doc})
	if table, ok := table.(*lua.LTable); ok {
		table.RawSetString(name[strings.LastIndexByte(name, '.')+1:], fn)
	}
}

type help host.Help

func (h help) Help() host.Help { return host.Help(h) }

// Source returns the chunk name of the function at a level of the stack, where
// 1 is the Go function that asks and 2 its caller. It passes over Go functions,
// such as the pcall in pcall(paths.dofile, name).
func Source(L *lua.LState, level int) string {
	getinfo := luacall.Member(L, "debug", "getinfo")
	for ; ; level++ {
		info := luacall.First(L, getinfo, lua.LNumber(level), lua.LString("S"))
		if info == lua.LNil {
			return ""
		}
		if L.GetField(info, "what") != lua.LString("C") {
			return lua.LVAsString(L.GetField(info, "source"))
		}
	}
}

// Reason returns C's words and number for an error of the operating system.
func Reason(err error) (string, lua.LNumber) {
	var errno syscall.Errno
	if !errors.As(err, &errno) {
		return err.Error(), 0
	}
	words := errno.Error()
	return strings.ToUpper(words[:1]) + words[1:], lua.LNumber(errno)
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
	return c.Return(lua.LNil, lua.LString(prefix+words), number)
}

// Descriptor calls use with the descriptor of parameter i, a file of the io
// library. It does not for a closed file, or for a stream of the application's
// that has none.
func Descriptor(c *sig.Call, i int, use func(fd uintptr)) error {
	var file syscall.Conn
	if userdata, ok := c.Value(i).(*lua.LUserData); ok {
		file, _ = userdata.Value.(syscall.Conn)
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
func List(r *host.Runtime, path string) ([]string, error) {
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
