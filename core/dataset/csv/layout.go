package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/work"
)

// sampleRows is how many rows decide the layout.
const sampleRows = 50

// A layout says where the table lies in a file.
type layout struct {
	separator byte
	skip      int // lines above its first row
}

// A sketch is what the layout needs to know of a row.
type sketch struct {
	line    int
	typed   []bool // for each cell, whether it is a number or a boolean
	words   []bool // and whether it is other text
	filled  int    // the cells up to the last that has anything in it
	gap     bool   // whether an empty row comes before it
	comment bool   // whether it starts with #
	odd     bool   // whether it has a quotation mark inside a bare cell, or a row with an error follows
	start   string
}

// A sample is the first rows of a file, as one separator cuts them.
type sample []sketch

// take stops at an error, which the proper reading will meet again if it matters.
func take(env *work.Env, file dataset.File, options *dataset.ReadOptions, separator byte, skip int) (rows sample) {
	s, err := open(env, file, options, separator, skip)
	for err == nil && len(rows) < sampleRows {
		var cells []cell
		empty := s.empty.count
		if cells, err = s.next(); err != nil {
			if len(rows) > 0 && !errors.Is(err, io.EOF) {
				rows[len(rows)-1].odd = true
			}
			break
		}
		row := sketch{line: s.line, gap: s.empty.count > empty, start: fmt.Sprintf("%.40q", cells[0].text)}
		row.comment = !cells[0].quoted && bytes.HasPrefix(cells[0].text, []byte("#"))
		for i, c := range cells {
			text := bytes.TrimSpace(c.text)
			row.odd = row.odd || !c.quoted && bytes.IndexByte(text, '"') >= 0
			typed := readingsOf(text, asAnything) != 0
			if row.typed, row.words = append(row.typed, typed), append(row.words, !typed && !isNull(text)); c.quoted || len(text) > 0 {
				row.filled = i + 1
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// regular reports whether the rows are a table of two columns or more.
func (rows sample) regular() bool {
	return len(rows) > 0 && len(rows[0].typed) > 1 && !slices.ContainsFunc(rows, func(row sketch) bool {
		return len(row.typed) < rows[0].filled || len(row.typed) < 2 || row.filled > len(rows[0].typed)
	})
}

// title returns how many rows at the top may be a title: they have only their
// first cell, and stand above a table whose rows mostly have more. It is certain
// if they are comments, if an empty row sets them apart, or if the row under
// them cannot be data, since it has words above numbers.
func (rows sample) title() (top int, certain bool) {
	comments := 0
	for comments < len(rows) && rows[comments].comment {
		comments++
	}
	for top < len(rows) && (rows[top].filled < 2 || top < comments && comments < len(rows) && len(rows[top].typed) != len(rows[comments].typed)) {
		top++
	}
	if top == 0 || !rows[top:].regular() {
		return 0, false
	}
	header, body := rows[top], rows[top+1:]
	wide, gaps := 0, 0
	for _, row := range body {
		wide, gaps = wide+int(truth(row.filled > 1)), gaps+int(truth(row.gap))
	}
	if top <= comments || 2*wide <= len(body) {
		return top * int(truth(top <= comments)), true
	}
	for i, word := range header.words {
		has := func(cells []bool) bool { return i < len(cells) && cells[i] }
		if word && slices.ContainsFunc(body, func(row sketch) bool { return has(row.typed) }) &&
			!slices.ContainsFunc(body, func(row sketch) bool { return has(row.words) }) {
			return top, true
		}
	}
	return top, header.gap && gaps == 0
}

func truth(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// findLayout takes the separator that makes a table of the first rows, and
// passes over a title only if it can be nothing else.
func (d dialect) findLayout(env *work.Env, file dataset.File, options *dataset.ReadOptions) (layout, error) {
	s, err := open(env, file, options, 0, options.Skip)
	if err != nil {
		return layout{}, err
	}
	skip, candidates := s.lines.Number(), []byte{byte(d), ';', '\t', ',', '|'}
	if first, _, err := s.lines.Next(); err == nil && len(first) == 5 && bytes.EqualFold(first[:4], []byte("sep=")) {
		skip, candidates = skip+1, []byte{first[4]}
	}
	if options.Separator != 0 {
		candidates = []byte{options.Separator}
	}
	f := finder{options: options, skip: skip, fallback: layout{candidates[0], skip}}
	for i, separator := range candidates {
		if i == 0 || separator != candidates[0] {
			f.try(take(env, file, options, separator, skip), separator, i == 0)
		}
	}
	return f.choose(d)
}

// A finder compares what the separators make of a file.
type finder struct {
	options  *dataset.ReadOptions
	skip     int
	tables   []table
	fallback layout // for a file with one column, or with rows that do not agree
	ragged   bool
	hint     string
	doubt    error // about the top of a file with one column
}

// A table is one way to read a file.
type table struct {
	layout
	rows    sample
	top     int
	certain bool
}

// doubt ranks the ways to read a file. One with a title, or with quotation
// marks that it cannot account for, needs more to be assumed.
func (t table) doubt() byte {
	return truth(t.top > 0) + 2*truth(slices.ContainsFunc(t.rows[t.top:], func(row sketch) bool { return row.odd }))
}

func (f *finder) try(rows sample, separator byte, own bool) {
	top, certain := rows.title()
	// The option header says that the first row names the fields, or that it is data.
	if header := f.options.Header; top > 0 && header != nil && rows.regular() && (!certain || !*header) {
		top = 0
	}
	switch {
	case top > 0 && !certain && !own:
		f.hint = fmt.Sprintf("it was read as one column, though the lines from %d on would divide at %q", rows[top].line, separator)
	case top > 0:
		f.tables = append(f.tables, table{layout{separator, rows[top].line - 1}, rows, top, certain})
	case rows.regular():
		f.tables = append(f.tables, table{layout{separator, f.skip}, rows, 0, true})
	case len(rows) > 0 && len(rows[0].typed) > 1 && !f.ragged:
		f.fallback.separator, f.ragged = separator, true
	case own && len(rows) > 2 && f.options.Header == nil:
		apart := rows[1].gap && rows[1].words[0] && !slices.ContainsFunc(rows[2:], func(row sketch) bool { return row.gap })
		if apart || rows[0].comment && strings.HasPrefix(rows[0].start, `"# `) {
			f.doubt = fmt.Errorf("line %d, %s, may be a title or the header: give the option skip to pass over it, or else the option header as true", rows[0].line, rows[0].start)
		}
	}
}

func (f *finder) choose(d dialect) (layout, error) {
	slices.SortStableFunc(f.tables, func(a, b table) int { return cmp.Compare(a.doubt(), b.doubt()) })
	if len(f.tables) == 0 {
		if f.hint != "" && !f.ragged {
			f.options.Tell("%s", f.hint)
		}
		return f.fallback, f.doubt
	}
	best := f.tables[0]
	for _, other := range f.tables[1:] {
		if d == ',' && other.separator != '|' && other.doubt() == best.doubt() && len(best.rows) > best.top+1 {
			return layout{}, fmt.Errorf("line %d and those below it divide evenly at both %q and %q: give the option separator",
				best.rows[best.top].line, best.separator, other.separator)
		}
	}
	if !best.certain {
		return layout{}, fmt.Errorf("line %d, %s, may be a title or the header: give the option skip as %d to pass over it, or else %s",
			best.rows[0].line, best.rows[0].start, best.skip, map[bool]string{true: "the option header as true", false: "the option separator"}[best.rows.regular()])
	}
	if best.top > 0 {
		var lines tally
		for _, row := range best.rows[:best.top] {
			lines.add(row.line)
		}
		f.options.Tell("passed over %s above the table, starting with %s", lines.spell("line"), best.rows[0].start)
	}
	return best.layout, nil
}

// checkWidth refuses a row that lacks a cell under a name, or has one beyond the first row.
func checkWidth(cells []cell, least, most, line, firstLine int) error {
	if len(cells) >= least && !slices.ContainsFunc(cells[min(most, len(cells)):], func(c cell) bool { return !c.blank() }) {
		return nil
	}
	return fmt.Errorf("line %d has %d cells, but line %d has %d: if the table starts lower or has another separator, give the option skip or the option separator",
		line, len(cells), firstLine, most)
}
