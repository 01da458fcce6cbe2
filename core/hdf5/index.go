package hdf5

import (
	"math/bits"
	"slices"
)

// An indexKind is how a dataset's chunks are found.
type indexKind int

const (
	oldTree indexKind = iota
	singleChunk
	implicitIndex // all chunks exist, in order and unfiltered
	fixedArray
	extensibleArray // for one unlimited dimension
	newTree         // for several
)

// A chunk is where one box of a dataset is stored.
type chunk struct {
	address, size uint64
	mask          uint32 // a bit for each filter that was left out
}

var noChunk = chunk{address: undefined}

// find returns the chunk at a place in the grid of chunks.
func (j job) find(d *dataset, place []int) chunk {
	if d.growth != nil {
		if c, ok := d.growth.chunks[d.number(place)]; ok {
			return c
		}
		return noChunk
	}
	if d.address == undefined {
		return noChunk
	}
	c := noChunk
	switch d.index {
	case oldTree:
		return j.findInTree1(d.address, d.origin(place))
	case singleChunk:
		c = d.single
	case implicitIndex:
		c = chunk{address: d.address + d.slot(place)*uint64(d.chunkBytes), size: uint64(d.chunkBytes)}
	case fixedArray:
		c = d.parseChunk(j.inFixedArray(d.address, d.slot(place)), 0)
	case extensibleArray:
		c = d.parseChunk(j.inExtensibleArray(d.address, d.slot(place)), 0)
	case newTree:
		c = d.parseChunk(j.findInTree2(j.tree2(d.address), func(record *fields) int {
			return compareWords(record.skip(record.left()-8*len(place)), place)
		}), 8*len(place))
	}
	for i := 0; d.plainEdges && i < len(place); i++ {
		if (place[i]+1)*d.chunkSizes[i] > d.shape[i] {
			c.mask = 1<<32 - 1
		}
	}
	return c
}

// origin returns the first element of a chunk.
func (d *dataset) origin(place []int) []int {
	origin := make([]int, len(place))
	for i := range place {
		origin[i] = place[i] * d.chunkSizes[i]
	}
	return origin
}

// slot numbers a chunk in the largest grid that the dataset can have, with an unlimited dimension first.
func (d *dataset) slot(place []int) (slot uint64) {
	first := max(slices.Index(d.largest, unlimited), 0)
	slot = uint64(place[first])
	for i := range place {
		if i != first {
			slot = slot*uint64(ceilDiv(d.largest[i], d.chunkSizes[i])) + uint64(place[i])
		}
	}
	return slot
}

// parseChunk reads an entry of one of the newer indexes, which ends with rest other bytes.
func (d *dataset) parseChunk(f *fields, rest int) chunk {
	if f == nil {
		return noChunk
	}
	c := chunk{address: f.address(), size: uint64(d.chunkBytes)}
	if f.left() > rest {
		c.size, c.mask = f.uint(f.left()-rest-4), uint32(f.uint(4))
	}
	return c
}

const arrayBlock = "a block of an index"

func bitAt(bitmap []byte, i uint64) bool { return bitmap[i/8]&(0x80>>(i%8)) != 0 }

// entryInPages returns entry i of count, which lie from address on in pages that have a checksum each.
func (j job) entryInPages(address, i, count uint64, pageBits int, size uint64) *fields {
	page, perPage := i>>pageBits, uint64(1)<<pageBits
	f := j.checkedBlock(address+page*(perPage*size+4), min(perPage, count-page*perPage)*size, "", arrayBlock)
	return f.skip(int(i%perPage*size)).part(int(size), arrayBlock)
}

// inFixedArray returns entry i, or nil if it was never written.
func (j job) inFixedArray(address, i uint64) *fields {
	head := j.checkedBlock(address, uint64(8+j.lengthSize+j.addressSize), "FAHD", "an index's header").skip(2)
	size, pageBits, count, address := head.uint(1), head.int(1), head.length(), head.address()
	if i >= count || count > 1<<48 || pageBits > 32 {
		head.damaged("has impossible sizes")
	}
	prefix := uint64(6 + j.addressSize)
	if address == undefined {
		return nil
	}
	if count <= 1<<pageBits {
		return j.checkedBlock(address, prefix+count*size, "FADB", arrayBlock).skip(int(prefix-4+i*size)).part(int(size), arrayBlock)
	}
	bitmapSize := (count-1)>>pageBits/8 + 1
	if !bitAt(j.checkedBlock(address, prefix+bitmapSize, "FADB", arrayBlock).data[prefix:], i>>pageBits) {
		return nil
	}
	return j.entryInPages(address+prefix+bitmapSize+4, i, count, pageBits, size)
}

// inExtensibleArray returns entry i, or nil if it was never written.
//
// The first few entries are in the index block. The rest are in tiers, each twice
// the one before: by turns it has twice the blocks, or blocks of twice the length.
// The index block lists the blocks of the first tiers, and a super block for each other.
func (j job) inExtensibleArray(address, i uint64) *fields {
	head := j.checkedBlock(address, uint64(12+6*j.lengthSize+j.addressSize), "EAHD", "an index's header").skip(2)
	size, capacityBits, inline, shortest, fewest, pageBits := head.uint(1), head.int(1), head.uint(1), head.uint(1), head.uint(1), head.int(1)
	tiers, nearTiers := 1+capacityBits-log2(shortest), 2*log2(fewest)
	if bits.OnesCount64(shortest) != 1 || bits.OnesCount64(fewest) != 1 || capacityBits > 64 || tiers < nearTiers || pageBits > 32 || i > 1<<48 {
		head.damaged("has impossible sizes")
	}
	if address = head.skip(6 * j.lengthSize).address(); address == undefined {
		return nil
	}
	pointer, nearBlocks := uint64(j.addressSize), 2*(fewest-1)
	index := j.checkedBlock(address, 6+pointer+inline*size+(nearBlocks+uint64(tiers-nearTiers))*pointer, "EAIB", arrayBlock)
	if index.skip(2 + j.addressSize); i < inline {
		return index.skip(int(i*size)).part(int(size), arrayBlock)
	}
	index.skip(int(inline * size))
	tier := log2((i-inline)/shortest + 1)
	i -= inline + (1<<tier-1)*shortest
	blocks, length := uint64(1)<<(tier/2), shortest<<((tier+1)/2)
	block, pages, prefix := i/length, length>>pageBits, 6+pointer+uint64(ceilDiv(capacityBits, 8))
	if i %= length; tier < nearTiers {
		for earlier := range tier {
			block += 1 << (earlier / 2)
		}
		address = index.skip(int(block * pointer)).address()
	} else if address = index.skip(int((nearBlocks + uint64(tier-nearTiers)) * pointer)).address(); address != undefined {
		bitmapSize := uint64(0)
		if pages > 1 {
			bitmapSize = blocks * ((pages + 7) / 8)
		}
		super := j.checkedBlock(address, prefix+bitmapSize+blocks*pointer, "EASB", arrayBlock)
		if pages > 1 && !bitAt(super.data[prefix:], block*pages+i>>pageBits) {
			return nil
		}
		address = super.skip(int(prefix - 4 + bitmapSize + block*pointer)).address()
	}
	switch {
	case address == undefined:
		return nil
	case pages > 1:
		return j.entryInPages(address+prefix+4, i, length, pageBits, size)
	}
	return j.checkedBlock(address, prefix+length*size, "EADB", arrayBlock).skip(int(prefix-4+i*size)).part(int(size), arrayBlock)
}
