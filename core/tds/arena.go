package tds

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/wicklua/wick/core/work"
)

// An arena packs strings into chunks, each after its length as a uvarint. A
// place is a chunk's index above an offset of chunkBits bits.
//
// Bytes that have been written are never written again. That is what lets text
// return a Go string without copying: it stays right after the entry is
// deleted or the arena replaced, and merely keeps its chunk alive.
type arena struct {
	chunks [][]byte
	open   int // the chunk that takes short strings
	room   int // bytes left at the end of that chunk
	live   int // bytes in use
	dead   int // bytes released
}

const (
	chunkBits = 16
	maxChunk  = 1 << chunkBits
	minChunk  = 64

	// A longer string gets a chunk of its own, which bounds the room wasted
	// at the end of a shared one.
	maxShared = maxChunk / 8
)

// footprint returns the bytes that a string of length n takes.
func footprint(n int) int { return n + (bits.Len(uint(n)|1)+6)/7 }

// add copies s into the arena and returns its place.
func (a *arena) add(env *work.Env, s string) (int, error) {
	need := footprint(len(s))
	chunk, offset := a.open, 0
	if need <= a.room {
		offset = len(a.chunks[chunk]) - a.room
		a.room -= need
	} else {
		size := need
		if need <= maxShared {
			size = min(max(minChunk, need, a.live), maxChunk)
		}
		fresh, err := work.Make[byte](env, size)
		if err != nil {
			return 0, err
		}
		chunk = len(a.chunks)
		a.chunks = append(a.chunks, fresh)
		if need <= maxShared {
			a.open, a.room = chunk, size-need
		}
	}
	record := a.chunks[chunk][offset:]
	copy(record[binary.PutUvarint(record, uint64(len(s))):], s)
	a.live += need
	return chunk<<chunkBits | offset, nil
}

// text returns the string at a place.
func (a *arena) text(place int) string {
	record := a.chunks[place>>chunkBits][place&(maxChunk-1):]
	if length := record[0]; length < 0x80 { // a uvarint of one byte
		return unsafe.String(unsafe.SliceData(record[1:]), length)
	}
	length, start := binary.Uvarint(record)
	return unsafe.String(unsafe.SliceData(record[start:]), length)
}

// release notes that the string at a place is no longer used.
func (a *arena) release(place int) {
	size := footprint(len(a.text(place)))
	a.live -= size
	a.dead += size
}
