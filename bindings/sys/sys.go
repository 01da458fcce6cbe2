// Package sys is the Lua module sys: the clock, the shell and terminal colours.
package sys

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module sys, for vm.Options, which must list paths too.
// Requiring it also sets the global sys.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name:     "sys",
		Global:   true,
		Requires: []string{"paths"},
		Funcs:    slices.Concat(clockFunctions(), shellFunctions(), otherFunctions()),
		Init:     offerParts,
		Open:     open,
	}.Build()
})

// offerParts lets two fields be required by the names of their files in Torch7.
func offerParts(L *machine.Thread, _ *luat.State) {
	for name, field := range map[string]string{"sys.colors": "COLORS", "sys.fpath": "fpath"} {
		luacall.Preload(L, name, func(L *machine.Thread) int {
			L.Push(luacall.Member(L, "sys", field))
			return 1
		})
	}
}

func open(c *sig.Call, sys *machine.Table) error {
	for _, name := range []string{"dirname", "concat"} {
		sys.SetString(name, luacall.Member(c.L, "paths", name))
	}
	sys.SetString("OS", machine.String(systemName()))
	sys.SetString("prefix", machine.String(""))
	sys.SetString("COLORS", companion.Colors(c.L).Value())
	return nil
}

func systemName() string {
	if runtime.GOOS == "darwin" {
		return "macos"
	}
	return runtime.GOOS
}

// stopwatch is when a VM last called sys.tic.
type stopwatch struct{ started time.Time }

func stopwatchOf(c *sig.Call) *stopwatch {
	return machine.Local(c.Host, func() *stopwatch { return new(stopwatch) })
}

func clockFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("clock", "", "Returns the seconds since 1970, to the microsecond.",
			func(c *sig.Call) error { return c.ReturnFloat(float64(time.Now().UnixMicro()) / 1e6) }),
		sig.Function("tic", "", "Starts the stopwatch that sys.toc reads.", func(c *sig.Call) error {
			stopwatchOf(c).started = time.Now()
			return nil
		}),
		sig.Function("toc", "[verbose:any]", "Returns the seconds since sys.tic, and prints them if verbose.", toc),
		sig.Function("sleep", "seconds:number", "Waits for so many seconds.", sleep(time.Second)),
		sig.Function("usleep", "[microseconds:number=1]", "Waits for so many microseconds.", sleep(time.Microsecond)),
	}
}

func toc(c *sig.Call) error {
	started := stopwatchOf(c).started
	if started.IsZero() {
		return errors.New("call sys.tic first")
	}
	elapsed := time.Since(started).Seconds()
	if c.Bool(0) {
		c.L.CallFirst(c.L.Global("print"), machine.Number(elapsed))
	}
	return c.Return(machine.Number(elapsed))
}

func sleep(unit time.Duration) func(*sig.Call) error {
	return func(c *sig.Call) error {
		select {
		case <-time.After(time.Duration(sig.Truncate(c.Float(0) * float64(unit)))):
			return nil
		case <-c.Host.Context().Done():
			return c.Host.Interrupted()
		}
	}
}

func otherFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("uname", "", "Returns 'linux', 'macos' or 'windows'.",
			func(c *sig.Call) error { return c.ReturnString(systemName()) }),
		sig.Function("isNaN", "[value:any]", "Tells whether a value is the number NaN.", func(c *sig.Call) error {
			number := c.Value(0).Float()
			return c.ReturnBool(math.IsNaN(number))
		}),
		sig.Function("fpath", "", "Returns the folder and the name of the calling script.", fpath),
		sig.Function("split", "s:string separator:string",
			"Returns the pieces of s between the matches of a pattern, less an empty first or last one.", split),
	}
}

func fpath(c *sig.Call) error {
	paths := func(name string, path machine.Value) machine.Value {
		result := c.L.CallFirst(luacall.Member(c.L, "paths", name), path)
		return result
	}
	script := paths("concat", machine.String(strings.TrimPrefix(companion.Source(c.L, 2), "@")))
	return c.Return(paths("dirname", script), paths("basename", script))
}

func split(c *sig.Call) error {
	s, separator := c.String(0), c.String(1)
	next := finder(c, s, separator)
	pieces, count, from := machine.NewTable(0, 0), 0, 0
	// The list grows by copying itself, and each piece has a header of its own.
	const pieceBytes = 24
	roomFor := 1 << 12
	add := func(piece string) {
		count++
		pieces.SetInt(count, machine.String(piece))
	}
	for from < len(s) {
		if err := c.Host.Interrupted(); err != nil {
			return err
		}
		if count >= roomFor {
			roomFor += roomFor / 8
			if err := c.Env.Allow(roomFor, pieceBytes); err != nil {
				return err
			}
		}
		start, end := next(from)
		if end == from { // A separator of no length cannot end a piece of no length.
			start, end = next(from + 1)
		}
		if start < 0 {
			add(s[from:])
			break
		}
		if start > 0 {
			add(s[from:start])
		}
		from = end
	}
	return c.Return(pieces.Value())
}

// finder returns a function that gives the bounds of the first separator from
// an offset on, or -1. A separator is never anchored, so ^ stands for itself.
func finder(c *sig.Call, s, separator string) func(from int) (start, end int) {
	if !strings.ContainsAny(separator, "$*+?.()[%-") {
		return func(from int) (int, int) {
			if i := strings.Index(s[from:], separator); i >= 0 {
				return from + i, from + i + len(separator)
			}
			return -1, -1
		}
	}
	find, subject, pattern := luacall.Member(c.L, "string", "find"), c.Value(0), c.Value(1)
	if separator[0] == '^' {
		pattern = machine.String("%" + separator)
	}
	return func(from int) (int, int) {
		first, last := luacall.Pair(c.L, find, subject, pattern, machine.Number(float64(from+1)))
		if first.IsNil() {
			return -1, -1
		}
		return int(first.Float()) - 1, int(last.Float())
	}
}
