package hdf5

import "sort"

// tree2 is the newer B-tree, which has records of one size in all of its nodes.
type tree2 struct {
	root       tree2Pointer
	recordSize int
	countSize  int   // of the number of records in a child
	totalSizes []int // by a child's depth: of the number of records below it too
}

type tree2Pointer struct {
	address      uint64
	count, depth int
}

func (j job) tree2(address uint64) *tree2 {
	f := j.checkedBlock(address, uint64(18+j.addressSize+j.lengthSize), "BTHD", "an index's header").skip(2)
	const overhead = 10
	room, t := f.int(4)-overhead, &tree2{recordSize: f.int(2), totalSizes: []int{0}}
	t.root = tree2Pointer{depth: f.int(2), address: f.skip(2).address(), count: f.int(2)}
	if t.recordSize == 0 || room < t.recordSize || t.root.depth > 64 {
		f.damaged("has impossible sizes")
	}
	// The fields are as wide as full nodes would need.
	total := uint64(room / t.recordSize)
	t.countSize = bytesFor(total)
	for depth := range t.root.depth {
		pointer := j.addressSize + t.countSize + t.totalSizes[depth]
		records := uint64(max(room-pointer, 0) / (t.recordSize + pointer))
		total = (records+1)*total + records
		t.totalSizes = append(t.totalSizes, bytesFor(total))
	}
	return t
}

// tree2Node returns the accessors of a node's records and, unless it is a leaf, its children.
func (j job) tree2Node(t *tree2, p tree2Pointer) (record func(int) *fields, child func(int) tree2Pointer) {
	signature, pointerSize := "BTLF", 0
	if p.depth > 0 {
		signature, pointerSize = "BTIN", j.addressSize+t.countSize+t.totalSizes[p.depth-1]
	}
	node := j.checkedBlock(p.address, uint64(6+p.count*t.recordSize+(p.count+1)*pointerSize), signature, "a node of an index").skip(2)
	record = func(i int) *fields {
		f := *node
		return f.skip(i*t.recordSize).part(t.recordSize, "a record of an index")
	}
	return record, func(i int) tree2Pointer {
		f := *node
		return tree2Pointer{f.skip(p.count*t.recordSize + i*pointerSize).address(), f.int(t.countSize), p.depth - 1}
	}
}

func (j job) walkTree2(t *tree2, visit func(record *fields)) {
	seen := map[uint64]bool{}
	var walk func(p tree2Pointer)
	walk = func(p tree2Pointer) {
		if seen[p.address] {
			j.damaged(p.address, "an index leads to one place twice")
		}
		seen[p.address] = true
		record, child := j.tree2Node(t, p)
		for i := range p.count + 1 {
			if p.depth > 0 {
				walk(child(i))
			}
			if i < p.count {
				visit(record(i))
			}
		}
	}
	if t.root.address != undefined {
		walk(t.root)
	}
}

// findInTree2 returns the record for which compare gives 0, or nil.
func (j job) findInTree2(t *tree2, compare func(record *fields) int) *fields {
	for p := t.root; p.address != undefined; {
		record, child := j.tree2Node(t, p)
		i := sort.Search(p.count, func(i int) bool { return compare(record(i)) >= 0 })
		if i < p.count && compare(record(i)) == 0 {
			return record(i)
		}
		if p.depth == 0 {
			break
		}
		p = child(i)
	}
	return nil
}
