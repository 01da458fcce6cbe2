package param

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/wicklua/wick/core/param/internal/catalog"
)

// An index is a wiring that lasts from one edit to the next, so that an edit
// costs what it touches, and not what the net holds.
//
// Places are spread out, and a new layer takes one between its neighbours'. The
// lists of layers are in order of place, and are replaced and never changed.
type index struct {
	*wiring
	// records say what is in the index of each layer, in the order of the net.
	records []*record
	// ordered says that every layer is known to come after those that feed it.
	ordered bool
	// No layer past the place lastHint has shape hints, unless a dictionary has set hinted.
	lastHint int
	hinted   atomic.Bool
	// numbers has the last suffix that was tried for each wish for a name.
	numbers map[string]int
}

type record struct {
	layer           *Layer
	name            string
	inputs, outputs []string
}

func (r *record) current() bool {
	l := r.layer
	return l.Name == r.name && slices.Equal(l.Inputs, r.inputs) && slices.Equal(l.Outputs, r.outputs)
}

// spacing is the distance between places that were just given out.
const spacing = 1 << 40

// Track lets edits and look-ups visit only the layers that they concern.
// Without it, each has to look at every layer for changes that were made directly.
//
// The caller promises to report such changes to [Net.Changed], and not to keep
// n.Layers across an edit. edited is called for each layer whose blobs an edit changes.
func (n *Net) Track(edited func(*Layer)) { n.index, n.edited = nil, edited }

// Changed tells a net that is tracked that the names or the blobs of some
// layers were changed directly. With no layers, it says that anything may have been.
func (n *Net) Changed(layers ...*Layer) {
	if len(layers) == 0 || n.index == nil {
		n.index = nil
		return
	}
	for _, l := range layers {
		if _, present := n.index.place[l]; present {
			n.index.refresh(l)
			n.index.ordered = n.index.ordered && n.index.inOrder(l)
		}
	}
}

// indexed returns the net's index, up to date.
func (n *Net) indexed() *index {
	if n.index != nil && n.edited == nil {
		var changed []*Layer
		same := slices.EqualFunc(n.Layers, n.index.records, func(l *Layer, r *record) bool {
			if l == r.layer && !r.current() {
				changed = append(changed, l)
			}
			return l == r.layer
		})
		if !same {
			n.Changed()
		} else if changed != nil {
			n.Changed(changed...)
		}
	}
	if n.index == nil {
		n.index = newIndex(n.Layers)
	}
	return n.index
}

func newIndex(layers []*Layer) *index {
	x := &index{wiring: newWiring(layers), lastHint: math.MaxInt, numbers: map[string]int{}}
	x.layers = nil
	for _, l := range layers {
		x.records = append(x.records, &record{l, l.Name, slices.Clone(l.Inputs), slices.Clone(l.Outputs)})
		l.params.reportHints(&x.hinted)
	}
	x.spread()
	x.ordered = !slices.ContainsFunc(layers, func(l *Layer) bool { return !x.inOrder(l) })
	return x
}

func (x *index) spread() {
	for i, r := range x.records {
		x.place[r.layer] = (i + 1) * spacing
	}
	x.lastHint = math.MaxInt
}

func (x *index) compare(a, b *Layer) int { return cmp.Compare(x.place[a], x.place[b]) }

// before returns how many layers come before a place.
func (x *index) before(place int) int {
	count, _ := slices.BinarySearchFunc(x.records, place, func(r *record, place int) int { return cmp.Compare(x.place[r.layer], place) })
	return count
}

// position returns where a layer is in the net's list.
func (x *index) position(l *Layer) int { return x.before(x.place[l]) }

// inOrder reports whether a layer comes after those that feed it, and before those that it feeds.
func (x *index) inOrder(l *Layer) bool {
	return !slices.ContainsFunc(l.Inputs, func(blob string) bool {
		return x.writer(blob) != nil && x.compare(x.writer(blob), l) >= 0
	}) && !slices.ContainsFunc(l.Outputs, func(blob string) bool {
		return len(x.readers[blob]) > 0 && x.compare(l, x.readers[blob][0]) >= 0
	})
}

// changedPart returns two lists without the start and the end that they share.
func changedPart(old, now []string) (removed, added []string) {
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return old, now
}

// relist moves a layer from the lists of some names to those of others.
func (x *index) relist(lists map[string][]*Layer, l *Layer, old, now []string) {
	old, now = changedPart(old, now)
	for _, name := range old {
		i, _ := slices.BinarySearchFunc(lists[name], l, x.compare)
		if lists[name] = slices.Concat(lists[name][:i], lists[name][i+1:]); len(lists[name]) == 0 {
			delete(lists, name)
		}
	}
	for _, name := range now {
		i, _ := slices.BinarySearchFunc(lists[name], l, x.compare)
		lists[name] = slices.Concat(lists[name][:i], []*Layer{l}, lists[name][i:])
	}
}

// refresh brings the index up to date with a layer's fields.
func (x *index) refresh(l *Layer) {
	r := x.records[x.position(l)]
	x.relist(x.named, l, []string{r.name}, []string{l.Name})
	x.relist(x.readers, l, r.inputs, l.Inputs)
	x.relist(x.writers, l, r.outputs, l.Outputs)
	*r = record{l, l.Name, slices.Clone(l.Inputs), slices.Clone(l.Outputs)}
}

func (x *index) enter(i int, l *Layer) {
	bounds := func() (low, high int) {
		if i > 0 {
			low = x.place[x.records[i-1].layer]
		}
		if i < len(x.records) {
			return low, x.place[x.records[i].layer]
		}
		return low, low + 2*spacing
	}
	if low, high := bounds(); high-low < 2 || high > math.MaxInt/2 {
		x.spread()
	}
	low, high := bounds()
	x.place[l] = low + (high-low)/2
	x.records = slices.Insert(x.records, i, &record{l, l.Name, slices.Clone(l.Inputs), slices.Clone(l.Outputs)})
	x.relist(x.named, l, nil, []string{l.Name})
	x.relist(x.readers, l, nil, l.Inputs)
	x.relist(x.writers, l, nil, l.Outputs)
	if l.params.reportHints(&x.hinted); l.hasHints() {
		x.lastHint = max(x.lastHint, x.place[l])
	}
}

func (x *index) erase(i int) {
	r := x.records[i]
	x.relist(x.named, r.layer, []string{r.name}, nil)
	x.relist(x.readers, r.layer, r.inputs, nil)
	x.relist(x.writers, r.layer, r.outputs, nil)
	x.records = slices.Delete(x.records, i, i+1)
	delete(x.place, r.layer)
}

func (l *Layer) hasHints() bool { return l.params.Get(catalog.ShapeHints).kind != KindNone }

// hintsEnd returns a place past which no layer has shape hints.
func (x *index) hintsEnd() int {
	if x.hinted.Swap(false) {
		x.lastHint = math.MaxInt
	}
	i := min(x.before(x.lastHint), len(x.records)-1)
	for i >= 0 && !x.records[i].layer.hasHints() {
		i--
	}
	if x.lastHint = 0; i >= 0 {
		x.lastHint = x.place[x.records[i].layer]
	}
	return x.lastHint
}
