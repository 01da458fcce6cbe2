package hdf5

import (
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Options say how a dataset is stored. The zero value is contiguous.
type Options struct {
	// Chunk has the size of a chunk in each dimension, which is cut to the
	// tensor's. A chunked dataset can be appended to.
	Chunk []int
	// Gzip is a level of compression from 1 to 9, or 0 for none. Like the other
	// filters it needs chunks, and gets ones of about 1 MB if Chunk is empty.
	Gzip int
	// Shuffle groups the bytes of numbers by significance, which helps Gzip.
	Shuffle bool
	// Checksum adds a Fletcher checksum to each chunk.
	Checksum bool
}

// A session is the changes between two flushes.
type session struct {
	space
	target io.WriterAt
}

// A writer is a job that changes the file.
type writer struct {
	job
	*session
}

func (w writer) writeAt(data []byte, address uint64) {
	for piece := range slices.Chunk(data, 16<<20) {
		check(w.env.Err())
		must(w.target.WriteAt(piece, w.base+int64(address)))
		address += uint64(len(piece))
	}
}

func (w writer) store(data []byte) uint64 {
	address := w.allocate(uint64(len(data)))
	w.writeAt(data, address)
	return address
}

// touch marks a node, and the groups above it, to be written anew.
func (w writer) touch(n *node) {
	for above := n; above != nil; above = above.parent {
		if above.linkCount > 1 {
			check(unsupported("changing an object that has several hard links"))
		}
	}
	for ; n != nil; n = n.parent {
		n.changed = true
	}
}

func (w writer) attach(group *node, name string, n *node) {
	w.touch(group)
	group.links[name] = &link{node: n}
}

// group returns the group at a path, and makes those that are missing.
func (w writer) group(path []string) *node {
	n := w.root
	for _, name := range path {
		if strings.Contains(name, "\x00") || len(name) > 1<<15 {
			fail("%.60q cannot be a name", name)
		}
		if w.linksOf(n)[name] == nil {
			w.attach(n, name, w.newNode(Group, n))
		}
		if n = w.descend(n, name, new(int)); n.kind != Group {
			fail("'%s' is not a group", name)
		}
	}
	w.linksOf(n)
	return n
}

// bytesOf returns the elements of t, which has some, in row-major order.
func bytesOf(env *work.Env, t *tensor.Tensor) []byte {
	t = must(tensor.Contiguous(env, t))
	check(t.Check())
	return t.Storage().Bytes()[t.Offset()*t.Type().Size():][:t.Len()*t.Type().Size()]
}

func (w writer) create(path string, t *tensor.Tensor, options Options) {
	parts := names(path)
	if len(parts) == 0 || strings.Contains(path, "\x00") || len(parts[len(parts)-1]) > 1<<15 {
		fail("a dataset cannot have that name")
	}
	var h header
	h.set(datatypeMessage, encodeType(t.Type()))
	d := &dataset{datatype: parseType(w.fields(h.messages[0], ""), false), shape: t.Sizes(), layout: contiguous, address: undefined}
	if t.Dim() > 32 {
		fail("a tensor of %d dimensions, where the limit is 32", t.Dim())
	} else if t.Dim() == 0 {
		d.shape, options = []int{0}, Options{}
	}
	d.largest = slices.Clone(d.shape)
	d.configure(options)
	group, name := w.group(parts[:len(parts)-1]), parts[len(parts)-1]
	if group.links[name] != nil {
		check(refusal{"it exists already", fs.ErrExist})
	}
	// The fill value is the default, and space is taken late or a chunk at a time.
	const fillVersion, late, incremental, fillIfSet = 3, 2, 3, 2 << 2
	if d.layout == chunked {
		if h.set(fillMessage, []byte{fillVersion, incremental | fillIfSet}); len(d.filters) > 0 {
			h.set(filtersMessage, encodeFilters(d.filters))
		}
		d.shape[0], d.largest[0], d.growth = 0, unlimited, &growth{chunks: map[int]chunk{}}
		w.extend(d, bytesOf(w.env, t), t.Size(0))
	} else {
		if t.Dim() > 0 {
			d.address = w.store(bytesOf(w.env, t))
		}
		h.set(fillMessage, []byte{fillVersion, late | fillIfSet})
		h.set(dataspaceMessage, encodeSpace(d.shape, d.largest))
		h.set(layoutMessage, append([]byte{3, contiguous}, words(d.address, uint64(t.Len()*d.size))...))
	}
	n := w.newNode(Dataset, group)
	n.messages, n.dataset = h.messages, d
	w.attach(group, name, n)
}

func (d *dataset) configure(options Options) {
	if options.Gzip < 0 || options.Gzip > 9 {
		fail("gzip has levels from 0 to 9, not %d", options.Gzip)
	}
	if options.Shuffle {
		d.filters = append(d.filters, filter{shuffleFilter, d.size})
	}
	if options.Gzip > 0 {
		d.filters = append(d.filters, filter{gzipFilter, options.Gzip})
	}
	if options.Checksum {
		d.filters = append(d.filters, filter{id: fletcherFilter})
	}
	if len(options.Chunk) == 0 && len(d.filters) == 0 {
		return
	}
	if len(options.Chunk) > 0 && (len(options.Chunk) != len(d.shape) || slices.Min(options.Chunk) < 1) {
		fail("chunks of the sizes %v do not suit data of the sizes %v", options.Chunk, d.shape)
	}
	d.layout, d.chunkSizes, d.chunkBytes = chunked, make([]int, len(d.shape)), d.size
	for i, size := range slices.Backward(d.shape) {
		if d.chunkSizes[i] = min(size, max(1<<20/d.chunkBytes, 1)); len(options.Chunk) > 0 {
			d.chunkSizes[i] = min(size, options.Chunk[i])
		}
		d.chunkBytes *= d.chunkSizes[i]
	}
	if d.chunkBytes > math.MaxUint32/256*255 { // with room for data that gzip makes longer
		fail("chunks of %d bytes, where the limit is 4 GB", d.chunkBytes)
	}
}

// commit writes a changed node, after its changed children.
func (w writer) commit(n *node) {
	n.changed = false
	for _, name := range slices.Sorted(maps.Keys(n.links)) {
		if l := n.links[name]; l.node != nil {
			if l.node.changed {
				w.commit(l.node)
			}
			l.address = l.node.address
		}
	}
	w.released, n.blocks = append(w.released, n.blocks...), nil
	switch {
	case n.find(linkInfoMessage) != nil:
		w.commitLinks(n)
	case n.kind == Group:
		w.commitSymbolTable(n)
	case n.dataset.growth != nil:
		w.commitChunks(n, n.dataset)
	}
	n.address = w.store(n.encode())
}

// commitSymbolTable writes a group of the older kind, which every reader can search quickly.
func (w writer) commitSymbolTable(n *node) {
	heap := make([]byte, 8) // the empty name is the first key
	keep := func(text string) uint64 {
		offset := len(heap)
		heap = append(append(heap, text...), make([]byte, padded(len(text)+1)-len(text))...)
		return uint64(offset)
	}
	keys, lists := [][]byte{words(0)}, []uint64{}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(n.links)), 2*w.symbolK) {
		list := le.AppendUint16(append(make([]byte, 0, 8+2*w.symbolK*40), "SNOD\x01\x00"...), uint16(len(some)))
		var offset uint64
		for _, name := range some {
			if offset = keep(name); n.links[name].target != "" {
				list = append(list, words(offset, undefined, symbolicEntry, keep(n.links[name].target), 0)...)
			} else {
				list = append(list, words(offset, n.links[name].address, 0, 0, 0)...)
			}
		}
		address := w.allocateFor(n, uint64(cap(list)))
		w.writeAt(list[:cap(list)], address)
		keys, lists = append(keys, words(offset)), append(lists, address)
	}
	tree := w.writeTree1(n, w.groupShape(), keys, lists)

	// The heap grows in steps, so that it fits where an earlier one was. What is left is one free block.
	const headSize, noFreeBlock = 32, 1
	used, size := uint64(len(heap)), uint64(2)<<log2(uint64(len(heap)+15))
	heap = append(append(heap, words(noFreeBlock, size-used)...), make([]byte, size-used-16)...)
	address := w.allocateFor(n, headSize+size)
	w.writeAt(slices.Concat([]byte("HEAP\x00\x00\x00\x00"), words(size, used, address+headSize), heap), address)
	n.set(symbolTableMessage, words(tree, address))
}

