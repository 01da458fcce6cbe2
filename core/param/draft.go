package param

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/wicklua/wick/core/work"
)

// A draft is a net in the middle of an edit. All changes go through change,
// insert, drop and setLayers, which keep the index right and note how to undo them.
type draft struct {
	*index
	net  *Net
	undo []func()
	// touched are the layers that were added or changed, and blobs those whose uses changed.
	touched []*Layer
	blobs   []string
	// oldUses and oldNames count as they were before the edit, for whatever it changed.
	oldUses  map[string]uses
	oldNames map[string]int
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
	// claimed holds the names that fresh has given, and those that the added layers have.
	claimed map[string]bool
}

type uses struct{ writers, readers int }

// few is how many layers are moved in the index one by one. For more it is made anew.
const few = 64

// edit runs change, puts the wiring right, and undoes it all if either fails.
func (n *Net) edit(env *work.Env, added []*Layer, change func(*draft) error) error {
	d := &draft{index: n.indexed(), net: n, added: added, oldUses: map[string]uses{}, oldNames: map[string]int{}, claimed: map[string]bool{}}
	brought := make(map[*Layer]bool, len(added))
	for _, l := range added {
		if _, present := d.place[l]; present || brought[l] {
			return fmt.Errorf("layer %s is in the net already", quote(l.Name))
		}
		brought[l] = true
		for _, name := range append([]string{l.Name}, l.Outputs...) {
			d.claimed[name] = true
		}
	}
	for _, l := range added {
		d.change(l, func() {})
	}
	var loops []*Layer
	if !d.ordered {
		_, loops = newWiring(n.Layers).sorted()
	}
	_, _, wasBroken := n.divide()
	if list := n.Layers; n.edited == nil { // The caller may be ranging over the list.
		n.Layers, d.undo = slices.Clone(list), append(d.undo, func() { n.Layers = list })
	}
	err := env.Err()
	if err == nil {
		err = cmp.Or(change(d), env.Err())
	}
	if err == nil {
		err = d.settle(env, len(loops), wasBroken == nil)
	}
	if err != nil {
		for _, undo := range slices.Backward(d.undo) {
			undo()
		}
	} else {
		n.notes = nil
	}
	if n.index = d.index; n.edited != nil {
		for _, l := range d.touched {
			n.edited(l)
		}
	}
	return err
}

// was returns the uses that a blob had before the edit.
func (d *draft) was(blob string) uses {
	if old, changed := d.oldUses[blob]; changed {
		return old
	}
	return uses{len(d.writers[blob]), len(d.readers[blob])}
}

// remember notes the uses of some blobs that are about to change.
func (d *draft) remember(lists ...[]string) {
	for _, blob := range slices.Concat(lists...) {
		if _, known := d.oldUses[blob]; !known {
			d.oldUses[blob], d.blobs = d.was(blob), append(d.blobs, blob)
		}
	}
}

// rememberAll does so for a layer that comes or goes.
func (d *draft) rememberAll(l *Layer) {
	if _, known := d.oldNames[l.Name]; !known {
		d.oldNames[l.Name] = len(d.named[l.Name])
	}
	d.remember(l.Inputs, l.Outputs)
}

// change calls f, which may change anything of a layer but the name of one that is in the net.
func (d *draft) change(l *Layer, f func()) {
	old, entries := *l, l.params.list()
	_, present := d.place[l]
	l.Inputs, l.Outputs = slices.Clone(l.Inputs), slices.Clone(l.Outputs)
	if f(); present {
		d.remember(changedPart(old.Inputs, l.Inputs))
		d.remember(changedPart(old.Outputs, l.Outputs))
		d.refresh(l)
	}
	d.touched, d.undo = append(d.touched, l), append(d.undo, func() {
		*l = old
		if l.params.restore(entries); present {
			d.refresh(l)
		}
	})
}

// redirect makes some readers of one blob read another.
func (d *draft) redirect(readers []*Layer, from, to string) {
	for _, l := range readers {
		d.change(l, func() { substitute(l.Inputs, from, to) })
	}
}

func (d *draft) link(i int, l *Layer) {
	d.enter(i, l)
	d.net.Layers = slices.Insert(d.net.Layers, i, l)
}

func (d *draft) unlink(i int) {
	d.erase(i)
	d.net.Layers = slices.Delete(d.net.Layers, i, i+1)
}

