package tds

import "iter"

func require(holds bool, invariant string) {
	if !holds {
		panic("tds: broken invariant: " + invariant)
	}
}

// check panics unless the store holds exactly what the cells refer to.
func (s *store) check(cells iter.Seq[*cell]) {
	stringBytes := 0
	owners := make([]int, len(s.objects))
	for c := range cells {
		switch {
		case c.isString():
			stringBytes += footprint(len(s.strings.text(c.payload())))
		case c.isObject():
			require(s.objects[c.payload()] != nil, "a cell refers to a held object")
			owners[c.payload()]++
		}
	}
	require(stringBytes == s.strings.live, "the arena counts its live bytes")
	for _, slot := range s.vacant {
		require(s.objects[slot] == nil, "a vacant slot keeps nothing alive")
		owners[slot]++
	}
	for _, n := range owners {
		require(n == 1, "a slot is vacant or has one owner")
	}
}

// check panics unless the index, the entries and the store agree.
func (h *Hash) check() {
	h.store.check(h.entries.cells)
	require(h.entries.len <= capacity(len(h.index)), "the index has empty slots")
	live, indexed := 0, 0
	for i := range h.entries.len {
		e := h.entries.at(i)
		require(e.deleted() == (e.value == nilCell), "exactly the deleted entries are nil")
		if !e.deleted() {
			var k sought
			h.recall(&k, e.key)
			_, found := h.find(&k, h.hash(&k))
			require(found == e, "the index finds every entry")
			require(i >= h.first, "no entry lives before first")
			live++
		}
	}
	for _, held := range h.index {
		if held != emptySlot && held != deadSlot {
			indexed++
		}
	}
	require(live == h.count && indexed == h.count, "count is the number of entries and of slots")
}
