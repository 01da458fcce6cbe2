package hdf5

import (
	"cmp"
	"slices"
)

// A flush writes each changed group and index anew. So that a file which is
// opened and added to many times does not fill with their old versions, it ends
// with a list of the space that nothing uses, which HDF5's library ignores:
//
//	address, size    8 bytes each, for every free extent
//	count            4 bytes
//	checksum         4 bytes, lookup3 of the above
//	"wickgap", 1     the last byte is the version
//
// When another program adds to the file, the list is no longer at its end. From
// then on no space is used again, since that program may have stored references
// to the objects that are replaced.
const freeListSignature = "wickgap\x01"

// An extent is a run of bytes in the file.
type extent struct{ address, size uint64 }

// space hands out room in a file.
type space struct {
	recycles bool
	free     []extent // unused in the file as it is on the disk
	released []extent // unused once the next flush is done
}

func (j job) loadSpace() (s space) {
	const footer = 8 + uint64(len(freeListSignature))
	if j.recordedEnd < footer {
		return s
	}
	end := j.read(j.recordedEnd-footer, footer, "the end")
	size := 16*uint64(le.Uint32(end)) + footer
	if string(end[8:]) != freeListSignature || size > j.recordedEnd {
		return s
	}
	list := j.read(j.recordedEnd-size, size-footer+4, "the list of free space")
	if lookup3(list) != le.Uint32(end[4:]) {
		return s
	}
	for ; len(list) > 4; list = list[16:] {
		e := extent{le.Uint64(list), le.Uint64(list[8:])}
		j.within(e.address, e.size, "free space")
		s.free = append(s.free, e)
	}
	s.recycles, s.released = true, []extent{{j.recordedEnd - size, size}}
	return s
}

func (w writer) allocate(size uint64) (address uint64) {
	for i := range w.free {
		if e := &w.free[i]; e.size >= size {
			e.address, e.size = e.address+size, e.size-size
			return e.address - size
		}
	}
	w.end += size
	return w.end - size
}

// allocateFor is allocate for a structure that lasts until its owner next changes.
func (w writer) allocateFor(owner *node, size uint64) uint64 {
	address := w.allocate(size)
	owner.blocks = append(owner.blocks, extent{address, size})
	return address
}

// writeFreeList ends the file. It always makes it longer, so no two flushes have one superblock.
func (w writer) writeFreeList() {
	all := slices.Concat(w.free, w.released)
	slices.SortFunc(all, func(a, b extent) int { return cmp.Compare(a.address, b.address) })
	var merged []extent
	for _, e := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].address+merged[last].size == e.address {
			merged[last].size += e.size
		} else {
			merged = append(merged, e)
		}
	}
	const leastUseful = 128
	var list []byte
	for _, e := range merged {
		if e.size >= leastUseful {
			list = append(list, words(e.address, e.size)...)
		}
	}
	list = append(sealed(le.AppendUint32(list, uint32(len(list)/16))), freeListSignature...)
	w.end += uint64(len(list))
	w.writeAt(list, w.end-uint64(len(list)))
}
