package hdf5

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/wicklua/wick/core/work"
)

const (
	gzipFilter     = 1
	shuffleFilter  = 2
	fletcherFilter = 3
	lzfFilter      = 32000
)

var filterNames = map[int]string{
	gzipFilter: "gzip", shuffleFilter: "shuffle", fletcherFilter: "fletcher32", 4: "szip", 5: "nbit", 6: "scaleoffset",
	307: "bzip2", lzfFilter: "lzf", 32001: "blosc", 32004: "lz4", 32008: "bitshuffle", 32013: "zfp", 32015: "zstd", 32026: "blosc2",
}

// A filter is one of the steps between a chunk's elements and its bytes in the file.
type filter struct {
	id      int
	setting int // gzip's level, or the size that shuffle takes an element to have
}

func (f filter) String() string { return cmp.Or(filterNames[f.id], fmt.Sprint("number ", f.id)) }

func parseFilters(f *fields) []filter {
	version, count := f.version(1, 2), f.int(1)
	if count > 32 {
		f.damaged("has %d of them", count)
	}
	if version == 1 {
		f.skip(6)
	}
	filters := make([]filter, count)
	for i := range filters {
		id, nameSize := f.int(2), 0
		if version == 1 || id >= 256 {
			nameSize = f.int(2)
		}
		values := f.skip(2).int(2)
		if version == 1 {
			values += values % 2
		}
		filters[i] = filter{id, f.skip(nameSize).part(4*values, f.what).int(min(4*values, 4))}
	}
	return filters
}

func encodeFilters(filters []filter) []byte {
	const version, optional = 2, 1
	data := []byte{version, byte(len(filters))}
	for _, f := range filters {
		if f.id == fletcherFilter {
			data = append(data, fletcherFilter, 0, 0, 0, 0, 0)
		} else {
			data = le.AppendUint32(append(data, byte(f.id), 0, optional, 0, 1, 0), uint32(f.setting))
		}
	}
	return data
}

// A scratch is two buffers, between which a chunk goes from filter to filter.
type scratch struct{ used, spare []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// next returns the buffer that the last call did not.
func (b *scratch) next(env *work.Env, size int) []byte {
	if b.used, b.spare = b.spare, b.used; cap(b.used) < size {
		b.used = must(work.Make[byte](env, size+size/8))
	}
	return b.used[:size]
}

// decode reads a chunk and undoes its filters. The result is b's.
func (j job) decode(d *dataset, c chunk, b *scratch) []byte {
	j.within(c.address, c.size, "a chunk")
	data := b.next(j.env, int(c.size))
	j.readInto(data, c.address, "a chunk")
	for i, f := range slices.Backward(d.filters) {
		var err error
		// A checksum that was added before the compression comes out with the elements.
		// No more is taken than the compressed bytes can stand for, and a byte over shows when they have too much.
		room := func(bestRatio int) []byte { return b.next(j.env, min(d.chunkBytes+4*i, len(data)*bestRatio)+1) }
		switch {
		case c.mask&(1<<i) != 0:
		case f.id == gzipFilter:
			data, err = inflate(data, room(1032))
		case f.id == lzfFilter:
			data, err = expandLZF(data, room(88))
		case f.id == shuffleFilter:
			data = unshuffle(data, b.next(j.env, len(data)), f.setting)
		case f.id == fletcherFilter:
			end := len(data) - 4
			if end < 0 || fletcher32(data[:end]) != le.Uint32(data[end:]) {
				j.damaged(c.address, "a chunk has a wrong checksum")
			}
			data = data[:end]
		default:
			check(unsupported("the filter %v", f))
		}
		if err != nil {
			j.damaged(c.address, "a chunk cannot be decompressed: %v", err)
		}
	}
	if len(data) != d.chunkBytes {
		j.damaged(c.address, "a chunk has %d bytes, not %d", len(data), d.chunkBytes)
	}
	return data
}

var inflaters sync.Pool

func inflate(data, room []byte) (_ []byte, err error) {
	r, _ := inflaters.Get().(io.ReadCloser)
	if r == nil {
		r, err = zlib.NewReader(bytes.NewReader(data))
	} else {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(data), nil)
	}
	if err != nil {
		return nil, err
	}
	defer inflaters.Put(r)
	for size := 0; size < len(room); {
		n, err := r.Read(room[size:])
		if size += n; errors.Is(err, io.EOF) {
			return room[:size], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, errors.New("it is too long")
}

// expandLZF undoes h5py's fast compression: runs of up to 32 literal bytes, and copies of earlier output.
func expandLZF(data, room []byte) ([]byte, error) {
	malformed := errors.New("it is not LZF")
	out := room[:0]
	for len(data) > 1 {
		control := int(data[0])
		if data = data[1:]; control < 32 {
			if control >= len(data) || len(out)+control >= len(room) {
				return nil, malformed
			}
			out, data = append(out, data[:control+1]...), data[control+1:]
			continue
		}
		length := control>>5 + 2
		if length == 9 && len(data) > 1 {
			length, data = length+int(data[0]), data[1:]
		}
		from := len(out) - 1 - (control&31<<8 | int(data[0]))
		if data = data[1:]; from < 0 || len(out)+length > len(room) {
			return nil, malformed
		}
		for i := range length { // the copy may overlap itself
			out = append(out, out[from+i])
		}
	}
	return out, nil
}

// unshuffle interleaves planes, of which the first has the first byte of every element.
func unshuffle(planes, out []byte, size int) []byte {
	if size <= 1 || size > len(planes) {
		return out[:copy(out, planes)]
	}
	count, b := len(planes)/size, 0
	for ; b+4 <= size; b += 4 {
		p0, p1, p2, p3 := planes[b*count:][:count], planes[(b+1)*count:][:count], planes[(b+2)*count:][:count], planes[(b+3)*count:][:count]
		for i := range p0 {
			le.PutUint32(out[i*size+b:], uint32(p0[i])|uint32(p1[i])<<8|uint32(p2[i])<<16|uint32(p3[i])<<24)
		}
	}
	for ; b < size; b++ {
		for i, value := range planes[b*count:][:count] {
			out[i*size+b] = value
		}
	}
	copy(out[count*size:], planes[count*size:])
	return out
}

func shuffle(data, planes []byte, size int) []byte {
	if size <= 1 || size > len(data) {
		return data
	}
	count := len(data) / size
	for b := range size {
		for i, plane := 0, planes[b*count:][:count]; i < count; i++ {
			plane[i] = data[i*size+b]
		}
	}
	copy(planes[count*size:], data[count*size:])
	return planes
}

var deflaters [zlib.BestCompression + 1]sync.Pool

// encode returns a chunk's bytes for the file, and the mask of the filters that
// it left out: those that are only read here.
func (j job) encode(d *dataset, data []byte) (_ []byte, mask uint32) {
	for i, f := range d.filters {
		switch f.id {
		case gzipFilter:
			var out bytes.Buffer
			level := min(f.setting, zlib.BestCompression)
			w, _ := deflaters[level].Get().(*zlib.Writer)
			if w == nil {
				w = must(zlib.NewWriterLevel(nil, level))
			}
			w.Reset(&out)
			must(w.Write(data))
			check(w.Close())
			deflaters[level].Put(w)
			data = out.Bytes()
		case shuffleFilter:
			data = shuffle(data, must(work.Make[byte](j.env, len(data))), f.setting)
		case fletcherFilter:
			data = le.AppendUint32(data, fletcher32(data))
		default:
			mask |= 1 << i
		}
	}
	return data, mask
}
