package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/digits"
	"github.com/wicklua/wick/core/dataset/internal/form"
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
	named   int // the columns up to the last that has a name
	rows    int
	empty   tally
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
		r.rows++
		return nil
	})
	if err != nil {
		return err
	}
	if options.Part.Announce(r.rows); r.empty.count > 0 {
		options.Tell("passed over the empty %s", r.empty.spell("line"))
	}
	flattener := nested.NewFlattener(env, options, nil)
	flattener.FromText()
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
	if err := flush(); err != nil { // the fields come first, for whoever wants only those
		return err
	}
	err = r.eachRow(func(cells []cell, line int) error {
		for i := range columns {
			c := &columns[i]
			if err := c.add(&r, cells[c.index], line); err != nil {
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
	for _, c := range columns {
		if c.unescaped.count > 0 {
			options.Tell("field %q lost an apostrophe in %s, which kept a spreadsheet from running it: the option verbatim keeps that", c.name, c.unescaped.spell("line"))
		}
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
		if err := checkWidth(cells, r.named, len(r.surveys), s.line, firstLine); err != nil {
			return err
		}
		for len(cells) < len(r.surveys) {
			cells = append(cells, cell{})
		}
		if err := visit(cells, s.line); err != nil {
			return err
		}
		rows++
	}
	r.empty = s.empty
	return nil
}

func (r *reader) start(cells []cell, isHeader bool) {
	for r.named = len(cells); isHeader && r.named > 1 && cells[r.named-1].blank(); {
		r.named--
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
	for last := len(r.surveys) - 1; last >= r.named && !r.surveys[last].filled && !r.surveys[last].bare; last-- {
		r.surveys = r.surveys[:last] // a spare column, with neither a name nor anything in it
	}
	settleQuotes(r.surveys)
	names := make([]string, len(r.surveys))
	for i := range r.surveys {
		s := &r.surveys[i]
		if s.looksNumber && r.options.Header == nil && s.possible&asNumber != 0 {
			return nil, fmt.Errorf("the first row has the number %s where a name should be: give the option header as true or false", s.name)
		}
		names[i], s.name = s.name, nested.Member("", s.name, i)
		if sort, asked := r.options.SortOf(s.name); asked && sort == (dataset.Sort{Type: dataset.String}) || !flattener.Wants(s.name) {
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
		c := column{index: i, name: s.name, typ: s.typ(decimal), decimal: decimal, nullable: flattener.Allows(s.name)}
		c.unnamed = names[i] == "" && (r.options.Header == nil || *r.options.Header)
		if s.possible&asNumber == asPointNumber && r.options.Decimal == 0 {
			c.decimal = '.'
		}
		r.choose(&c, s)
		columns = append(columns, c)
	}
	return columns, err
}

// choose settles how the cells of a column are parsed, on their way to the type that is wanted.
func (r *reader) choose(c *column, s *survey) {
	part := &r.options.Part
	sort, asked := r.options.SortOf(s.name)
	switch common := part.Common.Member(s.name, c.index); {
	case !asked && !s.filled && part.Describe != nil:
		c.typ, c.vague = dataset.Double, true // the other parts will tell
	case !asked && !s.filled && common != nil && common.Type != dataset.String.String() && common.Type != form.NullType:
		c.typ, c.vague = dataset.Double, true
	case !asked:
		if c.typ == dataset.Double && s.overlong.count > 0 {
			r.options.Tell("field %q has more digits than a double keeps in %s: the option types can ask for a decimal", c.name, s.overlong.spell("line"))
		}
	case sort.Logical.Meaning == dataset.Binary:
		c.typ = dataset.String
	case sort.Logical.Meaning != dataset.Plain:
		c.typ, c.spelt = dataset.String, true
		c.number = sort.Logical.Meaning == dataset.Decimal || sort.Logical.Meaning == dataset.Unsigned
	case sort.Type == dataset.String || sort.Type == dataset.Bool:
		c.typ = sort.Type
	case sort.Type.IsFloat() && c.typ != dataset.Long:
		c.typ = dataset.Double
	default:
		c.typ = dataset.Long
	}
}

// A column gathers the values of one field.
type column struct {
	index    int
	name     string
	typ      dataset.Type // Long, Double, Bool or String
	decimal  byte
	nullable bool // whether an empty cell among strings is a null
	unnamed  bool
	vague    bool // whether it has only nulls, and takes its type from other files

	// Spelt strings will be parsed as a logical type, and may be numbers as this file writes them.
	spelt, number bool
	unescaped     tally

	valid []byte
	words []int64 // integers, booleans or the bits of doubles
	texts utf8buf.Builder
}

func (c *column) add(r *reader, in cell, line int) (err error) {
	var present bool
	text := bytes.TrimSpace(in.text)
	switch {
	case c.spelt:
		if present = !isNull(text); present && c.number {
			if plain, ok := ungroup(nil, text, c.decimal); ok {
				text = plain
			}
		}
		err = c.texts.Add(r.env, text)
	case c.typ == dataset.String:
		if in.quoted || !r.padded {
			text = in.text
		}
		present = in.quoted || len(text) > 0 || !c.nullable
		plain := r.unescape(text)
		if err = c.texts.Add(r.env, plain); len(plain) < len(text) {
			c.unescaped.add(line)
		}
	default:
		var word int64
		if present = !isNull(text); present {
			word, err = c.parse(text, r.options.Round)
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

func (c *column) parse(text []byte, round bool) (int64, error) {
	if truth, ok := parseBool(text); ok && c.typ == dataset.Bool {
		if truth {
			return 1, nil
		}
		return 0, nil
	}
	n, ok := parseNumber(text, c.decimal, false)
	if ok && (c.typ == dataset.Double && len(text) > 15 && bytes.IndexByte(text, c.decimal) < 0 || c.typ != dataset.Double && !n.whole) { // where the double may not be the number
		plain, _ := ungroup(nil, text, c.decimal)
		exact, isNumber := digits.Parse(plain)
		if c.typ != dataset.Double {
			n.integer, n.whole = exact.Int64(0)
			ok = isNumber
		} else if !round && isNumber && !bytes.ContainsAny(plain, ".eE") && !exact.HeldBy(n.float, 64) {
			return 0, fmt.Errorf("%.60q would be rounded as a Double: the option round allows that", text)
		}
	}
	if ok && c.typ == dataset.Double {
		return int64(math.Float64bits(n.float)), nil
	}
	if !ok || !n.whole || c.typ == dataset.Bool && n.integer&^1 != 0 {
		return 0, &dataset.ConvertError{Value: string(text), To: c.typ}
	}
	return n.integer, nil
}

// take hands over what the column has gathered.
func (c *column) take() *nested.Node {
	n := &nested.Node{Name: c.name, Len: len(c.valid), Valid: c.valid, Values: dataset.FromSlice(c.words), As: &dataset.Sort{Type: c.typ}}
	if n.Nullable, n.Unnamed = true, c.unnamed; c.vague {
		n.As.Logical.Meaning = dataset.Null
	}
	switch c.typ {
	case dataset.String:
		n.Values = dataset.FromStrings(c.texts.Strings())
	case dataset.Double:
		n.Values, _ = dataset.FromBytes(dataset.Double, n.Values.Bytes(), n.Len) // the sizes agree
	}
	c.valid, c.words, c.texts = nil, nil, utf8buf.Builder{}
	return n
}