// commitLinks writes a group that was of the newer kind, with all its links in its header.
func (w writer) commitLinks(n *node) {
	const tracksOrder, indexesOrder, utf8 = 1, 2, 1
	info := w.content(&n.header, linkInfoMessage, "a link's index")
	flags, order := info.skip(1).int(1), uint64(0)
	if flags&tracksOrder != 0 {
		order = info.uint(8)
	}
	n.remove(linkMessage)
	// New links are numbered as they were made.
	added := func(name string) int {
		if l := n.links[name]; l.message == nil {
			return l.node.id
		}
		return 0
	}
	names := slices.Sorted(maps.Keys(n.links))
	slices.SortStableFunc(names, func(a, b string) int { return added(a) - added(b) })
	for _, name := range names {
		l := n.links[name]
		data := slices.Clone(l.message)
		if data == nil {
			if data = []byte{1, linkHasCharset | 1}; flags&tracksOrder != 0 {
				data[1] |= linkHasOrder
				data, order = le.AppendUint64(data, order), order+1
			}
			data = append(le.AppendUint16(append(data, utf8), uint16(len(name))), name...)
		}
		if l.target == "" && l.refused == nil {
			data = le.AppendUint64(data, l.address)
		}
		n.messages = append(n.messages, message{kind: linkMessage, data: data})
	}
	data := []byte{0, byte(flags)}
	if flags&tracksOrder != 0 {
		data = le.AppendUint64(data, order)
	}
	if data = append(data, words(undefined, undefined)...); flags&indexesOrder != 0 {
		data = le.AppendUint64(data, undefined)
	}
	n.set(linkInfoMessage, data)
}
