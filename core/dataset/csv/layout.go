package csv

import (
	"bytes"
	"fmt"
	"slices"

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
	line, cells int
	alone       bool // whether only its first cell has anything in it
	comment     bool // whether it starts with #
}

// isTitle reports whether a row at the top is not part of a table of the given
// width. Spreadsheets pad a title to that width, and then it differs from a row
// of data only if a header is to come.
func (s sketch) isTitle(width int, options *dataset.ReadOptions) bool {
	if s.cells != width {
		return s.alone || s.comment
	}
	return s.alone && (options.Header == nil || *options.Header)
}

// findLayout tries each likely separator on the first rows, and takes the one
// that cuts the most of them into the same number of cells.
func (d dialect) findLayout(env *work.Env, file dataset.File, options *dataset.ReadOptions) (layout, error) {
	s, err := open(env, file, options, 0, options.Skip)
	if err != nil {
		return layout{}, err
	}
	skip, candidates := s.lines.Number(), []byte{byte(d), ',', ';', '\t', '|'}
	if first, _, err := s.lines.Next(); err == nil && len(first) == 5 && bytes.EqualFold(first[:4], []byte("sep=")) {
		skip, candidates = skip+1, []byte{first[4]}
	}
	if options.Separator != 0 {
		candidates = []byte{options.Separator}
	}
	var best layout
	most := -1
	for _, separator := range candidates {
		rows := sample(env, file, options, separator, skip)
		width, count := commonWidth(rows)
		top := 0
		for width > 1 && top < len(rows)-1 && rows[top].isTitle(width, options) {
			top++
		}
		if width < 2 || rows[top].cells < 2 {
			count = 0
		}
		if count > most {
			most, best = count, layout{separator, skip}
			if top > 0 && count > 0 {
				best.skip = rows[top].line - 1
			}
		}
		if count == sampleRows {
			break
		}
	}
	return best, nil
}

// sample stops at an error, which the proper reading will meet again if it matters.
func sample(env *work.Env, file dataset.File, options *dataset.ReadOptions, separator byte, skip int) (rows []sketch) {
	s, err := open(env, file, options, separator, skip)
	for err == nil && len(rows) < sampleRows {
		var cells []cell
		if cells, err = s.next(); err == nil {
			alone := !slices.ContainsFunc(cells[1:], func(c cell) bool { return c.quoted || !c.blank() })
			comment := !cells[0].quoted && bytes.HasPrefix(cells[0].text, []byte("#"))
			rows = append(rows, sketch{s.line, len(cells), alone, comment})
		}
	}
	return rows
}

// commonWidth returns the number of cells that most rows have, and how many have it.
func commonWidth(rows []sketch) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		if counts[row.cells]++; counts[row.cells] >= count {
			width, count = row.cells, counts[row.cells]
		}
	}
	return width, count
}

// checkWidth refuses a row that does not match the first, but for empty cells at its end.
func checkWidth(cells []cell, width, line, firstLine int) error {
	if len(cells) >= width && !slices.ContainsFunc(cells[width:], func(c cell) bool { return !c.blank() }) {
		return nil
	}
	return fmt.Errorf("line %d has %d cells, but line %d has %d: if the table starts lower or has another separator, give the option skip or separator",
		line, len(cells), firstLine, width)
}
