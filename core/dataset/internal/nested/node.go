// Package nested is the tree of arrays that stands between a dataset and every
// format with lists, structs and nulls.
//
// A reader builds a [Node] for each few megabytes of its file, and a
// [Flattener] turns that into fields. A writer is a [Sink], or starts from [Tree]. So the rules
// for names, nulls and types are here, once, for all the formats:
//
//	struct p {a, b}          p:a  p:b
//	list x of T              x:lengths, and T under x:values
//	map m                    m:lengths  m:values:keys  m:values:values
//	fixed-size list          an inner axis, if it holds numbers
//	nulls in n               n.mask
//
// Where one of those names is taken by a column, it gets an underscore.
package nested

import (
	"sort"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
)

// The kinds of node.
const (
	Leaf   = form.Leaf
	Struct = form.Struct
	List   = form.List
)

// A Node is a run of items of one form. The root is a Struct, whose items are
// the records.
type Node struct {
	Name string // in a parent that is a Struct
	Kind form.Kind
	Len  int
	form.Traits

	// Valid is nil, or has a byte for each item, which is 0 for a null. From a
	// reader, a null list is empty, a null number is 0, and the members of a
	// null struct are null.
	Valid []byte

	// Children are the members of a Struct, each as long as it is, or the one
	// node with the items of all the lists.
	Children []*Node

	// Bounds are the running sum of a List's lengths, from any first value.
	// They may be nil if Size is set.
	Bounds []int64
	Size   int  // of every list that is not null, or 0 if it may vary
	Map    bool // whether each item of the lists is a key and a value

	Values dataset.Column // the scalars or strings of a Leaf
	As     *dataset.Sort  // what Values should become, unless the caller says otherwise
}

// Named gives n its name as member i of a struct, and returns it.
func (n *Node) Named(name string, i int) *Node {
	n.Name, n.Unnamed = Member("", name, i), name == ""
	return n
}

// sort returns the type that a Leaf has in its file.
func (n *Node) sort() dataset.Sort {
	if n.As != nil {
		return *n.As
	}
	return n.Values.Sort()
}

// bare returns the form of n without its children.
func (n *Node) bare(path string) *form.Node {
	return &form.Node{Name: n.Name, Kind: n.Kind, Size: n.Size, Map: n.Map, Traits: n.Traits, Path: path}
}

// Form returns the form of n, with its types.
func (n *Node) Form(path string) *form.Node {
	f := n.bare(path)
	if n.Kind == Leaf {
		f.Type = n.sort().String()
	}
	for i, child := range n.Children {
		inner := path + ":values"
		if n.Kind == Struct {
			inner = Member(path, child.Name, i)
		}
		f.Children = append(f.Children, child.Form(inner))
	}
	return f
}

// Item returns the node with the items of a List.
func (n *Node) Item() *Node { return n.Children[0] }

// Null reports whether item i is null.
func (n *Node) Null(i int) bool { return n.Valid != nil && n.Valid[i] == 0 }

// Start returns the index of the first item of list i, where i may be Len.
func (n *Node) Start(i int) int {
	if n.Bounds == nil {
		return i * n.Size
	}
	return int(n.Bounds[i] - n.Bounds[0])
}

// bounds returns the Bounds that lists of a fixed size imply.
func (n *Node) bounds() []int64 {
	bounds := make([]int64, n.Len+1)
	for i := range bounds {
		bounds[i] = int64(i * n.Size)
	}
	return bounds
}

// owner returns the list that holds an item.
func (n *Node) owner(item int) int {
	return sort.Search(n.Len, func(i int) bool { return n.Start(i+1) > item })
}

// solid reports whether the items are numbers, or arrays of them of one shape.
func (n *Node) solid() bool {
	if n.Kind == List {
		return n.Size > 0 && n.Item().solid()
	}
	return n.Kind == Leaf && n.Values.Type() != dataset.String
}

// bytes returns about how much memory the node holds.
func (n *Node) bytes() int {
	total := len(n.Valid) + 8*len(n.Bounds) + len(n.Values.Bytes())
	if texts := n.Values.Strings(); texts.Len() > 0 {
		total += 8*texts.Len() + len(texts.Data())
	}
	for _, child := range n.Children {
		total += child.bytes()
	}
	return total
}

// ChunkBytes is about how much a reader or a writer holds at a time.
const ChunkBytes = 2 << 20

// FirstChunk is how many records to read before anything is known of their size.
const FirstChunk = 16

// NextChunk returns how many records to read next, judging by those in root.
func NextChunk(root *Node) int {
	return max(min(root.Len*ChunkBytes/(root.bytes()+root.Len+1), 8*max(root.Len, FirstChunk)), 1)
}

// Member returns the field name of member i of the struct at path, which is ""
// for the root. A member with no name is numbered.
func Member(path, name string, i int) string {
	if name == "" {
		name = "field_" + strconv.Itoa(i+1)
	}
	if path == "" {
		return name
	}
	return path + ":" + name
}

// implied is Member as [Aliases] spell it, where one that would pass for a
// lengths field has an underscore.
func implied(path, name string) string {
	if name == "lengths" || strings.HasSuffix(name, ":lengths") {
		name += "_"
	}
	return Member(path, name, 0)
}

// Bits packs a bit for each byte, from the lowest, which is set unless that is 0.
func Bits(bytes []byte) []byte {
	bits := make([]byte, (len(bytes)+7)/8)
	for i, b := range bytes {
		bits[i/8] |= min(b, 1) << (i % 8)
	}
	return bits
}
