package param

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Tidy puts right what changing the fields directly may have left: it sorts the
// layers, and adds a Split wherever a blob has several readers.
func (n *Net) Tidy() error {
	return n.edit(nil, func(d *draft) error {
		d.shared = d.Blobs()
		return nil
	})
}

// RenameBlob renames a blob wherever it appears. A blob that nothing writes may
// take the name of one that exists, which mends a misspelt input.
func (n *Net) RenameBlob(from, to string) error {
	if err := checkNewName(to); err != nil {
		return err
	}
	return n.edit(nil, func(d *draft) error {
		if d.before.writer(from) == nil {
			if d.before.readers[from] == nil {
				return noBlob(from)
			}
			d.before.readers[to] = append(d.before.readers[to], d.before.readers[from]...)
		}
		for _, l := range d.Layers {
			substitute(l.Inputs, from, to)
			substitute(l.Outputs, from, to)
		}
		if d.before.writer(to) == nil { // The faults of the old name are not new.
			d.before.writers[to] = d.before.writers[from]
		}
		d.shared = []string{to}
		return nil
	})
}

func checkNewName(name string) error {
	if len(name) > maxString {
		return fmt.Errorf("a name of %d bytes, where ncnn reads %d", len(name), maxString)
	}
	return CheckName(name)
}

func noBlob(name string) error { return fmt.Errorf("no blob is called %s", quote(name)) }

func (d *draft) checkPresent(layers ...*Layer) error {
	for _, l := range layers {
		if _, ok := d.before.place[l]; !ok {
			return fmt.Errorf("layer %s is not in the net", quote(l.Name))
		}
	}
	return nil
}

// admit puts a new layer at a place. It invents a name and an output if the layer has none.
func (d *draft) admit(l *Layer, place int) {
	if l.Name == "" {
		l.Name = d.fresh(strings.ToLower(l.typeName))
	}
	if len(l.Outputs) == 0 {
		output := l.Name
		if d.before.writer(output) != nil || d.before.readers[output] != nil {
			output = d.fresh(output)
		}
		l.Outputs = []string{output}
	}
	l.line = 0
	d.Layers, d.shared = slices.Insert(d.Layers, place, l), slices.Concat(d.shared, l.Inputs, l.Outputs)
}

// Add adds a layer that reads the blobs in its Inputs, beside their other
// readers. Like every edit, it invents a name and an output if the layer has none.
func (n *Net) Add(l *Layer) error {
	return n.edit([]*Layer{l}, func(d *draft) error {
		place := len(d.Layers)
		if l.typeName == inputType {
			place = len(d.Inputs())
		}
		d.admit(l, min(place, len(d.Layers)))
		return nil
	})
}

// InsertAfter puts a layer between a blob and all its readers, which then read
// the layer's first output. The blob is its first input, unless Inputs has it elsewhere.
func (n *Net) InsertAfter(blob string, l *Layer) error {
	return n.edit([]*Layer{l}, func(d *draft) error {
		writer := d.before.writer(blob)
		if writer == nil {
			return noBlob(blob)
		}
		d.splice(l, blob, d.before.place[writer]+1, d.before.readers[blob])
		return nil
	})
}

// InsertBefore is [Net.InsertAfter] for one of the inputs of one reader.
func (n *Net) InsertBefore(reader *Layer, blob string, l *Layer) error {
	return n.edit([]*Layer{l}, func(d *draft) error {
		if err := cmp.Or(d.checkPresent(reader), reader.checkReads(blob)); err != nil {
			return err
		}
		d.splice(l, blob, d.before.place[reader], []*Layer{reader})
		return nil
	})
}

func (l *Layer) checkReads(blob string) error {
	if !slices.Contains(l.Inputs, blob) {
		return l.blame(fmt.Errorf("it does not read %s", quote(blob)))
	}
	return nil
}

func (d *draft) splice(l *Layer, blob string, place int, readers []*Layer) {
	if !slices.Contains(l.Inputs, blob) {
		l.Inputs = slices.Insert(l.Inputs, 0, blob)
	}
	d.admit(l, place)
	for _, reader := range readers {
		substitute(reader.Inputs, blob, l.Outputs[0])
	}
	if !l.keepsShape() {
		d.reshaped = l.Outputs
	}
}

