// Package companion is what the small modules share: paths, sys, xlua, lfs and
// their kin. They build on Lua's standard libraries, and report failures as
// those do.
package companion

import (
	"os"
	"strings"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

// Needing returns body, refused in a VM that lacks a capability.
func Needing(capability machine.Capability, body func(*sig.Call) error) func(*sig.Call) error {
	return func(c *sig.Call) error {
		if err := c.Host.Permit(capability); err != nil {
			return err
		}
		return body(c)
	}
}

// Extend stores a function in a table that is not its module's own. The form,
// such as "string.split(s, pattern)", gives it its name and its help.
func Extend(L *machine.Thread, table machine.Value, form, doc string, body machine.Native) {
	name, _, _ := strings.Cut(form, "(")
	field := name[strings.LastIndexByte(name, '.')+1:]
	fn := machine.Builtin{Call: body, Name: field, Help: machine.Help{Name: name, Forms: []string{form}, Doc: doc}}.Function()
	if table, ok := table.AsTable(); ok {
		table.SetString(field, fn.Value())
	}
}

// Source returns the chunk name of the function at a level of the stack, where
// 1 is the Go function that asks and 2 its caller. It passes over Go functions,
// such as pcall, and returns "" past the end.
func Source(L *machine.Thread, level int) string {
	for frame := range L.Frames() {
		if level--; level <= 0 && !frame.Function().IsNative() {
			return frame.Function().Proto().Chunk.Name
		}
	}
	return ""
}

// IsRunning reports whether a function of the script at path is on the stack.
func IsRunning(L *machine.Thread, path string) bool {
	file, err := os.Stat(path)
	last := ""
	for frame := range L.Frames() {
		if proto := frame.Function().Proto(); err == nil && proto != nil && proto.Chunk.Name != last {
			last = proto.Chunk.Name
			source, isFile := strings.CutPrefix(last, "@")
			if running, err := os.Stat(source); isFile && err == nil && os.SameFile(file, running) {
				return true
			}
		}
	}
	return false
}
