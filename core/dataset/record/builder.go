package record

import (
	"fmt"
	"math"
	"strconv"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// A Builder gathers rows into datasets. It is for one goroutine, and is of no
// further use after an error.
type Builder struct {
	env       *work.Env
	root      *column
	flattener *nested.Flattener
	round     bool
	bytes     int
	scratch   []byte
}

// A column gathers the values at one place in the rows.
type column struct {
	kind Kind
	path string
	node nested.Node // all but the contents

	children []*column
	index    map[string]int
	open     bool // whether a struct passes over members that it does not know
	isPair   bool // whether a struct also takes a list of its two members

	valid []byte
	words []int64 // integers, booleans, the bits of doubles, or the bounds of lists
	texts utf8buf.Builder
}

func (c *column) add(name string, member *column) {
	member.node.Name, c.index[name] = name, len(c.children)
	c.children = append(c.children, member)
}

// Like returns a builder of records with the fields, types and shapes of model.
// They may have nulls where it has masks.
func Like(env *work.Env, model *dataset.Dataset) (*Builder, error) {
	model, err := model.Slice(0, 0)
	if err != nil {
		return nil, err
	}
	root, aliases, err := nested.Tree(model)
	if err != nil {
		return nil, err
	}
	flattener := nested.NewFlattener(env, dataset.ReadOptions{}, aliases)
	return &Builder{env: env, root: columnLike(root, ""), flattener: flattener}, nil
}

func columnLike(n *nested.Node, path string) *column {
	c := &column{path: path, node: nested.Node{Size: n.Size, Map: n.Map, Traits: n.Traits}}
	switch sort := n.Values.Sort(); {
	case n.Kind == nested.List:
		c.kind, c.children = List, []*column{columnLike(n.Item(), path+":values")}
		c.children[0].isPair = n.Map
	case n.Kind == nested.Struct:
		c.kind, c.index = Struct, map[string]int{}
		for i, child := range n.Children {
			c.add(child.Name, columnLike(child, nested.Member(path, child.Name, i)))
		}
	case sort.Logical.Meaning == dataset.Null:
		c.kind = Float
	case sort.Type == dataset.String || sort.Logical.Meaning != dataset.Plain:
		c.kind, c.node.As = Text, &sort
	case sort.Type.IsFloat():
		c.kind, c.node.As = Float, &sort
	default:
		c.kind, c.node.As = Int, &sort
	}
	return c
}

// FromText says that the rows come from a text file, in which binary values are base64.
func (b *Builder) FromText() { b.flattener.FromText() }

// Add takes the next row.
func (b *Builder) Add(row Row) error {
	if row[0].Kind != Struct && row[0].Kind != Empty {
		return fmt.Errorf("a record must have named fields, but this is %v", row[0].Kind)
	}
	_, err := b.add(b.root, row)
	return err
}

// Full reports whether a few megabytes have been added since the last Flush.
func (b *Builder) Full() bool { return b.bytes >= nested.ChunkBytes }

// Flush returns the rows that were added since it was last called.
func (b *Builder) Flush() (*dataset.Dataset, error) {
	b.bytes = 0
	root, err := b.root.take()
	if err != nil {
		return nil, err
	}
	return b.flattener.Flatten(root)
}

var null = Row{{}}

func (b *Builder) add(c *column, row Row) (rest Row, err error) {
	t, rest := &row[0], row[1:]
	if len(c.valid)&0xfff == 0xfff {
		if err := b.env.Err(); err != nil {
			return nil, err
		}
	}
	if c.valid, err = grow.Append(b.env, c.valid, min(byte(t.Kind), 1)); err != nil {
		return nil, err
	}
	b.bytes += 9 + len(t.Text)
	absent := t.Kind == Null || t.Kind == Empty && c.kind >= List
	var word int64
	switch {
	case c.kind == Struct && (absent || t.Kind == Struct || c.isPair && t.Kind == List && t.Len == 2):
		return b.addMembers(c, t, rest)
	case c.kind == List && (absent || t.Kind == List):
		for i := 0; i < t.Len && err == nil; i++ {
			rest, err = b.add(c.children[0], rest)
		}
		word = int64(len(c.children[0].valid))
	case c.kind == Text && t.Kind <= Text:
		return rest, c.texts.Add(b.env, b.spelling(t))
	case absent:
	case c.kind == Float && t.Kind == Float:
		word = int64(math.Float64bits(t.Float))
	case c.kind == Float && t.Kind == Int && t.inexact() && !b.round:
		return nil, fmt.Errorf("field %q holds floating numbers, which would round %s", c.path, b.spelling(t))
	case c.kind == Float && t.Kind == Int:
		word = int64(math.Float64bits(float64(t.Int)))
	case c.kind <= Int && t.Kind <= Int && !t.huge():
		word = t.Int
	case c.kind == Int && t.Kind == Text:
		if word, err = strconv.ParseInt(string(t.Text), 10, 64); err == nil {
			break
		}
		fallthrough
	default:
		return nil, c.mismatch(t, b.spelling(t))
	}
	if err == nil {
		c.words, err = grow.Append(b.env, c.words, word)
	}
	return rest, err
}

func (c *column) mismatch(t *Token, spelling []byte) error {
	if c.kind == Int && t.Kind <= Text {
		return fmt.Errorf("field %q holds integers, and %.60q is not one", c.path, spelling)
	}
	return fmt.Errorf("field %q is %v here, where it should be %v", c.path, t.Kind, c.kind)
}

func (b *Builder) addMembers(c *column, t *Token, rest Row) (_ Row, err error) {
	for i := 0; i < t.Len && err == nil; i++ {
		key, j, known := rest[0].Key, i, true
		if t.Kind == Struct && (i >= len(c.children) || c.children[i].node.Name != string(key) || c.open) {
			j, known = c.index[string(key)]
		}
		switch {
		case !known && c.open:
			rest = rest.skip()
		case !known:
			err = fmt.Errorf("there is no field %q", nested.Member(c.path, string(key), i))
		case len(c.children[j].valid) == len(c.valid):
			err = fmt.Errorf("field %q appears twice", c.children[j].path)
		default:
			rest, err = b.add(c.children[j], rest)
		}
	}
	for i := 0; i < len(c.children) && err == nil; i++ {
		if len(c.children[i].valid) < len(c.valid) {
			_, err = b.add(c.children[i], null)
		}
	}
	return rest, err
}

// spelling returns a scalar as text, which is valid until the next call.
func (b *Builder) spelling(t *Token) []byte {
	switch b.scratch = b.scratch[:0]; {
	case t.Kind == Text || t.Text != nil:
		return t.Text
	case t.Kind == Bool:
		b.scratch = strconv.AppendBool(b.scratch, t.Int != 0)
	case t.Unsigned:
		b.scratch = strconv.AppendUint(b.scratch, uint64(t.Int), 10)
	case t.Kind == Int:
		b.scratch = strconv.AppendInt(b.scratch, t.Int, 10)
	case t.Kind == Float:
		b.scratch = dataset.Double.AppendFloat(b.scratch, t.Float)
	}
	return b.scratch
}

// take hands over what the column has gathered.
func (c *column) take() (_ *nested.Node, err error) {
	n, words := c.node, dataset.FromSlice(c.words)
	n.Len, n.Valid = len(c.valid), c.valid
	switch c.kind {
	case Struct:
		n.Kind = nested.Struct
	case List:
		n.Kind, n.Bounds = nested.List, append([]int64{0}, c.words...)
	case Text:
		n.Values = dataset.FromStrings(c.texts.Strings())
	case Float:
		n.Values, err = dataset.FromBytes(dataset.Double, words.Bytes(), n.Len)
	case Bool:
		n.Values, err = words.Convert(nil, dataset.Bool, nil)
	default:
		n.Values = words
	}
	c.valid, c.words, c.texts = nil, nil, utf8buf.Builder{}
	n.Children = make([]*nested.Node, len(c.children))
	for i := 0; i < len(c.children) && err == nil; i++ {
		n.Children[i], err = c.children[i].take()
	}
	return &n, err
}
