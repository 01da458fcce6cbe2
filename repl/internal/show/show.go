// Package show writes Lua values for people to read.
//
// Tables are laid out as Torch7's th laid them out. Unlike there, keys are
// sorted, cycles end, the output has a bound, and no value can send a terminal
// a command. A Printer may call __tostring and raises what that raises, so it
// is used inside a call to the VM.
package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/vm/host"
)

// Limits bound what is shown of one value.
type Limits struct {
	Depth   int // of nested tables
	Entries int // of one table
	Lines   int // in all, give or take the closing braces
	Bytes   int // of a string in a table
}

// Printer writes the values of one VM.
type Printer struct {
	L      *lua.LState
	Limits Limits
	Colour bool
}

// longestResult is how many bytes are shown of a string that is not in a table.
const longestResult = 4000

// Result returns what the prompt shows for v.
func (p Printer) Result(v lua.LValue) string {
	if table := PlainTable(v); table != nil {
		return p.Table(table)
	}
	if s, ok := v.(lua.LString); ok {
		// Quotes are noise, unless they are needed to make sense of escapes.
		if s != "" && len(s) <= longestResult && Line(string(s)) == string(s) {
			return string(s)
		}
		return text.Paint(p.Colour, quote(string(s), longestResult))
	}
	if a, ok := asArray(p.L, v); ok && a.large() {
		return a.corners()
	}
	if v.Type() == lua.LTUserData || v.Type() == lua.LTTable {
		return strings.TrimSuffix(Text(host.ToString(p.L, v)), "\n")
	}
	return p.Brief(v)
}

// Brief returns v on one line.
func (p Printer) Brief(v lua.LValue) string {
	switch v := v.(type) {
	case lua.LString:
		return text.Paint(p.Colour, quote(string(v), p.Limits.Bytes))
	case lua.LNumber:
		return number.Paint(p.Colour, host.FormatNumber(float64(v)))
	case lua.LBool, *lua.LNilType:
		return keyword.Paint(p.Colour, v.String())
	case *lua.LFunction:
		return function.Paint(p.Colour, host.ToString(p.L, v))
	}
	if a, ok := asArray(p.L, v); ok {
		return object.Paint(p.Colour, a.title())
	}
	if table := PlainTable(v); table != nil {
		return "table - size: " + fmt.Sprint(len(entries(table)))
	}
	if class := className(v); class != "" && v.Type() == lua.LTUserData && names.Field(v, "__len__") != lua.LNil {
		return object.Paint(p.Colour, fmt.Sprintf("%s - size: %d", Line(class), p.L.ObjLen(v)))
	}
	first, rest, _ := strings.Cut(host.ToString(p.L, v), "\n")
	if rest != "" {
		first += " ..."
	}
	return object.Paint(p.Colour, Line(first))
}

// PlainTable returns v if it is a table with no way of its own to print.
func PlainTable(v lua.LValue) *lua.LTable {
	table, _ := v.(*lua.LTable)
	if table == nil {
		return nil
	}
	if behaviour, ok := table.Metatable.(*lua.LTable); ok && behaviour.RawGetString("__tostring") != lua.LNil {
		return nil
	}
	return table
}

// Table returns the contents of a table.
func (p Printer) Table(table *lua.LTable) string {
	w := &tableWriter{Printer: p}
	w.table(table, "")
	return strings.Join(w.lines, "\n")
}

type tableWriter struct {
	Printer
	lines []string
	open  []*lua.LTable // the tables being written, outermost first
}

func (w *tableWriter) table(table *lua.LTable, indent string) {
	all := entries(table)
	if len(all) == 0 {
		w.lines = append(w.lines, indent+"{}")
		return
	}
	slices.SortStableFunc(all, func(a, b entry) int { return compareKeys(a.key, b.key) })
	w.open = append(w.open, table)
	w.lines = append(w.lines, indent+"{")
	for i, e := range all {
		if i == w.Limits.Entries || len(w.lines) >= w.Limits.Lines {
			w.lines = append(w.lines, indent+"  "+Aside.Paint(w.Colour, fmt.Sprintf("... %d more", len(all)-i)))
			break
		}
		w.entry(e, indent)
	}
	w.lines = append(w.lines, indent+"}")
	w.open = w.open[:len(w.open)-1]
}

func (w *tableWriter) entry(e entry, indent string) {
	label := indent + "  " + w.key(e.key) + " :"
	switch inner := PlainTable(e.value); {
	case inner == nil:
		w.lines = append(w.lines, label+" "+w.Brief(e.value))
	case slices.Contains(w.open, inner):
		w.lines = append(w.lines, label+" "+Aside.Paint(w.Colour, "<cycle>"))
	case isEmpty(inner):
		w.lines = append(w.lines, label+" {}")
	case len(w.open) == w.Limits.Depth:
		w.lines = append(w.lines, label+" {...}")
	default:
		w.lines = append(w.lines, label)
		w.table(inner, indent+"    ")
	}
}

// key leaves a string bare unless it could be taken for something else.
func (w *tableWriter) key(key lua.LValue) string {
	plain := w.Printer
	plain.Colour = false
	brief := plain.Brief(key)
	if s, ok := key.(lua.LString); ok && s != "" && brief == `"`+string(s)+`"` {
		if _, numeric := host.ParseNumber(string(s)); !numeric {
			return string(s)
		}
	}
	return brief
}

type entry struct{ key, value lua.LValue }

func entries(table *lua.LTable) []entry {
	var all []entry
	for key, value := table.Next(lua.LNil); key != lua.LNil; key, value = table.Next(key) {
		all = append(all, entry{key, value})
	}
	return all
}

func isEmpty(table *lua.LTable) bool {
	key, _ := table.Next(lua.LNil)
	return key == lua.LNil
}

// compareKeys puts numbers before strings, and leaves the rest at the end.
func compareKeys(a, b lua.LValue) int {
	rank := func(v lua.LValue) int {
		return -slices.Index([]lua.LValueType{lua.LTString, lua.LTNumber}, v.Type())
	}
	x, _ := a.(lua.LNumber)
	y, _ := b.(lua.LNumber)
	s, _ := a.(lua.LString)
	t, _ := b.(lua.LString)
	return cmp.Or(rank(a)-rank(b), cmp.Compare(x, y), cmp.Compare(s, t))
}
