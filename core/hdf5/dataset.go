package hdf5

import (
	"math"
	"slices"
)

// The classes of layout.
const compact, contiguous, chunked, virtual = 0, 1, 2, 3

// unlimited is the largest size of a dimension that can grow for ever.
const unlimited = -1

// A dataset is what a node's header says about its array.
type dataset struct {
	datatype
	shape, largest []int
	fill           []byte // the element where nothing was written; nil for zeros
	refused        error  // why it cannot be read

	layout  int
	inline  []byte // compact data
	address uint64 // of contiguous data, or of the index of chunks

	chunkSizes []int
	chunkBytes int
	filters    []filter
	index      indexKind
	single     chunk
	plainEdges bool // chunks that pass the edge are not filtered

	growth *growth // once this process has written chunks
}

func parseSpace(f *fields) (shape, largest []int) {
	const null, mostDimensions = 2, 32
	version, rank, flags := f.version(1, 2), f.int(1), f.int(1)
	if version == 1 {
		f.skip(5)
	} else if f.int(1) == null {
		return []int{0}, []int{0}
	}
	if rank > mostDimensions {
		f.damaged("has %d dimensions", rank)
	}
	shape = make([]int, rank)
	for d := range shape {
		size := f.uint(f.file.lengthSize)
		if size > math.MaxInt64/4 {
			f.damaged("has a size of %d", size)
		}
		shape[d] = int(size)
	}
	if largest = slices.Clone(shape); flags&1 != 0 {
		for d := range largest {
			if size := f.length(); size > math.MaxInt64/4 {
				largest[d] = unlimited
			} else if largest[d] = int(size); largest[d] < shape[d] {
				f.damaged("has a size of %d, above its limit of %d", shape[d], size)
			}
		}
	}
	return shape, largest
}

func encodeSpace(shape, largest []int) []byte {
	const version, hasLargest, simple = 2, 1, 1
	data := []byte{version, byte(len(shape)), hasLargest, simple}
	for _, size := range slices.Concat(shape, largest) {
		data = le.AppendUint64(data, uint64(size))
	}
	return data
}

func (j job) dataset(n *node) *dataset {
	space, typ := j.content(&n.header, dataspaceMessage, "a dataset's shape"), j.content(&n.header, datatypeMessage, "a dataset's type")
	if space == nil || typ == nil {
		j.damaged(n.address, "a dataset lacks its shape or its type")
	}
	d := &dataset{datatype: parseType(typ, false)}
	d.shape, d.largest = parseSpace(space)
	space.product(d.size, slices.DeleteFunc(slices.Clone(d.shape), func(size int) bool { return size == 0 })...)
	if f := j.content(&n.header, fillMessage, "a fill value"); f != nil {
		const defined = 0x20
		if version := f.version(1, 3); version == 3 && f.int(1)&defined != 0 || version < 3 && f.skip(2).int(1) != 0 {
			d.parseFill(f)
		}
	} else if f := j.content(&n.header, oldFillMessage, "a fill value"); f != nil {
		d.parseFill(f)
	}
	if f := j.content(&n.header, filtersMessage, "a list of filters"); f != nil {
		d.filters = parseFilters(f)
	}
	if d.parseLayout(j.content(&n.header, layoutMessage, "a dataset's layout")); n.find(externalMessage) != nil {
		d.refused = unsupported("a dataset whose data is in external files")
	}
	return d
}

func (d *dataset) parseFill(f *fields) {
	switch size := int(int32(f.int(4))); {
	case size == d.size:
		d.fill = f.bytes(size)
	case size > 0:
		f.damaged("has %d bytes, where an element has %d", size, d.size)
	}
}

func (d *dataset) parseLayout(f *fields) {
	version, rank := f.version(1, 5), 0
	if version < 3 {
		rank = f.int(1)
	}
	if d.layout = f.int(1); version < 3 {
		f.skip(5)
	}
	switch d.layout {
	case compact:
		if version < 3 {
			d.inline = f.bytes(f.skip(4 * rank).int(4))
		} else {
			d.inline = f.bytes(f.int(2))
		}
		if len(d.inline) < d.size*volume(d.shape) {
			f.damaged("has %d bytes for the shape %v", len(d.inline), d.shape)
		}
	case contiguous:
		size := uint64(d.size * volume(d.shape))
		if d.address = f.address(); d.address != undefined && size > 0 {
			f.file.within(d.address, size, "a dataset")
			if version >= 3 && f.length() < size {
				f.damaged("has too few bytes for the shape %v", d.shape)
			}
		}
	case chunked:
		if version >= 4 {
			d.parseIndex(f)
			return
		}
		if version == 3 {
			rank = f.int(1)
		}
		d.address = f.address()
		d.parseChunkSizes(f, rank, 4)
	case virtual:
		d.refused = unsupported("a virtual dataset")
	default:
		f.damaged("has the unknown class %d", d.layout)
	}
}

// parseChunkSizes reads sizes of which the last is that of an element.
func (d *dataset) parseChunkSizes(f *fields, count, width int) {
	if count != len(d.shape)+1 || count < 2 {
		f.damaged("has chunks of %d dimensions, for the shape %v", count-1, d.shape)
	}
	sizes := make([]int, count)
	for i := range sizes {
		sizes[i] = int(f.uint(width))
	}
	if slices.Min(sizes) <= 0 || sizes[count-1] != d.size {
		f.damaged("has chunks of the sizes %v", sizes)
	}
	d.chunkSizes, d.chunkBytes = sizes[:count-1], f.product(1, sizes...)
}

func (d *dataset) parseIndex(f *fields) {
	const plainEdges, filtered = 1, 2
	flags := f.int(1)
	d.parseChunkSizes(f, f.int(1), f.int(1))
	d.index, d.plainEdges = indexKind(f.int(1)), flags&plainEdges != 0
	switch d.index {
	case singleChunk:
		if d.single.size = uint64(d.chunkBytes); flags&filtered != 0 {
			d.single.size, d.single.mask = f.length(), uint32(f.uint(4))
		}
	case implicitIndex:
	case fixedArray:
		f.skip(1) // settings, which the index's own header repeats
	case extensibleArray:
		f.skip(5)
	case newTree:
		f.skip(6)
	default:
		f.damaged("has the unknown index %d", d.index)
	}
	d.address = f.address()
	d.single.address = d.address
}
