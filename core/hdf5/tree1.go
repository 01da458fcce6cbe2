package hdf5

import (
	"slices"
	"sort"
)

// The older B-tree indexes a group's entries or a dataset's chunks. A node has
// a key before each child and one after the last.

type treeShape struct {
	kind, keySize int
	capacity      int // the children that every node has room for
}

func (s *snapshot) groupShape() treeShape { return treeShape{0, s.lengthSize, 2 * s.groupK} }

// A chunk's key is its size, its mask, and its first element with a 0 added.
func (s *snapshot) chunkShape(rank int) treeShape { return treeShape{1, 8 + 8*(rank+1), 2 * s.chunkK} }

func (s *snapshot) nodeSize(shape treeShape, children int) uint64 {
	return uint64(8 + 2*s.addressSize + children*(shape.keySize+s.addressSize) + shape.keySize)
}

type tree1Node struct {
	fields       // at the first key
	level, count int
	stride       int
}

// entry returns the fields of key i, which the child's address follows.
func (n *tree1Node) entry(i int) *fields {
	f := n.fields
	f.at += i * n.stride
	return &f
}

// tree1Node reads a node, which must be below a level.
func (j job) tree1Node(address uint64, shape treeShape, above int) tree1Node {
	const what = "a node of an index"
	head := j.block(address, 8, "TREE", what)
	kind, level, count := head.int(1), head.int(1), head.int(2)
	if kind != shape.kind || level >= above {
		head.damaged("is out of place")
	}
	f := j.block(address, j.nodeSize(shape, count), "TREE", what).skip(4 + 2*j.addressSize)
	return tree1Node{*f, level, count, shape.keySize + j.addressSize}
}

const anyLevel = 256

// walkTree1 visits the children of the leaves with their keys, and adds the nodes to blocks.
func (j job) walkTree1(root uint64, shape treeShape, blocks *[]extent, visit func(key *fields, child uint64)) {
	seen := map[uint64]bool{}
	var walk func(address uint64, above int)
	walk = func(address uint64, above int) {
		n := j.tree1Node(address, shape, above)
		*blocks = append(*blocks, extent{address, j.nodeSize(shape, shape.capacity)})
		for i := range n.count {
			child := n.entry(i).skip(shape.keySize).address()
			if seen[child] {
				n.entry(i).damaged("leads to one place twice")
			}
			if seen[child] = true; n.level > 0 {
				walk(child, n.level)
			} else {
				visit(n.entry(i), child)
			}
		}
	}
	walk(root, anyLevel)
}

// findInTree1 returns the chunk whose first element is at origin.
func (j job) findInTree1(address uint64, origin []int) chunk {
	shape := j.chunkShape(len(origin))
	for above := anyLevel; ; {
		n := j.tree1Node(address, shape, above)
		i := sort.Search(n.count, func(i int) bool { return compareWords(n.entry(i).skip(8), origin) > 0 }) - 1
		if i < 0 {
			return noChunk
		}
		address, above = n.entry(i).skip(shape.keySize).address(), n.level
		if n.level > 0 {
			continue
		}
		key := n.entry(i)
		if c := (chunk{address, key.uint(4), uint32(key.uint(4))}); compareWords(key, origin) == 0 {
			return c
		}
		return noChunk
	}
}

// compareWords orders the coordinates that f starts with against others.
func compareWords(f *fields, coordinates []int) int {
	for _, want := range coordinates {
		if got := f.uint(8); got < uint64(want) {
			return -1
		} else if got > uint64(want) {
			return 1
		}
	}
	return 0
}

// writeTree1 writes a tree over children, which have one key more than their
// number, and returns the address of its root.
func (w writer) writeTree1(owner *node, shape treeShape, keys [][]byte, children []uint64) uint64 {
	size := w.nodeSize(shape, shape.capacity)
	for level := 0; ; level++ {
		addresses := make([]uint64, max(ceilDiv(len(children), shape.capacity), 1))
		for i := range addresses {
			addresses[i] = w.allocateFor(owner, size)
		}
		siblings := slices.Concat([]uint64{undefined}, addresses, []uint64{undefined})
		var upperKeys [][]byte
		for i, address := range addresses {
			first, end := i*shape.capacity, min((i+1)*shape.capacity, len(children))
			data := append(make([]byte, 0, size), 'T', 'R', 'E', 'E', byte(shape.kind), byte(level))
			data = append(le.AppendUint16(data, uint16(end-first)), words(siblings[i], siblings[i+2])...)
			for k := first; k < end; k++ {
				data = le.AppendUint64(append(data, keys[k]...), children[k])
			}
			w.writeAt(append(data, keys[end]...)[:size], address)
			upperKeys = append(upperKeys, keys[first])
		}
		if len(addresses) == 1 {
			return addresses[0]
		}
		keys, children = append(upperKeys, keys[len(children)]), addresses
	}
}
