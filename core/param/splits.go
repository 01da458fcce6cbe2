package param

import (
	"maps"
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
	following := map[*Layer][]*Layer{}
	for _, blob := range distinct(d.shared) {
		readers, writer := d.readers[blob], d.writer(blob)
		if len(readers) < 2 || len(d.writers[blob]) != 1 {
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
		var branches []string
		for i, reader := range readers {
			if i != keeper {
				branch := d.fresh(stem[:min(len(stem), maxString-48)] + "_splitncnn_" + strconv.Itoa(len(split.Outputs)+len(branches)))
				branches = append(branches, branch)
				d.change(reader, func() { reader.Inputs[slices.Index(reader.Inputs, blob)] = branch })
			}
		}
		d.change(split, func() {
			split.Outputs = append(split.Outputs, branches...)
			split.setHints(hint)
		})
	}
	d.follow(following)
}

// follow puts new layers just after some that are in the net.
func (d *draft) follow(following map[*Layer][]*Layer) {
	if len(following) <= few {
		for _, leader := range slices.SortedFunc(maps.Keys(following), d.compare) {
			for i, l := range following[leader] {
				d.insert(d.position(leader)+1+i, l)
			}
		}
		return
	}
	var layers []*Layer
	for _, leader := range d.net.Layers {
		layers = append(append(layers, leader), following[leader]...)
		for _, l := range following[leader] {
			d.rememberAll(l)
		}
	}
	d.setLayers(layers)
}

// pruneSplits removes the branches that lost their readers in this edit, and
// dissolves a Split that is left with one.
func (d *draft) pruneSplits() {
	// pending is in the order of the net. Going backwards, it meets a Split after those that it feeds.
	var pending []*Layer
	for _, blob := range d.blobs {
		if d.writer(blob).isSplit() && d.abandoned(blob) {
			pending = append(pending, d.writer(blob))
		}
	}
	slices.SortFunc(pending, d.compare)
	dissolved := map[*Layer]bool{}
	for pending = slices.Compact(pending); len(pending) > 0; {
		l := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; dissolved[l] {
			continue
		}
		branches, source := slices.DeleteFunc(slices.Clone(l.Outputs), d.abandoned), l.Inputs[0]
		switch {
		case len(branches) == len(l.Outputs):
		case len(branches) == 0:
			dissolved[l] = true
			d.change(l, func() { l.Inputs = nil })
			if feeder := d.writer(source); feeder.isSplit() {
				i, _ := slices.BinarySearchFunc(pending, feeder, d.compare)
				pending = slices.Insert(pending, i, feeder)
			}
		case len(branches) == 1 && len(d.readers[branches[0]]) > 0 && !slices.Contains(d.kept, branches[0]):
			dissolved[l] = true
			d.redirect(d.readers[branches[0]], branches[0], source)
		default:
			d.change(l, func() { l.setBranches(branches) })
		}
	}
	d.drop(dissolved)
}

// abandoned reports whether this edit took away the last use of a blob.
func (d *draft) abandoned(blob string) bool {
	old, changed := d.oldUses[blob]
	return changed && (old.readers > 0 || d.exclusive) && len(d.readers[blob]) == 0 && !slices.Contains(d.kept, blob)
}

// origin returns the blob that a branch of a Split is a copy of.
func (w *wiring) origin(blob string) string {
	for range len(w.place) { // A broken net may have a loop of Splits.
		writer := w.writer(blob)
		if !writer.isSplit() {
			break
		}
		blob = writer.Inputs[0]
	}
	return blob
}
