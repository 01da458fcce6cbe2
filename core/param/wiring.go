package param

import "slices"

// wiring is an index of a list of layers, as it was at one moment. A layer is
// listed once for each time that it names a blob.
type wiring struct {
	layers                  []*Layer
	place                   map[*Layer]int
	named, writers, readers map[string][]*Layer
}

func newWiring(layers []*Layer) *wiring {
	index := func() map[string][]*Layer { return make(map[string][]*Layer, len(layers)) }
	w := &wiring{layers, make(map[*Layer]int, len(layers)), index(), index(), index()}
	for i, l := range layers {
		w.place[l], w.named[l.Name] = i, append(w.named[l.Name], l)
		for _, blob := range l.Inputs {
			w.readers[blob] = append(w.readers[blob], l)
		}
		for _, blob := range l.Outputs {
			w.writers[blob] = append(w.writers[blob], l)
		}
	}
	return w
}

// writer returns the layer that ncnn takes a blob from, or nil.
func (w *wiring) writer(blob string) *Layer {
	if writers := w.writers[blob]; len(writers) > 0 {
		return writers[0]
	}
	return nil
}

func substitute(blobs []string, from, to string) {
	for i, blob := range blobs {
		if blob == from {
			blobs[i] = to
		}
	}
}

// sorted returns the layers with each after those that feed it, and otherwise in
// the order that they have. It also returns the layers at which a loop closes.
func (w *wiring) sorted() (order, loops []*Layer) {
	const unseen, open, done = 0, 1, 2
	state := make([]uint8, len(w.layers))
	var visit func(*Layer)
	visit = func(l *Layer) {
		switch i := w.place[l]; state[i] {
		case open:
			loops = append(loops, l)
		case unseen:
			state[i] = open
			for _, blob := range l.Inputs {
				if writer := w.writer(blob); writer != nil {
					visit(writer)
				}
			}
			state[i], order = done, append(order, l)
		}
	}
	for _, l := range w.layers {
		visit(l)
	}
	return order, loops
}

// downstream returns the layers that depend on any of the blobs, as far as a place.
func (w *wiring) downstream(blobs []string, end int) map[*Layer]bool {
	reached := map[*Layer]bool{}
	for blobs = slices.Clone(blobs); len(blobs) > 0; blobs = blobs[1:] {
		for _, l := range w.readers[blobs[0]] {
			if !reached[l] && w.place[l] <= end {
				reached[l], blobs = true, append(blobs, l.Outputs...)
			}
		}
	}
	return reached
}

// distinct returns names without repeats.
func distinct(names []string) []string {
	if len(names) < 2 {
		return names
	}
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
