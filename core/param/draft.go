package param

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/work"
)

// A draft is a net in the middle of an edit, which changes it in place.
type draft struct {
	*Net
	before *wiring
	// added are the layers that the caller brought.
	added []*Layer
	// shared are the blobs that may have gained a second reader.
	shared []string
	// reshaped are the blobs whose shape may have changed.
	reshaped []string
	// kept are the blobs that must keep their names, read or not.
	kept []string
	// exclusive says that the kept blobs are the only outputs wanted.
	exclusive bool
	// invented holds the names that fresh has given.
	invented map[string]bool
}

// edit runs change, puts the wiring right, and undoes it all if either fails.
func (n *Net) edit(env *work.Env, added []*Layer, change func(*draft) error) error {
	d := &draft{Net: n, before: newWiring(n.Layers), added: added, invented: map[string]bool{}}
	for i, l := range added {
		if _, present := d.before.place[l]; present || slices.Contains(added[:i], l) {
			return fmt.Errorf("layer %s is in the net already", quote(l.Name))
		}
	}
	_, loops := d.before.sorted()
	_, _, wasBroken := n.divide()
	undo := n.detach(added)
	err := env.Err()
	if err == nil {
		err = cmp.Or(change(d), env.Err())
	}
	if err == nil {
		err = d.settle(env, len(loops), wasBroken == nil)
	}
	if err != nil {
		undo()
		return err
	}
	n.notes = nil
	return nil
}

// detach gives the net and its layers new lists to change, and returns a
// function that brings back the old ones.
func (n *Net) detach(added []*Layer) (undo func()) {
	list, all := n.Layers, slices.Concat(n.Layers, added)
	layers, params := make([]Layer, len(all)), make([][]entry, len(all))
	for i, l := range all {
		layers[i], params[i] = *l, l.params.list()
		l.Inputs, l.Outputs = slices.Clone(l.Inputs), slices.Clone(l.Outputs)
	}
	n.Layers = slices.Clone(list)
	return func() {
		n.Layers = list
		for i, l := range all {
			*l = layers[i]
			l.params.restore(params[i])
		}
	}
}

// settle finishes an edit of a net that had so many loops before it.
func (d *draft) settle(env *work.Env, oldLoops int, weightsFitted bool) error {
	for _, l := range d.added {
		if err := cmp.Or(l.checkNames(), l.checkArity()); err != nil {
			return l.blame(err)
		}
		if err := l.checkWeights(); err != nil && (d.weighed || len(l.Weights) > 0) {
			return l.blame(err)
		}
	}
	if err := newWiring(d.Layers).newFault(d.before); err != nil {
		return err
	}
	for _, step := range []func(){d.dropHints, d.fanOut, d.pruneSplits} {
		if step(); env.Err() != nil {
			return env.Err()
		}
	}
	order, loops := newWiring(d.Layers).sorted()
	if len(loops) > oldLoops {
		return fmt.Errorf("layer %s would depend on its own output", quote(loops[0].Name))
	}
	d.Layers = order
	if _, _, err := d.divide(); err != nil && weightsFitted {
		return err
	}
	return nil
}

// fresh returns a name, like the one wished for, that no layer or blob has.
func (d *draft) fresh(wish string) string {
	taken := func(name string) bool {
		return d.invented[name] || d.before.named[name] != nil || d.before.writers[name] != nil || d.before.readers[name] != nil ||
			slices.ContainsFunc(d.added, func(l *Layer) bool { return l.Name == name || slices.Contains(l.Outputs, name) })
	}
	wish = wish[:min(len(wish), maxString-16)]
	name := wish
	for i := 1; taken(name); i++ {
		name = wish + "_" + strconv.Itoa(i)
	}
	d.invented[name] = true
	return name
}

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
	for l := range newWiring(d.Layers).downstream(d.reshaped) {
		l.setHints(nil)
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
