package hdf5

import (
	"cmp"
	"math/bits"
	"slices"
)

// A fractalHeap holds links or attributes. Its space is a table of blocks whose
// size doubles with each row after the second; a block too large to hold objects
// itself is such a table again.
type fractalHeap struct {
	root, hugeTree         uint64
	rows, width            int
	firstSize, largestSize uint64
	offsetSize, lengthSize int // in an object's identifier
	checksums              bool
	verified               map[uint64]bool
}

func (j job) fractalHeap(address uint64) *fractalHeap {
	const what = "a heap's header"
	if j.block(address, 9, "FRHP", what).skip(3).int(2) != 0 {
		check(unsupported("a compressed group"))
	}
	f := j.checkedBlock(address, uint64(22+12*j.lengthSize+3*j.addressSize), "FRHP", what).skip(5)
	h := &fractalHeap{checksums: f.int(1)&2 != 0, verified: map[uint64]bool{}}
	largestObject := f.uint(4)
	h.hugeTree = f.skip(j.lengthSize).address()
	h.width = f.skip(9*j.lengthSize + j.addressSize).int(2)
	h.firstSize, h.largestSize = f.length(), f.length()
	h.offsetSize = ceilDiv(f.int(2), 8)
	h.root, h.rows = f.skip(2).address(), f.int(2)
	if bits.OnesCount(uint(h.width)) != 1 || bits.OnesCount64(h.firstSize) != 1 || bits.OnesCount64(h.largestSize) != 1 ||
		h.firstSize > h.largestSize || h.offsetSize > 8 || log2(h.firstSize)+log2(uint64(h.width))+h.rows > 62 {
		f.damaged("has impossible sizes")
	}
	h.lengthSize = min(ceilDiv(log2(h.largestSize), 8), bytesFor(largestObject))
	return h
}

// heapObject returns the object whose identifier id starts with.
func (j job) heapObject(h *fractalHeap, id *fields, what string) *fields {
	const managed, huge, tiny = 0, 1, 2
	switch first := id.int(1); first >> 4 {
	case managed:
		block, offset := j.heapBlock(h, id.uint(h.offsetSize))
		block.at = 0
		return block.skip(int(offset)).part(id.int(h.lengthSize), what)
	case huge:
		number := id.uint(6)
		record := j.findInTree2(j.tree2(h.hugeTree), func(record *fields) int {
			return cmp.Compare(record.skip(j.addressSize+j.lengthSize).length(), number)
		})
		if record != nil {
			return j.block(record.address(), record.length(), "", what)
		}
	case tiny:
		return id.part(first&15+1, what)
	}
	id.damaged("leads to nothing")
	return nil
}

// heapBlock returns the block that holds an offset of the heap, and the offset in that block.
func (j job) heapBlock(h *fractalHeap, offset uint64) (*fields, uint64) {
	const what = "a block of a heap"
	address, size, prefix := h.root, h.firstSize, 5+j.addressSize+h.offsetSize
	for rows, rowSize := h.rows, h.firstSize*uint64(h.width); rows > 0; {
		table := j.checkedBlock(address, uint64(prefix+rows*h.width*j.addressSize), "FHIB", what)
		row := bits.Len64(offset / rowSize)
		if row >= rows {
			table.damaged("is too short")
		}
		if size = h.firstSize; row > 0 {
			size, offset = h.firstSize<<(row-1), offset-rowSize<<(row-1)
		}
		address = table.skip(prefix - 4 + (row*h.width+int(offset/size))*j.addressSize).address()
		if offset %= size; size <= h.largestSize {
			break
		}
		rows = log2(size) - log2(rowSize) + 1
	}
	block := j.block(address, size, "FHDB", what)
	if h.checksums && !j.credulous && !h.verified[address] {
		sum, blanked := uint32(block.skip(prefix-4).uint(4)), slices.Clone(block.data)
		if clear(blanked[prefix:][:4]); lookup3(blanked) != sum {
			j.damaged(address, "%s has a wrong checksum", what)
		}
		h.verified[address] = true
	}
	return block, offset
}

// globalHeap returns the objects in a collection, which is where strings of any length are.
func (j job) globalHeap(address uint64) map[int][]byte {
	const what = "a heap of strings"
	size := j.block(address, uint64(8+j.lengthSize), "GCOL", what).skip(4).length()
	f := j.block(address, size, "GCOL", what).skip(padded(8+j.lengthSize) - 4)
	objects := map[int][]byte{}
	for f.left() >= 16 {
		head := f.part(16, what)
		number, size := head.int(2), int(head.skip(6).length())
		if number == 0 { // the free space, which comes last
			break
		}
		objects[number] = f.bytes(size)
		f.skip(min(padded(size)-size, f.left()))
	}
	return objects
}
