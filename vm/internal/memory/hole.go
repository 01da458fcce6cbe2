package memory

import (
	"runtime"
	"runtime/debug"
	"strings"
	"unsafe"
)

const (
	// probe is the step in which holes are measured.
	probe = 4 << 20
	// arena is how much address space Go maps at a time.
	arena = 64 << 20

	noWall = ^uintptr(0)
)

// wall is where the first arena begins that came out of the slack, once a
// search has got so far. The lock of promised guards it.
var wall = noWall

// hasHole reports whether so many bytes in a row are free in the heap, or can
// be had by extending it. That matters under a limit on address space: Go never
// unmaps its heap, does not say how the idle part is split up, and dies if it
// finds no hole and cannot map the whole amount afresh.
//
// Without the search, only unmapped space is safe to promise. Under ulimit -v 3000000,
// a program that had dropped arrays of 605 and 665 MB was then refused one of 732 MB,
// with 1445 MB free. With it, the next four succeed, up to 974 MB.
//
// Go gives out the lowest address that fits. So this takes pieces small enough
// to be safe until enough of them are adjacent, and then frees them all.
func (u usage) hasHole(bytes int64) bool {
	left := unmapped()
	if bytes <= Small || bytes > u.idle+max(left-slack, 0) || left < arena+probe && wall == noWall {
		return false
	}
	defer settle()
	// What is allocated between this search and its use takes the hole's front.
	bytes += probe
	// What else is allocated from now on must not land among the pieces, and
	// split the hole. So a gap is left in front, too small for any of them.
	gap := untouched(probe / 4 * 3)
	pieces := append(make([]*byte, 0, 1024), untouched(probe))
	runtime.KeepAlive(gap)
	settle()

	start := uintptr(unsafe.Pointer(pieces[0]))
	end, highest := start+probe, uintptr(0)
	for int64(end-start) < bytes {
		size := int64(probe)
		// A last piece that was smaller could go to a hole that the others passed over.
		if missing := bytes - int64(end-start); missing < 2*probe {
			size = missing
		}
		piece := untouched(int(size))
		pieces = append(pieces, piece)
		at := uintptr(unsafe.Pointer(piece))
		if at != end {
			start = at
		}
		end = at + uintptr(size)
		if last := (end - 1) &^ (arena - 1); last > highest {
			now := unmapped()
			if now <= left-arena && now < slack {
				wall = last
			}
			highest, left = last, now
		}
		if end > wall {
			return false
		}
	}
	runtime.KeepAlive(pieces)
	return true
}

// settle collects, and leaves the free pages at rest. After a mere collection, other
// goroutines hand them back to the system, and hold each run meanwhile, which splits
// a hole. So this hands back all of them, and stops the world to wait for any run that is held.
func settle() {
	debug.FreeOSMemory()
	runtime.ReadMemStats(new(runtime.MemStats))
}

// untouched allocates without clearing, which would take time and real memory.
func untouched(bytes int) *byte {
	var b strings.Builder
	b.Grow(bytes)
	return unsafe.StringData(b.String())
}
