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
		d.shared = d.Blobs()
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
func (n *Net) Add(env *work.Env, l *Layer) error {
	return n.edit(env, []*Layer{l}, func(d *draft) error {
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
func (n *Net) InsertAfter(env *work.Env, blob string, l *Layer) error {
	return n.edit(env, []*Layer{l}, func(d *draft) error {
		writer := d.before.writer(blob)
		if writer == nil {
			return noBlob(blob)
		}
		d.splice(l, blob, d.before.place[writer]+1, d.before.readers[blob])
		return nil
	})
}

// InsertBefore is [Net.InsertAfter] for one of the inputs of one reader.
func (n *Net) InsertBefore(env *work.Env, reader *Layer, blob string, l *Layer) error {
	return n.edit(env, []*Layer{l}, func(d *draft) error {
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
	isGone := func(l *Layer) bool { return gone[l] }
	w := newWiring(d.Layers) // whose readers are kept up to date
	// From the end, so that a tail has no readers left when its turn comes.
	layers = slices.SortedFunc(slices.Values(layers), func(a, b *Layer) int { return w.place[b] - w.place[a] })
	for _, l := range slices.Compact(layers) {
		gone[l] = true
		read := slices.DeleteFunc(slices.Clone(l.Outputs), func(blob string) bool {
			w.readers[blob], w.writers[blob] = slices.DeleteFunc(w.readers[blob], isGone), slices.DeleteFunc(w.writers[blob], isGone)
			return len(w.readers[blob]) == 0 || len(w.writers[blob]) > 0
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
		w.redirect(read[0], inputs[0])
		d.shared = append(d.shared, inputs[0])
		if !l.keepsShape() || reshaped[read[0]] {
			d.reshaped, reshaped[inputs[0]] = append(d.reshaped, inputs[0]), true
		}
	}
	d.Layers = slices.DeleteFunc(d.Layers, isGone)
	return nil
}