// insert puts a new layer at a position in the list.
func (d *draft) insert(i int, l *Layer) {
	d.rememberAll(l)
	d.link(i, l)
	d.touched, d.undo = append(d.touched, l), append(d.undo, func() { d.unlink(i) })
}

// drop takes a set of layers out.
func (d *draft) drop(set map[*Layer]bool) {
	layers := d.inListOrder(set)
	for _, l := range layers {
		d.rememberAll(l)
	}
	if len(layers) > few {
		d.setLayers(slices.DeleteFunc(slices.Clone(d.net.Layers), func(l *Layer) bool { return set[l] }))
		return
	}
	for _, l := range layers {
		i := d.position(l)
		d.unlink(i)
		d.undo = append(d.undo, func() { d.link(i, l) })
	}
}

func (d *draft) inListOrder(set map[*Layer]bool) []*Layer {
	return slices.SortedFunc(maps.Keys(set), d.compare)
}

// setLayers gives the net a new list. Any layer that comes or goes must have been remembered.
func (d *draft) setLayers(layers []*Layer) {
	old, oldIndex := d.net.Layers, d.index
	d.net.Layers, d.index = layers, newIndex(layers)
	d.undo = append(d.undo, func() {
		d.net.Layers, d.index = old, oldIndex
		for _, l := range old {
			l.params.reportHints(&d.hinted)
		}
	})
}

// settle finishes an edit of a net that had so many loops before it.
func (d *draft) settle(env *work.Env, oldLoops int, weightsFitted bool) error {
	for _, l := range d.added {
		if err := cmp.Or(l.checkNames(), l.checkArity()); err != nil {
			return l.blame(err)
		}
		if err := l.checkWeights(); err != nil && (d.net.weighed || len(l.Weights) > 0) {
			return l.blame(err)
		}
	}
	if err := d.newFault(); err != nil {
		return err
	}
	for _, step := range []func(){d.dropHints, d.fanOut, d.pruneSplits} {
		if step(); env.Err() != nil {
			return env.Err()
		}
	}
	if !d.stillOrdered() {
		order, loops := newWiring(d.net.Layers).sorted()
		if len(loops) > oldLoops {
			return fmt.Errorf("layer %s would depend on its own output", quote(loops[0].Name))
		}
		d.setLayers(order)
	}
	if _, _, err := d.net.divide(); err != nil && weightsFitted {
		return err
	}
	return nil
}

// stillOrdered reports whether every layer comes after those that feed it.
func (d *draft) stillOrdered() bool {
	return d.ordered && !slices.ContainsFunc(d.blobs, func(blob string) bool {
		return d.writer(blob) != nil && len(d.readers[blob]) > 0 && d.compare(d.writer(blob), d.readers[blob][0]) >= 0
	})
}

// newFault returns an error for a fault in the wiring that was not there before.
func (d *draft) newFault() error {
	for _, l := range d.added {
		if len(d.named[l.Name]) > max(1, d.oldNames[l.Name]) {
			return fmt.Errorf("there is already a layer called %s", quote(l.Name))
		}
	}
	for _, blob := range d.blobs {
		old := d.was(blob)
		if len(d.writers[blob]) > max(1, old.writers) {
			return fmt.Errorf("there is already a blob called %s", quote(blob))
		}
		if wasLoose := old.writers == 0 && old.readers > 0; d.writer(blob) == nil && len(d.readers[blob]) > 0 && !wasLoose {
			return d.readers[blob][0].blame(fmt.Errorf("no layer would write its input %s", quote(blob)))
		}
	}
	return nil
}

// isBlob reports whether a blob has a name, or had it before the edit.
func (d *draft) isBlob(name string) bool {
	return d.was(name) != uses{} || d.writers[name] != nil || d.readers[name] != nil
}

// fresh returns a name, like the one wished for, that no layer or blob has.
func (d *draft) fresh(wish string) string {
	wish = wish[:min(len(wish), maxString-16)]
	name := wish
	for d.claimed[name] || d.named[name] != nil || d.oldNames[name] > 0 || d.isBlob(name) {
		d.numbers[wish]++
		name = wish + "_" + strconv.Itoa(d.numbers[wish])
	}
	d.claimed[name] = true
	return name
}
