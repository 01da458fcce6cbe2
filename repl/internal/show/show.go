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

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/vm/machine"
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
	L      *machine.Thread
	Limits Limits
	Colour bool
}

// longestResult is how many bytes are shown of a string that is not in a table.
const longestResult = 4000

// Result returns what the prompt shows for v.
func (p Printer) Result(v machine.Value) string {
	if table := PlainTable(v); table != nil {
		return p.Table(table)
	}
	if s, ok := v.AsString(); ok {
		// Quotes are noise, unless they are needed to make sense of escapes.
		if s != "" && len(s) <= longestResult && Line(s) == s {
			return s
		}
		return text.Paint(p.Colour, quote(s, longestResult))
	}
	if a, ok := asArray(p.L, v); ok && a.large() {
		return a.corners()
	}
	if v.Kind() == machine.UserdataKind || v.Kind() == machine.TableKind {
		return strings.TrimSuffix(Text(p.L.ToString(v)), "\n")
	}
	return p.Brief(v)
}

// Brief returns v on one line.
func (p Printer) Brief(v machine.Value) string {
	switch v.Kind() {
	case machine.StringKind:
		return text.Paint(p.Colour, quote(v.Text(), p.Limits.Bytes))
	case machine.NumberKind, machine.WideKind:
		return number.Paint(p.Colour, v.Text())
	case machine.BoolKind, machine.NilKind:
		return keyword.Paint(p.Colour, v.String())
	case machine.FunctionKind:
		return function.Paint(p.Colour, p.L.ToString(v.Function().Value()))
	}
	if a, ok := asArray(p.L, v); ok {
		return object.Paint(p.Colour, a.title())
	}
	if table := PlainTable(v); table != nil {
		return "table - size: " + fmt.Sprint(len(entries(table)))
	}
	if class := className(v); class != "" && v.Kind() == machine.UserdataKind && !names.Field(v, "__len__").IsNil() {
		return object.Paint(p.Colour, fmt.Sprintf("%s - size: %d", Line(class), p.L.Length(v)))
	}
	first, rest, _ := strings.Cut(p.L.ToString(v), "\n")
	if rest != "" {
		first += " ..."
	}
	return object.Paint(p.Colour, Line(first))
}

// PlainTable returns v if it is a table with no way of its own to print.
func PlainTable(v machine.Value) *machine.Table {
	table := v.Table()
	if table == nil {
		return nil
	}
	if behaviour, ok := table.Metatable().Value().AsTable(); ok && !behaviour.GetString("__tostring").IsNil() {
		return nil
	}
	return table
}

// Table returns the contents of a table.
func (p Printer) Table(table *machine.Table) string {
	w := &tableWriter{Printer: p}
	w.table(table, "")
	return strings.Join(w.lines, "\n")
}

type tableWriter struct {
	Printer
	lines []string
	open  []*machine.Table // the tables being written, outermost first
}

func (w *tableWriter) table(table *machine.Table, indent string) {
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
func (w *tableWriter) key(key machine.Value) string {
	plain := w.Printer
	plain.Colour = false
	brief := plain.Brief(key)
	if s, ok := key.AsString(); ok && s != "" && brief == `"`+s+`"` {
		if _, numeric := machine.ParseNumber(s); !numeric {
			return s
		}
	}
	return brief
}

type entry struct{ key, value machine.Value }

func entries(table *machine.Table) []entry {
	var all []entry
	for key, value := range table.All() {
		all = append(all, entry{key, value})
	}
	return all
}

func isEmpty(table *machine.Table) bool {
	key, _ := table.Next(machine.Nil)
	return key.IsNil()
}

// compareKeys puts numbers before strings, and leaves the rest at the end.
func compareKeys(a, b machine.Value) int {
	rank := func(v machine.Value) int {
		return -slices.Index([]machine.Kind{machine.StringKind, machine.NumberKind}, v.Kind())
	}
	x := a.Float()
	y := b.Float()
	s, _ := a.AsString()
	t, _ := b.AsString()
	return cmp.Or(rank(a)-rank(b), cmp.Compare(x, y), cmp.Compare(s, t))
}
