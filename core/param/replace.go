package param

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wicklua/wick/core/work"
)

// Replace puts new layers in the place of old ones.
//
// The new layers form a chain wherever they name no blobs of their own: the
// first reads what the old ones read from outside, and the last writes what
// they left for others. A single layer with no name takes that of the first old one.
func (n *Net) Replace(env *work.Env, old []*Layer, with ...*Layer) error {
	if len(old) == 0 || len(with) == 0 {
		return errors.New("replacing takes at least one old layer and one new")
	}
	return n.edit(env, with, func(d *draft) error {
		if err := d.checkPresent(old...); err != nil {
			return err
		}
		leaving := map[*Layer]bool{}
		for _, l := range old {
			leaving[l] = true
		}
		d.addInnerSplits(leaving)
		first := d.inListOrder(leaving)[0]
		place := d.position(first)
		inputs, outputs := d.border(leaving)
		if len(with) == 1 && with[0].Name == "" {
			with[0].Name = first.Name
		}
		origins := map[string]string{}
		for _, blob := range inputs {
			origins[blob] = d.origin(blob)
		}
		d.drop(leaving)
		for i, l := range with {
			if _, most := l.inputRange(); len(l.Inputs) == 0 && most > 0 {
				l.Inputs = merged(inputs, origins, most)
			}
			if len(l.Outputs) == 0 && i == len(with)-1 {
				l.Outputs = slices.Clone(outputs)
			}
			d.admit(l, place+i)
			inputs = l.Outputs
		}
		last := with[len(with)-1]
		for i, blob := range outputs {
			if len(outputs) == len(last.Outputs) && d.writer(blob) == nil {
				d.redirect(d.readers[blob], blob, last.Outputs[i])
			}
		}
		if slices.ContainsFunc(slices.Concat(old, with), func(l *Layer) bool { return !l.keepsShape() }) {
			d.reshaped = slices.Concat(outputs, last.Outputs)
		}
		return nil
	})
}

// addInnerSplits adds to a set of layers the Splits that only join them to each other.
func (d *draft) addInnerSplits(set map[*Layer]bool) {
	outside := func(blob string) bool { return d.leaves(set, blob) }
	splits := map[*Layer]bool{}
	for pending := d.inListOrder(set); len(pending) > 0; pending = pending[1:] {
		for _, blob := range pending[0].Outputs {
			for _, l := range d.readers[blob] {
				if l.isSplit() && !splits[l] {
					splits[l], pending = true, append(pending, l)
				}
			}
		}
	}
	for _, l := range slices.Backward(d.inListOrder(splits)) {
		if set[d.writer(d.origin(l.Inputs[0]))] && !slices.ContainsFunc(l.Outputs, outside) {
			set[l] = true
		}
	}
}

// leaves reports whether a blob is an output of the net, or is read outside a set of layers.
func (w *wiring) leaves(set map[*Layer]bool, blob string) bool {
	readers := w.readers[blob]
	return len(readers) == 0 || slices.ContainsFunc(readers, func(l *Layer) bool { return !set[l] })
}

// border returns the blobs that enter a set of layers, and those that leave it.
func (d *draft) border(set map[*Layer]bool) (inputs, outputs []string) {
	for _, l := range d.inListOrder(set) {
		for _, blob := range l.Inputs {
			if !set[d.writer(blob)] {
				inputs = append(inputs, blob)
			}
		}
		for _, blob := range l.Outputs {
			if d.leaves(set, blob) {
				outputs = append(outputs, blob)
			}
		}
	}
	return inputs, outputs
}

// merged returns a copy of blobs. If they are too many, branches of one Split count once.
func merged(blobs []string, origins map[string]string, most int) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(blobs), func(blob string) bool {
		origin := cmp.Or(origins[blob], blob)
		repeated := seen[origin]
		seen[origin] = true
		return repeated && len(blobs) > most
	})
}
