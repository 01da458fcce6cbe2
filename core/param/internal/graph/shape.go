package graph

import (
	"slices"
	"strconv"
	"strings"
)

// Open stands for a size that is not known. No arithmetic on sizes that a file
// can hold comes to it.
const Open = -1 << 62

// The limits on a shape, which keep all arithmetic on sizes from overflowing.
const (
	maxSize     = 1<<31 - 1 // ncnn's own
	maxElements = 1 << 40
	saturated   = 1 << 60
)

// A Shape has the size of each axis. It is nil if not even their number is known.
type Shape []int

// OpenShape returns a shape of which only the rank is known.
func OpenShape(rank int) Shape { return slices.Repeat(Shape{Open}, rank) }

// Product multiplies sizes, of which any may be [Open]. It saturates far above any valid size.
func Product(sizes ...int) int {
	product := 1
	for _, size := range sizes {
		switch {
		case size == Open:
			return Open
		case size > 0 && product > saturated/size:
			product = saturated
		default:
			product *= size
		}
	}
	return product
}

// Sum adds sizes, of which any may be [Open].
func Sum(sizes ...int) int {
	sum := 0
	for _, size := range sizes {
		if size == Open {
			return Open
		}
		sum = min(sum+size, saturated)
	}
	return sum
}

// Differ reports whether two sizes are known, and are not the same.
func Differ(a, b int) bool { return a != b && a != Open && b != Open }

// Len returns the number of elements, or [Open].
func (s Shape) Len() int {
	if s == nil {
		return Open
	}
	return Product(s...)
}

// KnownLen returns the product of the sizes that are known, which divides the number of elements.
func (s Shape) KnownLen() int {
	return Product(slices.DeleteFunc(slices.Clone(s), func(size int) bool { return size == Open })...)
}

// Known reports whether every size is.
func (s Shape) Known() bool { return s.Len() != Open }

// Valid reports whether a tensor can have the sizes that are known.
func (s Shape) Valid() bool {
	return !slices.ContainsFunc(s, func(size int) bool { return size != Open && (size < 1 || size > maxSize) }) &&
		s.KnownLen() <= maxElements
}

// Last returns the size of the last axis.
func (s Shape) Last() int { return s[len(s)-1] }

// With returns a copy in which one axis has another size.
func (s Shape) With(axis, size int) Shape {
	s = slices.Clone(s)
	s[axis] = size
	return s
}

// Merge returns what is known of two shapes that must be equal, or false if they cannot be.
func (s Shape) Merge(other Shape) (Shape, bool) {
	if s == nil || other == nil {
		return slices.Concat(s, other), true
	}
	if len(s) != len(other) {
		return nil, false
	}
	merged := make(Shape, len(s))
	for i := range s {
		if Differ(s[i], other[i]) {
			return nil, false
		}
		merged[i] = max(s[i], other[i])
	}
	return merged, true
}

// around returns the numbers of elements before some axes, within them and after them.
func (s Shape) around(from, to int) (outer, n, inner int) {
	return Product(s[:from]...), Product(s[from:to]...), Product(s[to:]...)
}

// String returns text such as "3x224x224" or "16x?x?", and "?" for nil.
func (s Shape) String() string {
	if s == nil {
		return "?"
	}
	sizes := make([]string, len(s))
	for i, size := range s {
		if sizes[i] = "?"; size != Open {
			sizes[i] = strconv.Itoa(size)
		}
	}
	return strings.Join(sizes, "x")
}
