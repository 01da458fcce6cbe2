package param

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

// Until October 2017 a graph had no magic number, and a layer's values had no
// keys: the value at position k became id k, but for the layers in arrange.

// oldTypes gives, by the number that a type had then, its name today and how
// many values came before any lists.
var oldTypes = [...]struct {
	name      string
	positions int
}{
	{"AbsVal", 0}, {"ArgMax", 2}, {"BatchNorm", 1}, {"Bias", 1}, {"BNLL", 0},
	{"Concat", 0}, {"Convolution", 7}, {"Crop", 2}, {"Deconvolution", 7}, {"Dropout", 0},
	{"Eltwise", 2}, {"ELU", 1}, {"Embed", 4}, {"Exp", 3}, {"Flatten", 0},
	{"InnerProduct", 3}, {"Input", 3}, {"Log", 3}, {"LRN", 4}, {"MemoryData", 3},
	{"MVN", 3}, {"Pooling", 5}, {"Power", 3}, {"PReLU", 1}, {"Proposal", 6},
	{"Reduction", 3}, {"ReLU", 1}, {"Reshape", 4}, {"ROIPooling", 3}, {"Scale", 2},
	{"Sigmoid", 0}, {"Slice", 1}, {"Softmax", 0}, {"Split", 0}, {"SPP", 2},
	{"TanH", 0}, {"Threshold", 1}, {"Tile", 2}, {"RNN", 2}, {"LSTM", 2},
	{"BinaryOp", 1}, {"UnaryOp", 1}, {"ConvolutionDepthWise", 8}, {"Padding", 6}, {"Squeeze", 3},
	{"ExpandDims", 3}, {"Normalize", 4}, {"Permute", 1}, {"PriorBox", 14}, {"Concat", 1},
	{"Softmax", 1}, {"DetectionOutput", 5}, {"Interp", 5}, {"Dropout", 1},
}

// modernType returns the type that took over from an old one.
func modernType(name string) string {
	switch name {
	case "ConcatV2", "SoftmaxV2", "DropoutV2":
		return name[:len(name)-len("V2")]
	}
	return name
}

// startsLikeOldBinary reports whether data opens with two counts, and a layer
// of a known type with outputs and no inputs.
func startsLikeOldBinary(data []byte) bool {
	if len(data) < 20 {
		return false
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }
	return word(0)-1 < maxLayers && word(1)-1 < maxLinks && word(2) < uint32(len(oldTypes)) && word(3) == 0 && word(4)-1 < maxLinks
}

// arrange reads so many positional values and gives them their ids. Where today
// has an array there was its length, and the elements came after all the rest.
func arrange(layer *catalog.Type, positions int, next func(catalog.Kind) (Value, error)) ([]entry, error) {
	var scalars, entries []entry
	for id := range positions {
		want := layer.Field(id).Kind
		if isList(layer, id) {
			want = catalog.Int
		}
		v, err := next(want)
		if err != nil {
			return nil, fmt.Errorf("value %d: %w", id+1, err)
		}
		scalars = append(scalars, entry{Value: v, id: uint8(id)})
	}
	if layer.Name == inputType && positions == 3 { // c, h, w
		scalars[0].Value, scalars[2].Value = scalars[2].Value, scalars[0].Value
	}
	for _, e := range scalars {
		if id := int(e.id); isList(layer, id) {
			var err error
			if e.Value, err = readList(int(int32(e.word)), layer.Field(id).Kind, next); err != nil {
				return nil, fmt.Errorf("%s: %w", describeID(layer, id), err)
			}
			if e.Len() == 0 {
				continue
			}
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// listPositions returns how many values came before a type's lists, or 0 if it had none.
func listPositions(layer *catalog.Type) int {
	switch layer.Name {
	case "Eltwise", "Slice", "PriorBox":
		return oldTypes[layer.Index].positions
	}
	return 0
}

func isList(layer *catalog.Type, id int) bool {
	kind := layer.Field(id).Kind
	return id < listPositions(layer) && (kind == catalog.Ints || kind == catalog.Floats)
}

func readList(n int, want catalog.Kind, next func(catalog.Kind) (Value, error)) (Value, error) {
	if err := checkArrayLen(n); err != nil {
		return Value{}, err
	}
	var array arrayBuilder
	for range n {
		element, err := next(want)
		if err != nil {
			return Value{}, err
		}
		array.add(element)
	}
	return array.finish(KindInts), nil
}

func (in *decoder) positional(layer *catalog.Type, positions int) ([]entry, error) {
	entries, err := arrange(layer, positions, in.scalar)
	if err != nil {
		return nil, in.failAt(in.at, err)
	}
	return entries, nil
}

// positional reads the rest of a line. Layers gained values over time, so one
// without lists takes as many as the line has.
func (s *scanner) positional(layer *catalog.Type) ([]entry, error) {
	start, positions := s.at, listPositions(layer)
	if positions == 0 {
		for positions < catalog.ShapeHints && s.word() != "" {
			positions++
		}
		s.at = start
	}
	entries, err := arrange(layer, positions, func(want catalog.Kind) (Value, error) {
		token := s.word()
		start = s.at - len(token)
		if _, whole := parseInt(token); whole && wantsFloats(want) {
			token += "."
		}
		v, err := s.number(token)
		if err == nil && v.kind == KindFloat && wantsInts(want) {
			err = fmt.Errorf("an integer is expected, not %s", token)
		}
		if err == nil {
			err = s.poll()
		}
		return v, err
	})
	if err == nil && s.moreInLine() {
		start, err = s.at, errors.New("the line has too many values")
	}
	if err != nil {
		return nil, s.failAt(start, err)
	}
	return entries, nil
}
