package param

import (
	"math"
	"slices"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

// keepsShape reports whether each output is sure to have the shape of the first input.
func (l *Layer) keepsShape() bool {
	switch l.typeName {
	case splitType, "Noop", "Scale", "Eltwise":
		return true
	}
	return l.class.Flow == catalog.SameShape || l.typeName == "BinaryOp" && len(l.Inputs) == 1
}

// dropHints removes the shape hints that may have become false. ncnn can do
// without hints, but trusts those that it is given.
func (d *draft) dropHints() {
	if len(d.reshaped) == 0 {
		return
	}
	end := math.MaxInt
	if d.stillOrdered() {
		end = d.hintsEnd()
	}
	for l := range d.downstream(d.reshaped, end) {
		if l.hasHints() {
			d.change(l, func() { l.setHints(nil) })
		}
	}
}

// hint returns the shape hint of one of the layer's outputs, or nil.
func (l *Layer) hint(blob string) []int32 {
	hints, output := l.params.Get(catalog.ShapeHints), slices.Index(l.Outputs, blob)
	if output < 0 || hints.kind != KindInts || hints.Len() != 4*len(l.Outputs) && hints.Len() != 5*len(l.Outputs) {
		return nil
	}
	hint := make([]int32, hints.Len()/len(l.Outputs))
	for i := range hint {
		hint[i] = int32(hints.At(output*len(hint) + i).word)
	}
	return hint
}

// setHints gives every output the same hint, or none.
func (l *Layer) setHints(hint []int32) {
	var hints Value
	if hint != nil {
		hints = Ints(slices.Repeat(hint, len(l.Outputs))...)
	}
	if l.params.Set(catalog.ShapeHints, hints) != nil { // too long for an array
		l.setHints(nil)
	}
}
