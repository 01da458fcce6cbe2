// Package record converts between datasets and rows.
//
// A [Row] is one record as a flat run of tokens, in the order that JSON would
// spell it. [Rows] gives those of a dataset. The other way takes two passes: a
// [Shape] observes rows to infer their fields and types, and its [Builder]
// then gathers them into datasets.
//
// A struct is a prefix of field names, a list is a lengths field and its
// values, a map is a list of [key, value] pairs, and an item with inner axes is
// lists within lists. A field with a mask has nulls.
//
// The package is exported only for wick's formats and its Lua module, and may
// change in any release.
package record

import (
	"iter"
	"math"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/digits"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// Kind is the form of a value.
type Kind uint8

// The kinds of value.
const (
	Null   Kind = iota
	Bool        // in Int, as 0 or 1
	Int         // in Int
	Float       // in Float
	Text        // in Text
	List        // of the next Len values
	Struct      // of the next Len values, each with a Key
	Empty       // a list or a struct with nothing in it, which Lua cannot tell apart
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a number", "a string", "a list", "a struct", "an empty table"}[k]
}

// A Token is one value, or the start of a list or a struct.
type Token struct {
	Kind Kind

	// Typed says that the value came from a column or a tensor. A number then
	// has that one's Type, and a list may be one of its axes.
	Typed bool
	Type  dataset.Type

	// Unsigned says that Int has the bits of a uint64.
	Unsigned bool

	Len   int
	Int   int64
	Float float64
	Key   []byte

	// Text is a string, the spelling of a number that was parsed, or the digits of a
	// decimal, for which Float is only the nearest.
	Text []byte
}

// A Row is a Struct token and all that it contains.
type Row []Token

// skip returns what follows the first value.
func (r Row) skip() Row {
	for pending := 1; pending > 0; r = r[1:] {
		pending += r[0].Len - 1
	}
	return r
}

// Rows yields each record of d, and ends after its first error. A row is valid
// until the next, and must not be changed. Times are counts of their unit.
func Rows(env *work.Env, d *dataset.Dataset) iter.Seq2[Row, error] { return rows(env, d, false) }

// SpeltRows is [Rows] for a text file, in which times, UUIDs and binary values are
// strings, as [dataset.Column.AppendValue] spells them.
func SpeltRows(env *work.Env, d *dataset.Dataset) iter.Seq2[Row, error] { return rows(env, d, true) }

func rows(env *work.Env, d *dataset.Dataset, spelt bool) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		root, _, err := nested.Tree(d.Snapshot())
		if err != nil {
			yield(nil, err)
			return
		}
		s, top := speller{env: env, spelt: spelt}, sourceOf(root)
		for i := range root.Len {
			s.row, s.texts = s.row[:0], s.texts[:0]
			if err := s.spell(top, i, nil, false); err != nil {
				yield(nil, err)
				return
			}
			if !yield(s.row, nil) {
				return
			}
		}
	}
}

// A source is a node, with what every row would otherwise work out again.
type source struct {
	*nested.Node
	key     []byte
	meaning dataset.Meaning
	sources []*source
}

func sourceOf(n *nested.Node) *source {
	s := &source{Node: n, key: []byte(n.Name), meaning: n.Values.Logical().Meaning}
	for _, child := range n.Children {
		s.sources = append(s.sources, sourceOf(child))
	}
	return s
}

type speller struct {
	env    *work.Env
	row    Row
	tokens int
	spelt  bool
	texts  []byte // backs those of the row that no column has
}

func (s *speller) spell(n *source, i int, key []byte, isPair bool) (err error) {
	if s.tokens++; s.tokens&0xfff == 0 {
		if err := s.env.Err(); err != nil {
			return err
		}
	}
	if s.row, err = grow.Room(s.env, s.row, 1); err != nil {
		return err
	}
	s.row = append(s.row, Token{Key: key})
	switch token := &s.row[len(s.row)-1]; {
	case n.Null(i):
	case n.Kind == nested.Leaf:
		token.set(&n.Values, i)
		if n.meaning != dataset.Plain {
			s.interpret(token, n, i)
		}
	case n.Kind == nested.List:
		from, to := n.Start(i), n.Start(i+1)
		token.Kind, token.Len, token.Typed = List, to-from, n.Size > 0
		for j := from; j < to && err == nil; j++ {
			err = s.spell(n.sources[0], j, nil, n.Map)
		}
	default:
		if token.Kind, token.Len = Struct, len(n.sources); isPair {
			token.Kind = List
		}
		for j := 0; j < len(n.sources) && err == nil; j++ {
			err = s.spell(n.sources[j], i, n.sources[j].key, false)
		}
	}
	return err
}

// interpret gives a token what the logical type of its leaf makes of it.
func (s *speller) interpret(t *Token, n *source, i int) {
	if t.Unsigned = n.meaning == dataset.Unsigned; t.Unsigned || n.meaning != dataset.Decimal && !s.spelt {
		return
	}
	start := len(s.texts)
	s.texts = n.Values.AppendValue(s.texts, i)
	if t.Kind, t.Text = Text, s.texts[start:]; n.meaning == dataset.Decimal {
		if _, isNumber := digits.Parse(t.Text); isNumber || t.Type == dataset.Double {
			t.Kind, t.Type, t.Float = Float, dataset.Double, digits.Float(t.Text)
		}
	}
}

// Exact returns a Float token as an integer if it is one that 64 bits hold, and
// tells whether Float itself stands for the number. Only a decimal can be inexact.
func (t *Token) Exact() (integer int64, isInteger, held bool) {
	n, isDecimal := digits.Parse(t.Text)
	if !isDecimal {
		return 0, false, true
	}
	integer, isInteger = n.Int64(0)
	return integer, isInteger, n.HeldBy(t.Float, 64) && (n.Exponent < 0 || math.Abs(t.Float) <= 1<<53)
}

// set makes t element i of a column.
func (t *Token) set(column *dataset.Column, i int) {
	switch t.Typed, t.Type = true, column.Type(); {
	case t.Type == dataset.String:
		t.Kind, t.Text = Text, column.Strings().At(i)
	case t.Type == dataset.Bool:
		t.Kind, t.Int = Bool, min(column.At(i).Int(), 1)
	case t.Type.IsFloat():
		t.Kind, t.Float = Float, column.At(i).Float()
	default:
		t.Kind, t.Int = Int, column.At(i).Int()
	}
}

// AppendColumn appends the tokens of a list with all the items of a column.
// Lists like it become an inner axis if they all have one length.
func AppendColumn(env *work.Env, row Row, key []byte, column dataset.Column) (Row, error) {
	d, err := dataset.New(env, []string{"items"}, []dataset.Column{column})
	if err != nil {
		return row, err
	}
	root, _, err := nested.Tree(d)
	if err != nil {
		return row, err
	}
	s, items := speller{env: env}, sourceOf(root.Item())
	s.row, err = grow.Append(env, row, Token{Kind: List, Typed: true, Len: column.Len(), Key: key})
	for i := 0; i < column.Len() && err == nil; i++ {
		err = s.spell(items, i, nil, false)
	}
	return s.row, err
}
