package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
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
	return m.Machine().Do(context.Background(), func(L *machine.Thread) error {
		runtime := L.Runtime()
		_, screen, _ := runtime.Streams()
		L.SetGlobal("print", newPrint(runtime.Stdout(), screen).Value())
		return nil
	})
}

// newPrint returns a print that writes to out, which leads to screen.
func newPrint(out, screen io.Writer) *machine.Function {
	terminal, colour := isTerminal(screen), wantsColour(screen)
	fn := machine.NewFunction(func(L *machine.Thread) int {
		var line []byte
		for i := 1; i <= L.Top(); i++ {
			if i > 1 {
				line = append(line, '\t')
			}
			var text string
			if table := show.PlainTable(L.Get(i)); table != nil {
				text = show.Printer{L: L, Limits: printLimits, Colour: colour}.Table(table)
			} else if text = toString(L, L.Get(i)); terminal {
				// An object's text holds that of files, such as the keys of a Hash.
				// A class that is written in Lua may colour it.
				switch L.Get(i).Kind() {
				case machine.UserdataKind:
					text = show.Text(text)
				case machine.TableKind:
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
	fn.Builtin().Help = machine.Help{
		Name: "print", Forms: []string{"print(...)"},
		Doc: "Writes its arguments on one line with tabs between them, and a plain table with its contents.",
	}
	return fn
}

func write(L *machine.Thread, out io.Writer, text []byte) {
	_, err := out.Write(text)
	if err := cmp.Or(err, L.Runtime().Interrupted()); err != nil {
		L.Raise(err)
	}
}

// toString goes through the global tostring, which scripts replace to change
// how values print.
func toString(L *machine.Thread, v machine.Value) string {
	if convert := L.Runtime().Globals().GetString("tostring"); !convert.IsNil() {
		if v = L.CallFirst(convert, v); !v.IsText() {
			L.Raise(errors.New("'tostring' must return a string to 'print'"))
		}
	}
	return L.ToString(v)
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
