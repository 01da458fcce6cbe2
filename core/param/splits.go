package param

import (
	"slices"
	"strconv"
)

// In ncnn a blob has one reader, which may overwrite it. A Split layer gives
// each of several readers a blob of its own.

func (l *Layer) isSplit() bool {
	return l != nil && l.typeName == splitType && len(l.Inputs) == 1 && len(l.Outputs) > 0
}

// setBranches changes the outputs of a Split, and keeps its hints in step.
func (l *Layer) setBranches(outputs []string) {
	hint := l.hint(l.Outputs[0])
	l.Outputs = outputs
	l.setHints(hint)
}

// fanOut gives each reader of a shared blob its own branch of a Split. It
// prefers to grow one that writes or reads the blob.
func (d *draft) fanOut() {
	w := newWiring(d.Layers)
	following := map[*Layer][]*Layer{}
	for _, blob := range distinct(d.shared) {
		readers, writer := w.readers[blob], w.writer(blob)
		if len(readers) < 2 || len(w.writers[blob]) != 1 {
			continue
		}
		var split *Layer
		keeper := slices.IndexFunc(readers, (*Layer).isSplit)
		switch {
		case keeper >= 0:
			split = readers[keeper]
		case writer.isSplit():
			split, keeper = writer, 0
		default:
			split = NewLayer(splitType, d.fresh("split_"+blob))
			split.Inputs = []string{blob}
			following[writer] = append(following[writer], split)
		}
		hint, stem := writer.hint(blob), split.Inputs[0]
		if len(split.Outputs) > 0 {
			hint = split.hint(split.Outputs[0])
		}
		for i, reader := range readers {
			if i != keeper {
				branch := d.fresh(stem[:min(len(stem), maxString-48)] + "_splitncnn_" + strconv.Itoa(len(split.Outputs)))
				split.Outputs = append(split.Outputs, branch)
				reader.Inputs[slices.Index(reader.Inputs, blob)] = branch
			}
		}
		split.setHints(hint)
	}
	d.Layers = nil
	for _, l := range w.layers {
		d.Layers = append(append(d.Layers, l), following[l]...)
	}
}

// pruneSplits removes the branches that lost their readers in this edit, and
// dissolves a Split that is left with one. Going backwards, it meets a Split
// after those that it feeds.
func (d *draft) pruneSplits() {
	w := newWiring(d.Layers)
	dissolved := map[*Layer]bool{}
	for _, l := range slices.Backward(d.Layers) {
		if !l.isSplit() {
			continue
		}
		branches := slices.DeleteFunc(slices.Clone(l.Outputs), func(blob string) bool { return d.abandoned(w, blob) })
		source := l.Inputs[0]
		switch {
		case len(branches) == len(l.Outputs):
		case len(branches) == 0:
			dissolved[l] = true
			w.readers[source] = slices.DeleteFunc(w.readers[source], func(reader *Layer) bool { return reader == l })
		case len(branches) == 1 && len(w.readers[branches[0]]) > 0 && !slices.Contains(d.kept, branches[0]):
			dissolved[l] = true
			w.redirect(branches[0], source)
		default:
			l.setBranches(branches)
		}
	}
	d.Layers = slices.DeleteFunc(d.Layers, func(l *Layer) bool { return dissolved[l] })
}

// abandoned reports whether this edit took away the last use of a blob.
func (d *draft) abandoned(w *wiring, blob string) bool {
	if len(w.readers[blob]) > 0 || slices.Contains(d.kept, blob) {
		return false
	}
	return len(d.before.readers[blob]) > 0 || d.exclusive
}

// origin returns the blob that a branch of a Split is a copy of.
func (w *wiring) origin(blob string) string {
	for range w.layers { // A broken net may have a loop of Splits.
		writer := w.writer(blob)
		if !writer.isSplit() {
			break
		}
		blob = writer.Inputs[0]
	}
	return blob
}
