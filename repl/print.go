package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// printLimits are looser than the prompt's, since a script's output is often
// its record.
var printLimits = show.Limits{Depth: 5, Entries: 1000, Lines: 5000, Bytes: 4000}

// longestWrite is how much of a line is gathered before it is written. A line
// is written whole so that threads do not cut into it, but not copied whole if it is huge.
const longestWrite = 1 << 20

// ReplacePrint makes m's print show the contents of a table that has no
// __tostring, as Torch7's th did. Other values print as they do in Lua.
func ReplacePrint(m *vm.VM) error {
	return m.Do(context.Background(), func(L *lua.LState) error {
		runtime := host.Of(L)
		_, screen, _ := runtime.Streams()
		L.SetGlobal("print", newPrint(L, runtime.Stdout(), screen))
		return nil
	})
}

// newPrint returns a print that writes to out, which leads to screen.
func newPrint(L *lua.LState, out, screen io.Writer) *lua.LFunction {
	terminal, colour := isTerminal(screen), wantsColour(screen)
	fn := L.NewFunction(func(L *lua.LState) int {
		var line []byte
		for i := 1; i <= L.GetTop(); i++ {
			if i > 1 {
				line = append(line, '\t')
			}
			var text string
			if table := show.PlainTable(L.Get(i)); table != nil {
				text = show.Printer{L: L, Limits: printLimits, Colour: colour}.Table(table)
			} else if text = toString(L, L.Get(i)); terminal {
				// An object's text holds that of files, such as the keys of a Hash.
				// A class that is written in Lua may colour it.
				switch L.Get(i).Type() {
				case lua.LTUserData:
					text = show.Text(text)
				case lua.LTTable:
					text = show.Coloured(text)
				}
			}
			for ; len(line)+len(text) > longestWrite; line = line[:0] {
				n := max(longestWrite-len(line), 0)
				line, text = append(line, text[:n]...), text[n:]
				write(L, out, line)
			}
			line = append(line, text...)
		}
		write(L, out, append(line, '\n'))
		return 0
	})
	host.Of(L).Describe(fn, described{
		Name: "print", Forms: []string{"print(...)"},
		Doc: "Writes its arguments on one line with tabs between them, and a plain table with its contents.",
	})
	return fn
}

func write(L *lua.LState, out io.Writer, text []byte) {
	_, err := out.Write(text)
	if err := cmp.Or(err, host.Of(L).Interrupted()); err != nil {
		host.Raise(L, err)
	}
}

// toString goes through the global tostring, which scripts replace to change
// how values print.
func toString(L *lua.LState, v lua.LValue) string {
	if convert := L.G.Global.RawGetString("tostring"); convert != lua.LNil {
		L.Push(convert)
		L.Push(v)
		L.Call(1, 1)
		v = L.Get(-1)
		L.Pop(1)
		if !lua.LVCanConvToString(v) {
			host.Raise(L, errors.New("'tostring' must return a string to 'print'"))
		}
	}
	return host.ToString(L, v)
}

// PrintError writes a script's failure with its traceback. On a terminal,
// control characters in the message are escaped.
func PrintError(w io.Writer, err error) {
	text := err.Error()
	if failure, ok := errors.AsType[*vm.Error](err); ok && failure.Traceback() != "" {
		text += "\n" + failure.Traceback()
	}
	if isTerminal(w) {
		text = show.Text(text)
	}
	fmt.Fprintln(w, text)
}
