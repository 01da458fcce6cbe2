package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// An output is a column on its way to the file.
type output struct {
	name, header string
	route        []int          // from the root, through structs
	lineage      []*nested.Node // at the end of that, in the records in hand

	seen    survey // what a reader will make of its strings
	quoted  bool   // whether they would pass for something else without quotes
	escaped tally
}

func (o *output) null(row int) bool {
	return slices.ContainsFunc(o.lineage, func(n *nested.Node) bool { return n.Null(row) })
}

// follow finds the column in the next records, and looks at its strings.
func (o *output) follow(n *nested.Node) {
	o.lineage = o.lineage[:0]
	for _, i := range o.route {
		n = n.Children[i]
		o.lineage = append(o.lineage, n)
	}
	if o.quoted || n.Values.Type() != dataset.String || n.Values.Logical().Meaning == dataset.Decimal {
		return
	}
	var text []byte
	for i := 0; i < n.Len && (o.seen.possible != 0 || o.seen.words < manyWords); i++ {
		text = n.Values.AppendValue(text[:0], i)
		o.seen.observe(cell{text: text}, 0)
	}
	o.quoted = o.seen.filled && o.seen.possible != 0 || o.seen.checkStrays() != nil
}

type writer struct {
	env  *work.Env
	sink io.Writer
	dataset.WriteOptions
	columns    []output
	rows       int
	bare       bool // whether any value went without quotes
	line, cell []byte
}

func (d dialect) write(env *work.Env, sink io.Writer, batches dataset.Batches, options dataset.WriteOptions) error {
	w := writer{env: env, sink: sink, WriteOptions: options}
	w.Separator = cmp.Or(w.Separator, byte(d))
	if err := (nested.Sink{Start: w.start, Write: w.write}).Drain(env, batches, nil); err != nil {
		return err
	}
	for _, c := range w.columns {
		if c.quoted && !w.bare {
			w.Tell("field %q has strings that look like other values, and needs the option types to be read as strings again", c.name)
		}
		if c.escaped.count > 0 {
			w.Tell("field %q got an apostrophe in %s, so that a spreadsheet shows it as text: the option verbatim leaves that out", c.name, c.escaped.spell("row"))
		}
	}
	return nil
}

// plan adds the leaves under a struct.
func (w *writer) plan(n *form.Node, route []int) error {
	for i, child := range n.Children {
		route := append(slices.Clip(route), i)
		switch child.Kind {
		case nested.Leaf:
			c := output{name: child.Path, header: child.Path, route: route, seen: survey{possible: asAnything}}
			if child.Unnamed && len(route) == 1 && i < len(n.Children)-1 {
				c.header = ""
			}
			w.columns = append(w.columns, c)
		case nested.Struct:
			if err := w.plan(child, route); err != nil {
				return err
			}
		default:
			return fmt.Errorf("field %q is a list or an array, which CSV and TSV cannot hold: select the flat fields, or save as .jsonl or .parquet", child.Path)
		}
	}
	return nil
}

func (w *writer) start(tree *form.Node, first *dataset.Dataset, _ nested.Aliases) error {
	if err := w.plan(tree, nil); err != nil || len(w.columns) == 0 {
		return err
	}
	nested.TellSpelling(tree, w.Notes)
	// The tree has gathered the members of each struct, but a row need not.
	place := map[string]int{}
	for i, name := range first.Schema().Names() {
		place[name] = i
	}
	slices.SortStableFunc(w.columns, func(a, b output) int { return cmp.Compare(place[a.name], place[b.name]) })
	named := map[string]bool{}
	for i, c := range w.columns {
		if named[c.name] {
			return fmt.Errorf("a column and a member of a struct would both be called %q: select one of them", c.name)
		}
		if named[c.name] = true; i > 0 {
			w.line = append(w.line, w.Separator)
		}
		if escaped, err := w.text([]byte(c.header), readingsOf([]byte(c.header), asNumber) != 0); err != nil {
			return fmt.Errorf("a name: %w", err)
		} else if escaped {
			w.Tell("the name %q got an apostrophe, so that a spreadsheet shows it as text: the option verbatim leaves that out", c.name)
		}
	}
	return w.endLine()
}

func (w *writer) write(root *nested.Node) error {
	for i := range w.columns {
		w.columns[i].follow(root)
	}
	for row := range root.Len {
		w.rows++
		for i := range w.columns {
			if i > 0 {
				w.line = append(w.line, w.Separator)
			}
			if c := &w.columns[i]; !c.null(row) {
				if err := w.value(c, row); err != nil {
					return fmt.Errorf("field %q, row %d: %w", c.name, w.rows, err)
				}
			}
		}
		if err := w.endLine(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) endLine() error {
	if len(w.line) < len(w.columns) { // nothing but separators would read as no row
		w.line = append([]byte(`""`), w.line...)
	}
	_, err := w.sink.Write(append(w.line, '\n'))
	w.line = w.line[:0]
	return err
}

func (w *writer) value(c *output, row int) error {
	values := &c.lineage[len(c.lineage)-1].Values
	w.cell = values.AppendValue(w.cell[:0], row)
	if values.Type() == dataset.String && values.Logical().Meaning != dataset.Decimal {
		escaped, err := w.text(w.cell, c.quoted)
		if escaped {
			c.escaped.add(w.rows)
		}
		return err
	}
	if w.bare = true; bytes.IndexByte(w.cell, w.Separator) >= 0 { // as a colon is in a time
		w.line = append(append(append(w.line, '"'), w.cell...), '"')
	} else {
		w.line = append(w.line, w.cell...)
	}
	return nil
}

// text appends one cell. It quotes any separator that a reader might guess, so
// that no part of the text can start a cell of its own.
func (w *writer) text(text []byte, quote bool) (escaped bool, _ error) {
	if !utf8.Valid(text) {
		return false, fmt.Errorf("%.20q is not UTF-8: the type binary is written as base64", text)
	}
	quote = quote || len(text) == 0 || len(bytes.TrimSpace(text)) < len(text) || bytes.IndexByte(text, w.Separator) >= 0 ||
		bytes.ContainsAny(text, "\",;\t|\r\n\ufeff") || w.rows == 0 && (text[0] == '#' || len(text) > 3 && bytes.EqualFold(text[:4], []byte("sep=")))
	if quote {
		w.line = append(w.line, '"')
	}
	if escaped = !w.Verbatim && isFormula(text); escaped {
		w.line = append(w.line, '\'')
	}
	if quote {
		w.line = append(append(w.line, bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
	} else {
		w.line, w.bare = append(w.line, text...), w.bare || w.rows > 0
	}
	return escaped, nil
}