// Remove takes layers out. What read a layer's output then reads its input. It
// is an error if a layer leaves a choice there: see [Net.Bypass].
func (n *Net) Remove(layers ...*Layer) error {
	return n.edit(nil, func(d *draft) error {
		if err := d.checkPresent(layers...); err != nil {
			return err
		}
		// From the end, so that a tail has no readers left when its turn comes.
		layers = slices.SortedFunc(slices.Values(layers), func(a, b *Layer) int { return d.before.place[b] - d.before.place[a] })
		for _, l := range slices.Compact(layers) {
			if err := d.bypass(l, distinct(l.Inputs)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Bypass takes a layer out. What read its output then reads the given one of its inputs.
func (n *Net) Bypass(l *Layer, input string) error {
	return n.edit(nil, func(d *draft) error {
		if err := cmp.Or(d.checkPresent(l), l.checkReads(input)); err != nil {
			return err
		}
		return d.bypass(l, []string{input})
	})
}

// bypass drops a layer, and hands its readers the only one of the choices.
func (d *draft) bypass(l *Layer, choices []string) error {
	d.drop(l)
	read := slices.DeleteFunc(slices.Clone(l.Outputs), func(blob string) bool {
		return len(d.Consumers(blob)) == 0 || d.Producer(blob) != nil
	})
	switch {
	case len(read) == 0:
		return nil
	case len(read) > 1:
		return l.blame(fmt.Errorf("%d of its outputs are read, so nothing can stand in for it", len(read)))
	case len(choices) == 0:
		return l.blame(fmt.Errorf("its output %s is read, and it has no input to pass on", quote(read[0])))
	case len(choices) > 1:
		return l.blame(fmt.Errorf("say which of its inputs to pass on: %s", listSome(choices, 8)))
	}
	d.redirect(read[0], choices[0])
	d.shared = append(d.shared, choices[0])
	if !l.keepsShape() || slices.Contains(d.reshaped, read[0]) {
		d.reshaped = append(d.reshaped, choices[0])
	}
	return nil
}

// Replace puts new layers in the place of old ones.
//
// The new layers form a chain wherever they name no blobs of their own: the
// first reads what the old ones read from outside, and the last writes what
// they left for others. A single layer with no name takes that of the first old one.
func (n *Net) Replace(old []*Layer, with ...*Layer) error {
	if len(old) == 0 || len(with) == 0 {
		return errors.New("replacing takes at least one old layer and one new")
	}
	return n.edit(with, func(d *draft) error {
		if err := d.checkPresent(old...); err != nil {
			return err
		}
		leaving := map[*Layer]bool{}
		for _, l := range old {
			leaving[l] = true
		}
		d.addInnerSplits(leaving)
		place := slices.IndexFunc(d.Layers, func(l *Layer) bool { return leaving[l] })
		inputs, outputs := d.border(leaving)
		if len(with) == 1 && with[0].Name == "" {
			with[0].Name = d.Layers[place].Name
		}
		d.Layers = slices.DeleteFunc(d.Layers, func(l *Layer) bool { return leaving[l] })
		for i, l := range with {
			if _, most := l.inputRange(); len(l.Inputs) == 0 && most > 0 {
				l.Inputs = d.merged(inputs, most)
			}
			if len(l.Outputs) == 0 && i == len(with)-1 {
				l.Outputs = outputs
			}
			d.admit(l, place+i)
			inputs = l.Outputs
		}
		last := with[len(with)-1]
		if len(outputs) == len(last.Outputs) {
			for i, blob := range outputs {
				if d.Producer(blob) == nil {
					d.redirect(blob, last.Outputs[i])
				}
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
	outside := func(blob string) bool { return d.before.leaves(set, blob) }
	for _, l := range slices.Backward(d.Layers) {
		if l.isSplit() && set[d.before.writer(d.before.origin(l.Inputs[0]))] && !slices.ContainsFunc(l.Outputs, outside) {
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
	for _, l := range d.Layers {
		if !set[l] {
			continue
		}
		for _, blob := range l.Inputs {
			if !set[d.before.writer(blob)] {
				inputs = append(inputs, blob)
			}
		}
		for _, blob := range l.Outputs {
			if d.before.leaves(set, blob) {
				outputs = append(outputs, blob)
			}
		}
	}
	return inputs, outputs
}

// merged returns a copy of blobs. If they are too many, branches of one Split count once.
func (d *draft) merged(blobs []string, most int) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(blobs), func(blob string) bool {
		origin := d.before.origin(blob)
		repeated := seen[origin]
		seen[origin] = true
		return repeated && len(blobs) > most
	})
}
