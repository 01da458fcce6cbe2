package param

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/work"
)

// Tidy puts right what changing the fields directly may have left: it sorts the
// layers, and adds a Split wherever a blob has several readers.
func (n *Net) Tidy(env *work.Env) error {
	return n.edit(env, nil, func(d *draft) error {
		d.shared = n.Blobs()
		return nil
	})
}

// RenameBlob renames a blob wherever it appears. A blob that nothing writes may
// take the name of one that exists, which mends a misspelt input.
func (n *Net) RenameBlob(env *work.Env, from, to string) error {
	if err := checkNewName(to); err != nil {
		return err
	}
	return n.edit(env, nil, func(d *draft) error {
		if !d.isBlob(from) {
			return noBlob(from)
		}
		// The faults of the old name are not new.
		d.remember([]string{to})
		if old, taken := d.was(from), d.was(to); taken.writers == 0 && from != to {
			d.oldUses[to] = uses{old.writers, old.readers + taken.readers}
		}
		d.redirect(d.readers[from], from, to)
		for _, l := range d.writers[from] {
			d.change(l, func() { substitute(l.Outputs, from, to) })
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
		if _, ok := d.place[l]; !ok {
			return fmt.Errorf("layer %s is not in the net", quote(l.Name))
		}
	}
	return nil
}

// admit puts one of the added layers at a position. It invents a name and an output if the layer has none.
func (d *draft) admit(l *Layer, place int) {
	if l.Name == "" {
		l.Name = d.fresh(strings.ToLower(l.typeName))
	}
	if len(l.Outputs) == 0 {
		output := l.Name
		if d.isBlob(output) {
			output = d.fresh(output)
		}
		l.Outputs = []string{output}
	}
	l.line = 0
	d.insert(place, l)
	d.shared = append(append(d.shared, l.Inputs...), l.Outputs...)
}

// Add adds a layer that reads the blobs in its Inputs, beside their other
// readers. Like every edit, it invents a name and an output if the layer has none.
func (n *Net) Add(env *work.Env, l *Layer) error {
	return n.edit(env, []*Layer{l}, func(d *draft) error {
		place := len(n.Layers)
		if l.typeName == inputType {
			place = len(n.Inputs())
		}
		d.admit(l, min(place, len(n.Layers)))
		return nil
	})
}

// InsertAfter puts a layer between a blob and all its readers, which then read
// the layer's first output. The blob is its first input, unless Inputs has it elsewhere.
func (n *Net) InsertAfter(env *work.Env, blob string, l *Layer) error {
	return n.edit(env, []*Layer{l}, func(d *draft) error {
		writer := d.writer(blob)
		if writer == nil {
			return noBlob(blob)
		}
		d.splice(l, blob, d.position(writer)+1, d.readers[blob])
		return nil
	})
}

// InsertBefore is [Net.InsertAfter] for one of the inputs of one reader.
func (n *Net) InsertBefore(env *work.Env, reader *Layer, blob string, l *Layer) error {
	return n.edit(env, []*Layer{l}, func(d *draft) error {
		if err := cmp.Or(d.checkPresent(reader), reader.checkReads(blob)); err != nil {
			return err
		}
		d.splice(l, blob, d.position(reader), []*Layer{reader})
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
	d.redirect(readers, blob, l.Outputs[0])
	if !l.keepsShape() {
		d.reshaped = l.Outputs
	}
}

// Remove takes layers out. What read a layer's output then reads its input. It
// is an error if a layer leaves a choice there: see [Net.Bypass].
func (n *Net) Remove(env *work.Env, layers ...*Layer) error {
	return n.edit(env, nil, func(d *draft) error {
		if err := d.checkPresent(layers...); err != nil {
			return err
		}
		return d.remove(layers, func(l *Layer) []string { return distinct(l.Inputs) })
	})
}

// Bypass takes a layer out. What read its output then reads the given one of its inputs.
func (n *Net) Bypass(env *work.Env, l *Layer, input string) error {
	return n.edit(env, nil, func(d *draft) error {
		if err := cmp.Or(d.checkPresent(l), l.checkReads(input)); err != nil {
			return err
		}
		return d.remove([]*Layer{l}, func(*Layer) []string { return []string{input} })
	})
}

// remove drops layers, and hands the readers of each the only one of its choices.
func (d *draft) remove(layers []*Layer, choices func(*Layer) []string) error {
	gone, reshaped := map[*Layer]bool{}, map[string]bool{}
	stays := func(l *Layer) bool { return !gone[l] }
	// From the end, so that a tail has no readers left when its turn comes.
	layers = slices.SortedFunc(slices.Values(layers), func(a, b *Layer) int { return d.compare(b, a) })
	for _, l := range slices.Compact(layers) {
		gone[l] = true
		read := slices.DeleteFunc(slices.Clone(l.Outputs), func(blob string) bool {
			return !slices.ContainsFunc(d.readers[blob], stays) || slices.ContainsFunc(d.writers[blob], stays)
		})
		inputs := choices(l)
		switch {
		case len(read) == 0:
			continue
		case len(read) > 1:
			return l.blame(fmt.Errorf("%d of its outputs are read, so nothing can stand in for it", len(read)))
		case len(inputs) == 0:
			return l.blame(fmt.Errorf("its output %s is read, and it has no input to pass on", quote(read[0])))
		case len(inputs) > 1:
			return l.blame(fmt.Errorf("say which of its inputs to pass on: %s", listSome(inputs, 8)))
		}
		d.redirect(slices.DeleteFunc(slices.Clone(d.readers[read[0]]), func(l *Layer) bool { return gone[l] }), read[0], inputs[0])
		d.shared = append(d.shared, inputs[0])
		if !l.keepsShape() || reshaped[read[0]] {
			d.reshaped, reshaped[inputs[0]] = append(d.reshaped, inputs[0]), true
		}
	}
	d.drop(gone)
	return nil
}
