package frames

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm/machine"
)

// How much is shown unasked.
const (
	mostVariables = 12
	mostCalls     = 40
	longestLine   = 200
)

// View writes about a stack. So that its texts can be joined, [View.Source] and
// [View.Variables] start each line with a line break.
type View struct {
	*Stack
	Printer show.Printer
}

func (v View) paint(style show.Style, text string) string { return style.Paint(v.Printer.Colour, text) }

// Heading returns a line that names the current call.
func (v View) Heading() string { return v.paint(show.Heading, describe(v.Current())) }

// describe prefers the name in a function's definition, which a tail call or a pcall does not lose.
func describe(frame machine.Frame) string {
	site := frame.Site()
	if help, ok := frame.Function().Help(); ok && help.Name != "function" {
		return show.Line(fmt.Sprintf("%s:%d: in function '%s'", site.Position().File, site.Position().Line, help.Name))
	}
	return show.Line(site.String())
}

// Calls lists the calls around the current one, which it marks.
func (v View) Calls() string {
	var lines []string
	first := max(min(v.current-mostCalls/2, len(v.frames)-mostCalls), 0)
	end := min(first+mostCalls, len(v.frames))
	if first > 0 {
		lines = append(lines, fmt.Sprintf("  ... (%d more calls)", first))
	}
	for i := first; i < end; i++ {
		switch text := describe(v.frames[i]); {
		case i == v.current:
			lines = append(lines, v.paint(show.Heading, "> "+text))
		case isScript(v.frames[i]):
			lines = append(lines, "  "+text)
		default:
			lines = append(lines, v.paint(show.Aside, "  "+text))
		}
	}
	if end < len(v.frames) {
		lines = append(lines, fmt.Sprintf("  ... (%d more calls)", len(v.frames)-end))
	}
	return strings.Join(lines, "\n")
}

// Source returns the lines within reach of one, or of the current line if that is 0. They are
// those that were compiled, whatever has become of the file.
func (v View) Source(middle, reach int) string {
	lines, first := v.Current().Function().Proto().Chunk.Lines()
	current, last := v.Current().Site().Position().Line, first+len(lines)-1
	if middle == 0 {
		middle = current
	}
	middle = min(middle, last)
	var text strings.Builder
	for n := max(middle-reach, first); n <= min(middle+reach, last); n++ {
		source := strings.ReplaceAll(lines[n-first], "\t", "    ")
		if letters := []rune(source); len(letters) > longestLine {
			source = string(letters[:longestLine]) + "..."
		}
		if source = show.Line(source); n == current {
			text.WriteString("\n" + v.paint(show.Heading, fmt.Sprintf("> %4d  %s", n, source)))
		} else {
			text.WriteString(strings.TrimRight("\n"+v.paint(show.Aside, fmt.Sprintf("  %4d", n))+"  "+source, " "))
		}
	}
	return text.String()
}

// Variables lists the current call's newest locals, or else all of them and its upvalues.
func (v View) Variables(all bool) string {
	type row struct{ name, value string }
	var rows []row
	scope := v.Scope()
	locals := slices.DeleteFunc(slices.Clone(scope.locals), func(l local) bool { return l.Name == "_" && !all })
	if extra := len(locals) - mostVariables; extra > 0 && !all {
		locals, rows = locals[extra:], append(rows, row{value: v.paint(show.Aside, fmt.Sprintf("(%d more: type locals)", extra))})
	}
	for _, local := range locals {
		rows = append(rows, row{local.Name, v.brief(local.cell.Get())})
	}
	if extra := v.Current().Varargs(); len(extra) > 0 {
		var values []string
		for _, variable := range extra[:min(len(extra), mostVariables)] {
			values = append(values, v.brief(variable.Get()))
		}
		if len(extra) > mostVariables {
			values = append(values, fmt.Sprintf("and %d more", len(extra)-mostVariables))
		}
		rows = append(rows, row{"...", strings.Join(values, ", ")})
	}
	if all {
		for _, name := range scope.upvalues {
			rows = append(rows, row{name, v.brief(scope.Cells()[name].Get()) + v.paint(show.Aside, " (upvalue)")})
		}
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row.name))
	}
	var text strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&text, "\n%-*s  %s", width, show.Line(row.name), row.value)
	}
	return text.String()
}

// brief outlasts a __tostring that fails, as that of a half-made object may.
func (v View) brief(value machine.Value) (text string) {
	L := v.Printer.L
	if L.Guard(func() { text = v.Printer.Brief(value) }) != nil {
		L.Check(L.Runtime().Interrupted())
		return value.Kind().String() + v.paint(show.Aside, " (its __tostring fails)")
	}
	return text
}
