package param

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/work"
)

// The types that have a number and no known name are called by these and the
// number, which therefore survives a trip through text.
const (
	customPrefix = "Custom#"  // counted from customBit
	futurePrefix = "Builtin#" // of an ncnn that is newer than the catalog
	customBit    = 256
)

// decodeGraph reads a binary graph, which has no names: a layer is called by
// its type and place, and a blob by its number.
func decodeGraph(env *work.Env, data []byte, old bool) (*Net, error) {
	in, h := decoder{env: env, data: data}, header{old: old}
	if !old {
		in.at = len(binaryMagic)
	}
	var err error
	if h.layers, err = in.count("the number of layers", maxLayers); err != nil {
		return nil, err
	}
	if h.blobs, err = in.count("the number of blobs", maxLinks); err != nil {
		return nil, err
	}
	if h.layers == 0 {
		return nil, in.failAt(in.at, errNoLayers)
	}
	n, links := new(Net), 0
	for i := range h.layers {
		l, err := in.readLayer(i, old, maxLinks-links)
		if err != nil {
			return nil, err
		}
		n.Layers, links = append(n.Layers, l), links+len(l.Inputs)+len(l.Outputs)
	}
	if left := len(data) - in.at; left > 0 {
		in.layer = ""
		if old {
			return nil, in.failAt(in.at, fmt.Errorf("the last layer is followed by %s", counted(left, "byte")))
		}
		n.notes = append(n.notes, Problem{Severity: SeverityWarning, Message: fmt.Sprintf(
			"the %s that the header declares leave %s unread; saving drops them", counted(h.layers, "layer"), counted(left, "byte"))})
	}
	n.noteHeader(h)
	return n, nil
}

func (in *decoder) count(what string, most int) (int, error) {
	start := in.at
	n, err := in.integer()
	if err == nil && (n < 0 || n > most) {
		err = fmt.Errorf("%d is outside the range 0..%d", n, most)
	}
	if err != nil {
		return 0, in.failAt(start, fmt.Errorf("%s: %w", what, err))
	}
	return n, nil
}

// readLayer reads the layer at a place, which may have so many blobs at most.
func (in *decoder) readLayer(place int, old bool, most int) (*Layer, error) {
	in.layer = ""
	index, err := in.count(fmt.Sprintf("the type of layer %d", place+1), customBit+maxLayers)
	if err != nil {
		return nil, err
	}
	layerType, positions := typeOfIndex(index), 0
	if old {
		if index >= len(oldTypes) {
			return nil, in.failAt(in.at-4, fmt.Errorf("nothing tells how many values a layer of type %d has", index))
		}
		layerType, positions = oldTypes[index].name, oldTypes[index].positions
	}
	l := NewLayer(layerType, layerType+"_"+strconv.Itoa(place))
	in.layer = l.Name
	inputs, err := in.count("the number of inputs", most)
	if err != nil {
		return nil, err
	}
	outputs, err := in.count("the number of outputs", most-inputs)
	if err != nil {
		return nil, err
	}
	var blobs []string
	for range inputs + outputs {
		number, err := in.count("the number of a blob", maxLinks)
		if err != nil {
			return nil, err
		}
		blobs = append(blobs, "blob_"+strconv.Itoa(number))
	}
	l.Inputs, l.Outputs = blobs[:inputs:inputs], blobs[inputs:]
	if old {
		l.params.entries, err = in.positional(l.class, positions)
		return l, err
	}
	d, err := in.dict(l.class)
	if err == nil {
		l.params.entries = d.entries
	}
	return l, err
}

func typeOfIndex(index int) string {
	if t := catalog.Numbered(index); t != nil {
		return t.Name
	}
	if index < customBit {
		return futurePrefix + strconv.Itoa(index)
	}
	return customPrefix + strconv.Itoa(index-customBit)
}

// indexInName undoes typeOfIndex for a type that is not built in.
func indexInName(layerType string) (int, bool) {
	_, digits, _ := strings.Cut(layerType, "#")
	index, err := strconv.Atoi(digits)
	if strings.HasPrefix(layerType, customPrefix) {
		index += customBit
	}
	return index, err == nil && index >= 0 && index <= customBit+maxLayers && typeOfIndex(index) == layerType
}

// typeIndices numbers the types in use. A custom type with no number in its
// name takes the first that is free.
func (n *Net) typeIndices() map[string]int {
	indices, taken := map[string]int{}, map[int]bool{}
	for _, l := range n.Layers {
		if l.class.Builtin() {
			indices[l.typeName] = l.class.Index
		} else if index, ok := indexInName(l.typeName); ok {
			indices[l.typeName], taken[index] = index, true
		}
	}
	next := customBit
	for _, l := range n.Layers {
		if _, ok := indices[l.typeName]; !ok {
			for taken[next] {
				next++
			}
			indices[l.typeName], taken[next] = next, true
		}
	}
	return indices
}

// WriteBinary writes the graph as a .param.bin file, as ncnn2mem does.
func (n *Net) WriteBinary(env *work.Env, w io.Writer) error {
	indices := n.typeIndices()
	numbers, blobs := n.blobNumbers()
	return n.writeLayers(env, w, appendWords(nil, magic, len(n.Layers), blobs), func(b []byte, l *Layer) ([]byte, error) {
		links := len(l.Inputs) + len(l.Outputs)
		b = appendWords(b, indices[l.typeName], len(l.Inputs), len(l.Outputs))
		b, numbers = appendWords(b, numbers[:links]...), numbers[links:]
		return l.params.AppendBinary(b)
	})
}
