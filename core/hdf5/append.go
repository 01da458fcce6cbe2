package hdf5

import (
	"maps"
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// growth is a chunked dataset while rows are added to it. It takes the place of
// the index in the file, until a flush writes a new one.
type growth struct {
	chunks map[int]chunk // by number
	// tail is the last rows, which do not fill their chunks. They wait here so
	// that those are not written again for each row.
	tail []byte
}

// number counts chunks in row-major order, which adding rows does not change.
func (d *dataset) number(place []int) (number int) {
	for i := range place {
		number = number*ceilDiv(d.shape[i], d.chunkSizes[i]) + place[i]
	}
	return number
}

func (d *dataset) rows(first, count int) Box {
	box := whole(slices.Clone(d.shape))
	box.Start[0], box.Count[0] = first, count
	return box
}

func (d *dataset) tailBox() Box {
	count := d.shape[0] % d.chunkSizes[0]
	return d.rows(d.shape[0]-count, count)
}

func (w writer) append(n *node, t *tensor.Tensor) {
	d := n.dataset
	switch {
	case d == nil:
		fail("it is not a dataset")
	case d.layout != chunked:
		fail("only a chunked dataset can be appended to")
	case d.form != plainNumber && d.form != unsignedNumber || d.complex:
		check(unsupported("appending to a dataset of the %s type", d.name))
	case t.Dim() == 0:
		return
	case t.Dim() != len(d.shape) || !slices.Equal(t.Sizes()[1:], d.shape[1:]):
		fail("a tensor of the sizes %v cannot be appended to a dataset of the sizes %v", t.Sizes(), d.shape)
	case d.largest[0] != unlimited && d.shape[0]+t.Size(0) > d.largest[0]:
		fail("the dataset was made for at most %d rows", d.largest[0])
	}
	for _, f := range d.filters {
		if f.id > fletcherFilter && f.id != lzfFilter {
			check(unsupported("the filter %v", f))
		}
	}
	raw := w.asStored(d.datatype, t)
	if d.growth == nil {
		w.beginGrowth(n, d)
	}
	w.touch(n)
	w.extend(d, raw, t.Size(0))
}

// asStored returns the elements of t in a dataset's type. Floats may be rounded, but integers must be exact.
func (w writer) asStored(typ datatype, t *tensor.Tensor) []byte {
	raw := bytesOf(w.env, must(tensor.Convert(w.env, t, typ.typ)))
	if typ.bigEndian {
		raw = slices.Clone(raw)
		swap(raw, typ.size)
	}
	if !typ.typ.IsFloat() && (t.Type() != typ.typ || typ.form == unsignedNumber) {
		back := w.array(typ, t.Sizes(), func(out []byte) { copy(out, raw) }).Tensor
		if !must(tensor.Equal(w.env, must(tensor.Convert(w.env, back, tensor.Double)), must(tensor.Convert(w.env, t, tensor.Double)))) {
			fail("the tensor has values that the dataset's type, %s, cannot hold", typ.name)
		}
	}
	return raw
}

// beginGrowth reads a dataset's whole index, and its tail.
func (w writer) beginGrowth(n *node, d *dataset) {
	g, grid := &growth{chunks: map[int]chunk{}}, d.grid(whole(d.shape))
	check(w.env.Allow(volume(grid.Count), 64))
	for i := range volume(grid.Count) {
		check(w.env.Err())
		if c := w.find(d, grid.place(i)); c.address != undefined {
			g.chunks[i] = c
		}
	}
	tail := d.tailBox()
	g.tail = must(work.Make[byte](w.env, volume(tail.Count)*d.size))
	w.readBox(d, g.tail, tail)
	if d.index == oldTree && d.address != undefined {
		w.walkTree1(d.address, w.chunkShape(len(d.shape)), &n.blocks, func(*fields, uint64) {})
	}
	d.growth = g
}

// extend adds rows to a dataset, which stays as it was if that fails.
func (w writer) extend(d *dataset, raw []byte, count int) {
	g, tail, rowBytes := d.growth, d.tailBox(), len(raw)/count
	filled := (tail.Count[0] + count) / d.chunkSizes[0] * d.chunkSizes[0]
	check(w.env.Allow(min(tail.Count[0]+count, d.chunkSizes[0]), rowBytes))
	if filled > 0 {
		w.writeChunks(d, d.rows(tail.Start[0], filled), raw, d.rows(d.shape[0], count))
		g.tail, raw = g.tail[:0], raw[(filled-tail.Count[0])*rowBytes:]
	}
	g.tail, d.shape[0] = append(g.tail, raw...), d.shape[0]+count
}

// writeChunks writes the chunks of some rows, from the tail and from the rows that follow it.
func (w writer) writeChunks(d *dataset, rows Box, added []byte, addedBox Box) {
	grid, written := d.grid(rows), map[int]chunk{}
	total, batch := volume(grid.Count), min(max(16<<20/d.chunkBytes, w.env.Workers()), 1<<14)
	for done := 0; done < total; done += batch {
		encoded, masks := make([][]byte, min(batch, total-done)), make([]uint32, min(batch, total-done))
		check(w.env.Split(len(encoded), d.chunksPerPiece(), func(first, end int) {
			for i := first; i < end; i++ {
				box, data := Box{d.origin(grid.place(done + i)), d.chunkSizes}, must(work.Make[byte](w.env, d.chunkBytes))
				d.fillShared(data, box, box)
				copyShared(data, box, d.growth.tail, d.tailBox(), d.size)
				copyShared(data, box, added, addedBox, d.size)
				encoded[i], masks[i] = w.encode(d, data)
			}
		}))
		for i, data := range encoded {
			written[d.number(grid.place(done+i))] = chunk{w.store(data), uint64(len(data)), masks[i]}
		}
	}
	for number, c := range written {
		if old, ok := d.growth.chunks[number]; ok {
			w.released = append(w.released, extent{old.address, old.size})
		}
		d.growth.chunks[number] = c
	}
}

// commitChunks writes the tail and an index of the older kind, whichever the dataset had.
func (w writer) commitChunks(n *node, d *dataset) {
	w.writeChunks(d, d.tailBox(), nil, d.rows(0, 0))
	key := func(c chunk, place []int) []byte {
		key := le.AppendUint32(le.AppendUint32(nil, uint32(c.size)), c.mask)
		for _, at := range append(d.origin(place), 0) {
			key = le.AppendUint64(key, uint64(at))
		}
		return key
	}
	var keys [][]byte
	var addresses []uint64
	grid, place := d.grid(whole(d.shape)), make([]int, len(d.shape))
	for _, number := range slices.Sorted(maps.Keys(d.growth.chunks)) {
		place = grid.place(number)
		keys, addresses = append(keys, key(d.growth.chunks[number], place)), append(addresses, d.growth.chunks[number].address)
	}
	// The last key is just past the last chunk, in the added dimension of an element's bytes.
	last := key(chunk{}, place)
	le.PutUint64(last[len(last)-8:], uint64(d.size))
	layout := le.AppendUint64([]byte{3, chunked, byte(len(d.shape) + 1)}, w.writeTree1(n, w.chunkShape(len(d.shape)), append(keys, last), addresses))
	for _, size := range append(slices.Clone(d.chunkSizes), d.size) {
		layout = le.AppendUint32(layout, uint32(size))
	}
	n.set(layoutMessage, layout)
	n.set(dataspaceMessage, encodeSpace(d.shape, d.largest))
}
