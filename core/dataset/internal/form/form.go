// Package form describes the tree of a file's records, apart from their values.
//
// A dataset that was made from names has the tree that they imply. One that was
// read from a file keeps the file's tree beside its fields. So a column may have
// any name, and what fields do not show, such as nullability and metadata, is
// there again when the dataset is saved.
package form

import (
	"slices"
	"strings"

	"github.com/wicklua/wick/core/utf8buf"
)

// Kind is the form of a node's items.
type Kind uint8

// The kinds of node.
const (
	Leaf Kind = iota
	Struct
	List
)

// A Node is one place in the records. The root is a Struct. Nodes do not change
// once a schema has them.
type Node struct {
	Name     string // in a parent that is a Struct
	Kind     Kind
	Size     int  // of every list, or 0 if it may vary
	Map      bool // whether each item of the lists is a key and a value
	Children []*Node
	Traits

	// Path is what options and messages call the node. Field holds the values
	// of a Leaf or the lengths of a List, and Mask its nulls. A List with no
	// Field is an axis of the Leaf under it. The dataset need not have them all.
	Path, Field, Mask string

	// Type spells the type of a Leaf, and Origin is the file that it came from.
	// They serve to reconcile part files, and are not saved.
	Type, Origin string
}

// NullType is the Type of a leaf that is never anything but null.
const NullType = "null"

// Member returns the child with a name, or nil. It is likely to be the i-th.
func (n *Node) Member(name string, i int) *Node {
	if n == nil {
		return nil
	}
	if i >= len(n.Children) || n.Children[i].Name != name {
		if i = slices.IndexFunc(n.Children, func(child *Node) bool { return child.Name == name }); i < 0 {
			return nil
		}
	}
	return n.Children[i]
}

// Traits are what a file says of a node, though its values do not depend on it.
type Traits struct {
	Nullable bool
	Masked   bool   // whether a dataset has a mask for it, which it then keeps; not saved
	Unnamed  bool   // whether the file has no name where the node has field_1
	Variant  string // one of the constants below, or ""
	Ordered  bool   // whether a dictionary's order, or that of a map's keys, has meaning
	Shape    []int  // of the tensor that a fixed-size list holds

	// Index is Arrow's name for the indices, if a Leaf has a dictionary, and
	// Categories are the bytes of the entries of that, if they are few.
	Index      string
	Categories *utf8buf.Strings

	Annotation string // Parquet's encoding of a logical type that only Parquet has
	Metadata   Metadata
}

// The variants. Those of intervals belong to a Struct of their parts.
const (
	Large        = "large"
	View         = "view"
	LargeView    = "large view"
	RunEnds      = "run ends"
	Int96        = "int96"
	Months       = "month_interval"
	DayTime      = "day_time_interval"
	MonthDayNano = "month_day_nano_interval"
)

// Metadata is keys and their values, in order.
type Metadata [][2]string

// The keys under which Arrow keeps an extension type.
const (
	ExtensionName = "ARROW:extension:name"
	ExtensionData = "ARROW:extension:metadata"
)

// Get returns the value of a key, or "".
func (m Metadata) Get(key string) string {
	for _, pair := range m {
		if pair[0] == key {
			return pair[1]
		}
	}
	return ""
}

// Without returns a copy that lacks the given keys.
func (m Metadata) Without(keys ...string) Metadata {
	return slices.DeleteFunc(slices.Clone(m), func(pair [2]string) bool { return slices.Contains(keys, pair[0]) })
}

// Altered returns what still holds of a file's metadata once its columns have
// changed. Spark, Avro and others restate the schema there, and would trust that.
func (m Metadata) Altered() Metadata {
	return slices.DeleteFunc(slices.Clone(m), func(pair [2]string) bool {
		return slices.ContainsFunc([]string{"schema", "row.metadata", "parquet.proto", "parquet.thrift", "huggingface"},
			func(sign string) bool { return strings.Contains(pair[0], sign) })
	})
}

// A Part tells the reader of one file about the source that the file belongs to.
type Part struct {
	// Describe, if set, is given the file's tree in place of any records, and
	// returns the error that ends the reading.
	Describe func(*Node) error

	// Common, if set, is the tree that the records must be given.
	Common *Node

	// Keys are further columns, which the names of the file's folders give.
	Keys []Key

	// Expect, if set, is told how many records the file claims, before the first.
	Expect func(records int)

	// Transient says that each chunk is copied at once, so its memory can be reused.
	Transient bool
}

// Announce calls Expect, if there is one.
func (p Part) Announce(records int) {
	if p.Expect != nil {
		p.Expect(records)
	}
}

// A Key is a column that has one value throughout a file.
type Key struct {
	Name, Type, Value string
	Null              bool
}
