package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// A reader goes through one file twice: for the types, and for the values.
type reader struct {
	env     *work.Env
	file    dataset.File
	options dataset.ReadOptions
	layout

	surveys []survey
	padded  bool // whether the header has a space after each separator, and so the data too
}

func (d dialect) read(env *work.Env, file dataset.File, options dataset.ReadOptions, emit func(*dataset.Dataset) error) (err error) {
	r := reader{env: env, file: file, options: options}
	if r.layout, err = d.findLayout(env, file, &options); err != nil {
		return err
	}
	err = r.eachRow(func(cells []cell, line int) error {
		for i := range r.surveys {
			r.surveys[i].observe(cells[i], line)
		}
		return nil
	})
	if err != nil {
		return err
	}
	flattener := nested.NewFlattener(env, options, nil)
	columns, err := r.plan(flattener)
	if err != nil {
		return err
	}
	rows, size := 0, 0
	flush := func() error {
		root := &nested.Node{Kind: nested.Struct, Len: rows}
		for i := range columns {
			root.Children = append(root.Children, columns[i].take())
		}
		rows, size = 0, 0
		chunk, err := flattener.Flatten(root)
		if err != nil {
			return err
		}
		return emit(chunk)
	}
	err = r.eachRow(func(cells []cell, line int) error {
		for i := range columns {
			c := &columns[i]
			if err := c.add(&r, cells[c.index]); err != nil {
				return fmt.Errorf("line %d, field %q: %w", line, c.name, err)
			}
			size += 9 + len(cells[c.index].text)
		}
		if rows++; size >= nested.ChunkBytes {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// eachRow visits the rows of data. On the first pass it also reads the header.
func (r *reader) eachRow(visit func(cells []cell, line int) error) error {
	s, err := open(r.env, r.file, &r.options, r.separator, r.skip)
	if err != nil {
		return err
	}
	hasHeader, firstLine := r.options.Header == nil || *r.options.Header, 0
	for rows := 0; r.options.Limit <= 0 || rows < r.options.Limit; {
		cells, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if firstLine == 0 {
			if firstLine = s.line; r.surveys == nil {
				r.start(cells, hasHeader)
			}
			if hasHeader {
				continue
			}
		}
		if err := checkWidth(cells, len(r.surveys), s.line, firstLine); err != nil {
			return err
		}
		if err := visit(cells, s.line); err != nil {
			return err
		}
		rows++
	}
	return nil
}

func (r *reader) start(cells []cell, isHeader bool) {
	for isHeader && len(cells) > 1 && cells[len(cells)-1].blank() {
		cells = cells[:len(cells)-1]
	}
	r.surveys = make([]survey, len(cells))
	for i, c := range cells {
		s := &r.surveys[i]
		if s.possible = asAnything; !isHeader {
			continue
		}
		name := c.text
		if !c.quoted {
			name = bytes.TrimSpace(name)
			r.padded = r.padded || i > 0 && bytes.HasPrefix(c.text, []byte(" "))
		}
		s.name, s.looksNumber = string(r.unescape(name)), !c.quoted && readingsOf(name, asNumber) != 0
	}
}

func (r *reader) unescape(text []byte) []byte {
	if r.options.Verbatim {
		return text
	}
	return unescape(text)
}

// plan decides what each wanted column holds.
func (r *reader) plan(flattener *nested.Flattener) ([]column, error) {
	settleQuotes(r.surveys)
	names := make([]string, len(r.surveys))
	for i := range r.surveys {
		s := &r.surveys[i]
		if s.looksNumber && r.options.Header == nil && s.possible&asNumber != 0 {
			return nil, fmt.Errorf("the first row has the number %s where a name should be: give the option header as true or false", s.name)
		}
		names[i], s.name = s.name, nested.Member("", s.name, i)
		if typ, asked := r.options.TypeOf(s.name); asked && typ == dataset.String || !flattener.Wants(s.name) {
			s.possible = 0
		} else if err := s.checkStrays(); err != nil && !asked {
			return nil, err
		}
	}
	chosen, err := flattener.Choose(names)
	decimal := r.options.Decimal
	if decimal == 0 && err == nil {
		decimal, err = decimalMark(r.surveys, r.separator)
	}
	var columns []column
	for _, i := range chosen {
		s := &r.surveys[i]
		c := column{index: i, name: s.name, typ: s.typ(decimal), decimal: decimal, nullable: nested.PolicyOf(r.options, s.name).Allowed()}
		if s.possible&asNumber == asPointNumber && r.options.Decimal == 0 {
			c.decimal = '.'
		}
		switch typ, asked := r.options.TypeOf(s.name); {
		case !asked:
		case typ == dataset.String || typ == dataset.Bool:
			c.typ = typ
		case typ.IsFloat():
			c.typ = dataset.Double
		default:
			c.typ = dataset.Long
		}
		columns = append(columns, c)
	}
	return columns, err
}

// A column gathers the values of one field.
type column struct {
	index    int
	name     string
	typ      dataset.Type // Long, Double, Bool or String
	decimal  byte
	nullable bool // whether an empty cell among strings is a null

	valid []byte
	words []int64 // integers, booleans or the bits of doubles
	texts utf8buf.Builder
}

func (c *column) add(r *reader, in cell) (err error) {
	var present bool
	text := bytes.TrimSpace(in.text)
	if c.typ == dataset.String {
		if in.quoted || !r.padded {
			text = in.text
		}
		present = in.quoted || len(text) > 0 || !c.nullable
		err = c.texts.Add(r.env, r.unescape(text))
	} else {
		var word int64
		if present = !isNull(text); present {
			word, err = c.parse(text)
		}
		if err == nil {
			c.words, err = grow.Append(r.env, c.words, word)
		}
	}
	if c.valid = append(c.valid, 0); present {
		c.valid[len(c.valid)-1] = 1
	}
	return err
}

func (c *column) parse(text []byte) (int64, error) {
	if truth, ok := parseBool(text); ok && c.typ == dataset.Bool {
		if truth {
			return 1, nil
		}
		return 0, nil
	}
	n, ok := parseNumber(text, c.decimal, false)
	if ok && c.typ == dataset.Double {
		return int64(math.Float64bits(n.float)), nil
	}
	if !n.whole && math.Abs(n.float) < 1<<53 && n.float == math.Trunc(n.float) {
		n.integer, n.whole = int64(n.float), true
	}
	if !ok || !n.whole || c.typ == dataset.Bool && n.integer&^1 != 0 {
		return 0, &dataset.ConvertError{Value: string(text), To: c.typ}
	}
	return n.integer, nil
}

// take hands over what the column has gathered.
func (c *column) take() *nested.Node {
	n := &nested.Node{Name: c.name, Len: len(c.valid), Valid: c.valid, Values: dataset.FromSlice(c.words), As: &c.typ}
	switch c.typ {
	case dataset.String:
		n.Values = dataset.FromStrings(c.texts.Strings())
	case dataset.Double:
		n.Values, _ = dataset.FromBytes(dataset.Double, n.Values.Bytes(), n.Len) // the sizes agree
	}
	c.valid, c.words, c.texts = nil, nil, utf8buf.Builder{}
	return n
}
