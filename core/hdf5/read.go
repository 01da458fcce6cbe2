package hdf5

import "slices"

// A Box is a part of an array: Count[d] elements from Start[d] on in each dimension, counted from 0.
type Box struct{ Start, Count []int }

func whole(shape []int) Box { return Box{make([]int, len(shape)), shape} }

func (b Box) intersect(other Box) Box {
	both := Box{make([]int, len(b.Start)), make([]int, len(b.Start))}
	for d := range b.Start {
		both.Start[d] = max(b.Start[d], other.Start[d])
		both.Count[d] = max(min(b.Start[d]+b.Count[d], other.Start[d]+other.Count[d])-both.Start[d], 0)
	}
	return both
}

// place returns the coordinates of the box's element i, in row-major order.
func (b Box) place(i int) []int {
	place := slices.Clone(b.Start)
	for d := len(place) - 1; d >= 0; d-- {
		place[d], i = place[d]+i%b.Count[d], i/b.Count[d]
	}
	return place
}

// eachRun takes two arrays that hold the boxes a and b, in row-major order. For
// each run of the elements that they share, it gives the run's offset in each
// and its length, in bytes.
func eachRun(a, b Box, size int, visit func(inA, inB, length int)) {
	part := a.intersect(b)
	if volume(part.Count) == 0 {
		return
	}
	type axis struct{ count, strideA, strideB, at int }
	var axes []axis // innermost first
	inA, inB, strideA, strideB, length := 0, 0, size, size, size
	for d, count := range slices.Backward(part.Count) {
		inA, inB = inA+(part.Start[d]-a.Start[d])*strideA, inB+(part.Start[d]-b.Start[d])*strideB
		if length == strideA && length == strideB {
			length *= count
		} else if count > 1 {
			axes = append(axes, axis{count: count, strideA: strideA, strideB: strideB})
		}
		strideA, strideB = strideA*a.Count[d], strideB*b.Count[d]
	}
	for d := 0; d == 0 || d < len(axes); {
		visit(inA, inB, length)
		for d = 0; d < len(axes); d++ {
			x := &axes[d]
			if inA, inB, x.at = inA+x.strideA, inB+x.strideB, x.at+1; x.at < x.count {
				break
			}
			inA, inB, x.at = inA-x.count*x.strideA, inB-x.count*x.strideB, 0
		}
		if len(axes) == 0 {
			return
		}
	}
}

// copyShared copies the elements that two boxes share.
func copyShared(to []byte, toBox Box, from []byte, fromBox Box, size int) {
	eachRun(toBox, fromBox, size, func(inTo, inFrom, length int) { copy(to[inTo:][:length], from[inFrom:]) })
}

// readBox fills out, which is zeroed, with the elements of a box of d.
func (j job) readBox(d *dataset, out []byte, box Box) {
	switch {
	case len(out) == 0:
	case d.layout == compact:
		copyShared(out, box, d.inline, whole(d.shape), d.size)
	case d.layout == chunked:
		j.readChunks(d, out, box)
	case d.address == undefined:
		d.fillShared(out, box, box)
	default:
		j.readShared(out, box, d.address, whole(d.shape), d.size)
	}
}

func (d *dataset) fillShared(out []byte, box, part Box) {
	if d.fill == nil {
		return
	}
	eachRun(box, part, d.size, func(at, _, length int) {
		run := out[at:][:length]
		for done := copy(run, d.fill); done < length; {
			done += copy(run[done:], run[:done])
		}
	})
}

// readShared is copyShared from a box that lies at an address. Short runs that
// are close together are read as one, since a call costs as much as a page.
func (j job) readShared(out []byte, box Box, address uint64, stored Box, size int) {
	const page, mostGathered, piece = 4 << 10, 256 << 10, 16 << 20
	type run struct{ inOut, inFile, length int }
	var runs []run
	var buffer []byte
	flush := func() {
		first, last := runs[0], runs[len(runs)-1]
		if len(runs) == 1 {
			for done := 0; done < first.length; done += piece {
				check(j.env.Err())
				j.readInto(out[first.inOut:][done:min(done+piece, first.length)], address+uint64(first.inFile+done), "a dataset")
			}
		} else {
			check(j.env.Err())
			span := last.inFile + last.length - first.inFile
			buffer = slices.Grow(buffer[:0], span)[:span]
			j.readInto(buffer, address+uint64(first.inFile), "a dataset")
			for _, r := range runs {
				copy(out[r.inOut:][:r.length], buffer[r.inFile-first.inFile:])
			}
		}
		runs = runs[:0]
	}
	eachRun(box, stored, size, func(inOut, inFile, length int) {
		if n := len(runs); n > 0 && (inFile-runs[n-1].inFile > page+length || inFile+length-runs[0].inFile > mostGathered) {
			flush()
		}
		runs = append(runs, run{inOut, inFile, length})
	})
	flush()
}

// grid returns the places of the chunks that a box touches.
func (d *dataset) grid(box Box) Box {
	grid := Box{make([]int, len(box.Start)), make([]int, len(box.Start))}
	for i, size := range d.chunkSizes {
		if grid.Start[i] = box.Start[i] / size; box.Count[i] > 0 {
			grid.Count[i] = ceilDiv(box.Start[i]+box.Count[i], size) - grid.Start[i]
		}
	}
	return grid
}

// chunksPerPiece is how many chunks are worth a goroutine's while.
func (d *dataset) chunksPerPiece() int {
	if len(d.filters) > 0 {
		return min(64<<10/d.chunkBytes, 256)
	}
	return min(1<<20/d.chunkBytes, 256)
}

func (j job) readChunks(d *dataset, out []byte, box Box) {
	if g := d.growth; g != nil && len(g.tail) > 0 {
		copyShared(out, box, g.tail, d.tailBox(), d.size)
	}
	grid := d.grid(box)
	check(j.env.Split(volume(grid.Count), d.chunksPerPiece(), func(first, end int) {
		for i := first; i < end; i++ {
			j.readChunk(d, out, box, grid.place(i))
		}
	}))
}

func (j job) readChunk(d *dataset, out []byte, box Box, place []int) {
	stored := Box{d.origin(place), d.chunkSizes}
	if d.growth != nil && stored.Start[0] == d.tailBox().Start[0] {
		return
	}
	c := j.find(d, place)
	switch {
	case c.address == undefined:
		d.fillShared(out, box, stored)
	case len(d.filters) == 0:
		if j.within(c.address, c.size, "a chunk"); c.size != uint64(d.chunkBytes) {
			j.damaged(c.address, "a chunk has %d bytes, not %d", c.size, d.chunkBytes)
		}
		j.readShared(out, box, c.address, stored, d.size)
	default:
		key := cacheKey{address: c.address, size: c.size, decoder: d}
		data, known := j.chunks.get(key)
		if !known {
			b := scratches.Get().(*scratch)
			defer scratches.Put(b)
			// A chunk that is read whole is not likely to be read again soon.
			if data = j.decode(d, c, b); !slices.Equal(box.intersect(stored).Count, whole(d.shape).intersect(stored).Count) {
				j.chunks.put(key, data[:len(data):len(data)])
				b.used = nil
			}
		}
		copyShared(out, box, data, stored, d.size)
	}
}
