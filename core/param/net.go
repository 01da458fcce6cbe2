package param

import (
	"iter"
	"maps"
	"slices"

	"github.com/wicklua/wick/core/work"
)

// A Net is a graph of layers, with or without its weights. The zero Net is
// empty and ready. It is not safe for concurrent use.
type Net struct {
	// Layers are in the order of the file. None may be nil or appear twice.
	Layers []*Layer
	// Custom has the application's own types of layer, which come before ncnn's.
	Custom map[string]CustomLayer

	// notes are faults in the file that was read, which writing does not repeat.
	notes []Problem
	// weighed says that a weight file was read, so every layer needs its tensors.
	weighed bool
	rest    remainder
	// plan is that of the last run.
	plan *plan
	// index is nil until it is needed, and edited until [Net.Track] is called.
	index  *index
	edited func(*Layer)
}

// Layer returns the first layer with a name, or nil.
func (n *Net) Layer(name string) *Layer {
	if n.edited != nil {
		return another(n.indexed().named[name], nil)
	}
	for _, l := range n.Layers {
		if l.Name == name {
			return l
		}
	}
	return nil
}

// Producer returns the first layer that writes a blob, or nil.
func (n *Net) Producer(blob string) *Layer {
	if n.edited != nil {
		return n.indexed().writer(blob)
	}
	for _, l := range n.Layers {
		if slices.Contains(l.Outputs, blob) {
			return l
		}
	}
	return nil
}

// Consumers returns the layers that read a blob.
func (n *Net) Consumers(blob string) []*Layer {
	if n.edited != nil {
		return slices.Compact(slices.Clone(n.indexed().readers[blob]))
	}
	var consumers []*Layer
	for _, l := range n.Layers {
		if slices.Contains(l.Inputs, blob) {
			consumers = append(consumers, l)
		}
	}
	return consumers
}

// Inputs returns the blobs of the Input layers.
func (n *Net) Inputs() []string {
	var blobs []string
	for _, l := range n.Layers {
		if l.typeName == inputType {
			blobs = append(blobs, l.Outputs...)
		}
	}
	return blobs
}

// Outputs returns the blobs that no layer reads.
func (n *Net) Outputs() []string {
	unread := map[string]bool{}
	for _, l := range n.Layers {
		for _, blob := range l.Inputs {
			unread[blob] = false
		}
		for _, blob := range l.Outputs {
			unread[blob] = true
		}
	}
	return slices.DeleteFunc(n.Blobs(), func(blob string) bool { return !unread[blob] })
}

// Blobs returns the name of every blob, in the order of first appearance.
func (n *Net) Blobs() []string {
	var blobs []string
	seen := map[string]bool{}
	for blob := range n.links() {
		if !seen[blob] {
			blobs, seen[blob] = append(blobs, blob), true
		}
	}
	return blobs
}

// links yields each layer's inputs, with false, and then its outputs, with true.
func (n *Net) links() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, l := range n.Layers {
			for side, blobs := range [...][]string{l.Inputs, l.Outputs} {
				for _, blob := range blobs {
					if !yield(blob, side == 1) {
						return
					}
				}
			}
		}
	}
}

// blobNumbers returns the number of each link's blob, and how many numbers that
// takes. As in ncnn, every output takes a new one, and so does an unknown input.
func (n *Net) blobNumbers() (numbers []int, count int) {
	first := make(map[string]int, len(n.Layers))
	for blob, isOutput := range n.links() {
		number, known := first[blob]
		if !known {
			first[blob] = count
		}
		if isOutput || !known {
			number = count
			count++
		}
		numbers = append(numbers, number)
	}
	return numbers, count
}

// Clone returns a copy that shares nothing that can change.
func (n *Net) Clone(env *work.Env) (*Net, error) {
	c := &Net{Custom: maps.Clone(n.Custom), notes: n.notes, weighed: n.weighed, rest: remainder{data: n.rest.data}}
	copies := make(map[*Layer]*Layer, len(n.Layers))
	for _, l := range n.Layers {
		copied, err := l.Clone(env)
		if err != nil {
			return nil, err
		}
		c.Layers, copies[l] = append(c.Layers, copied), copied
	}
	for _, owner := range n.rest.owners {
		if copied := copies[owner.layer]; copied != nil {
			owner.layer = copied
		}
		c.rest.owners = append(c.rest.owners, owner)
	}
	return c, nil
}
