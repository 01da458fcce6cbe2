package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// An output is a column on its way to the file.
type output struct {
	*nested.Node
	name   string
	within []*nested.Node // the structs around it
	quoted bool           // whether its strings would pass for something else without quotes
}

func (o *output) null(row int) bool {
	for _, n := range o.within {
		if n.Null(row) {
			return true
		}
	}
	return o.Null(row)
}

// outputs returns the leaves under a struct.
func outputs(n *nested.Node, prefix string, within []*nested.Node) (all []output, _ error) {
	within = append(within[:len(within):len(within)], n)
	for _, child := range n.Children {
		switch name := prefix + child.Name; child.Kind {
		case nested.Leaf:
			all = append(all, output{child, name, within, mistakable(child.Values)})
		case nested.Struct:
			members, err := outputs(child, name+":", within)
			if err != nil {
				return nil, err
			}
			all = append(all, members...)
		default:
			return nil, fmt.Errorf("field %q is a list or an array, which CSV and TSV cannot hold: select the flat fields, or save as .jsonl or .parquet", name)
		}
	}
	return all, nil
}

// mistakable reports whether a reader would not take a column of strings for one.
func mistakable(column dataset.Column) bool {
	s, texts := survey{possible: asAnything}, column.Strings()
	for i := 0; i < texts.Len() && (s.possible != 0 || s.words < manyWords); i++ {
		s.observe(cell{text: texts.At(i)}, 0)
	}
	return s.filled && s.possible != 0 || s.checkStrays() != nil
}

func (d dialect) write(env *work.Env, w io.Writer, data *dataset.Dataset, options dataset.WriteOptions) error {
	root, _, err := nested.Tree(data)
	if err != nil {
		return err
	}
	columns, err := outputs(root, "", nil)
	if err != nil || len(columns) == 0 {
		return err
	}
	// The tree has gathered the members of each struct, but a row need not.
	place := map[string]int{}
	for i, name := range data.Schema().Names() {
		place[name] = i
	}
	slices.SortStableFunc(columns, func(a, b output) int { return cmp.Compare(place[a.name], place[b.name]) })
	s := speller{separator: cmp.Or(options.Separator, byte(d)), verbatim: options.Verbatim}
	for row := -1; row < root.Len; row++ {
		s.line = s.line[:0]
		for i := range columns {
			if i > 0 {
				s.line = append(s.line, s.separator)
			}
			switch c := &columns[i]; {
			case row < 0:
				err = s.text([]byte(c.name), readingsOf([]byte(c.name), asNumber) != 0)
			case c.null(row):
			case c.Values.Type() == dataset.String:
				err = s.text(c.Values.Strings().At(row), c.quoted)
			default:
				s.line = c.Values.AppendText(s.line, row)
			}
			if err != nil {
				return fmt.Errorf("field %q, row %d: %w", columns[i].name, row+1, err)
			}
		}
		if len(s.line) < len(columns) { // nothing but separators would read as no row
			s.line = append([]byte(`""`), s.line...)
		}
		s.line = append(s.line, '\n')
		if _, err := w.Write(s.line); err != nil {
			return err
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
	return nil
}

type speller struct {
	separator byte
	verbatim  bool
	line      []byte
}

// text appends one cell. It quotes any separator that a reader might guess, so
// that no part of the text can start a cell of its own.
func (s *speller) text(text []byte, quote bool) error {
	if !utf8.Valid(text) {
		return fmt.Errorf("%.20q is not UTF-8", text)
	}
	quote = quote || len(text) == 0 || len(bytes.TrimSpace(text)) < len(text) ||
		bytes.ContainsAny(text, "\",;\t|\r\n\ufeff") || bytes.IndexByte(text, s.separator) >= 0 || bytes.HasPrefix(text, []byte("sep="))
	if quote {
		s.line = append(s.line, '"')
	}
	if !s.verbatim && isFormula(text) {
		s.line = append(s.line, '\'')
	}
	if !quote {
		s.line = append(s.line, text...)
		return nil
	}
	s.line = append(append(s.line, bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
	return nil
}
