package hdf5

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/bits"

	"github.com/wicklua/wick/core/work"
)

// undefined is the address of nothing, and the size that has no limit.
const undefined = math.MaxUint64

// A job is one call's view of a file. Its methods fail through check.
type job struct {
	*snapshot
	env *work.Env
}

// within fails unless the file has size bytes at address.
func (s *snapshot) within(address, size uint64, what string) {
	if address > s.end || size > s.end-address {
		s.damaged(address, "%s of %d bytes passes the end of the file", what, size)
	}
}

func (j job) readInto(data []byte, address uint64, what string) {
	j.within(address, uint64(len(data)), what)
	n, err := j.source.ReadAt(data, j.base+int64(address))
	if n < len(data) && errors.Is(err, io.EOF) {
		j.damaged(address+uint64(n), "the file ends in %s", what)
	} else if n < len(data) {
		check(err)
	}
}

func (j job) read(address, size uint64, what string) []byte {
	check(j.env.Err())
	j.within(address, size, what)
	data := must(work.Make[byte](j.env, int(size)))
	j.readInto(data, address, what)
	return data
}

// block returns the fields of a structure, after its signature if it has one.
func (j job) block(address, size uint64, signature, what string) *fields {
	return j.cachedBlock(address, size, signature, what, false)
}

// checkedBlock is block for a structure whose size bytes are followed by a checksum.
func (j job) checkedBlock(address, size uint64, signature, what string) *fields {
	j.within(address, size, what)
	f := j.cachedBlock(address, size+4, signature, what, true)
	f.data = f.data[:size]
	return f
}

func (j job) cachedBlock(address, size uint64, signature, what string, checked bool) *fields {
	key := cacheKey{address: address, size: size, checked: checked}
	data, known := j.blocks.get(key)
	if !known {
		data = j.read(address, size, what)
	}
	if !bytes.HasPrefix(data, []byte(signature)) || checked && len(data) < len(signature)+4 {
		j.damaged(address, "expected %s", what)
	}
	if !known {
		if checked && !j.credulous && lookup3(data[:size-4]) != le.Uint32(data[size-4:]) {
			j.damaged(address, "%s has a wrong checksum", what)
		}
		j.blocks.put(key, data)
	}
	return &fields{file: j.snapshot, data: data, start: address, at: len(signature), what: what}
}

// fields takes values from the bytes of one structure, in order.
type fields struct {
	file  *snapshot
	data  []byte
	start uint64 // the address of data
	at    int
	what  string
}

func (f *fields) damaged(format string, args ...any) {
	f.file.damaged(f.start+uint64(f.at), f.what+" "+format, args...)
}

func (f *fields) left() int { return len(f.data) - f.at }

func (f *fields) bytes(n int) []byte {
	if n < 0 || n > f.left() {
		f.damaged("is too short")
	}
	f.at += n
	return f.data[f.at-n : f.at : f.at]
}

func (f *fields) skip(n int) *fields {
	f.bytes(n)
	return f
}

// part takes n bytes as a structure of their own.
func (f *fields) part(n int, what string) *fields {
	start := f.start + uint64(f.at)
	return &fields{file: f.file, data: f.bytes(n), start: start, what: what}
}

func (f *fields) uint(size int) uint64 {
	var wide [8]byte
	copy(wide[:], f.bytes(size))
	return le.Uint64(wide[:])
}

// int reads a number of up to four bytes.
func (f *fields) int(size int) int { return int(f.uint(size)) }

// orUndefined reads a number in which all bits set stand for undefined.
func (f *fields) orUndefined(size int) uint64 {
	n := f.uint(size)
	if n == undefined>>(64-8*size) {
		return undefined
	}
	return n
}

func (f *fields) address() uint64 { return f.orUndefined(f.file.addressSize) }

func (f *fields) length() uint64 { return f.orUndefined(f.file.lengthSize) }

// version reads a byte that must be in a range.
func (f *fields) version(first, last int) int {
	v := f.int(1)
	if v < first || v > last {
		f.at--
		f.damaged("has the unknown version %d", v)
	}
	return v
}

// name reads text that ends with a zero.
func (f *fields) name() string {
	text := f.bytes(bytes.IndexByte(f.data[f.at:], 0))
	f.at++
	return string(text)
}

// product multiplies sizes that the structure gave.
func (f *fields) product(first int, sizes ...int) int {
	for _, size := range sizes {
		if size > 0 && first > math.MaxInt64/2/size {
			f.damaged("has sizes %v, too large for any file", sizes)
		}
		first *= size
	}
	return first
}

// bytesFor returns the width of a field that can hold n.
func bytesFor(n uint64) int { return max(bits.Len64(n)+7, 8) / 8 }

func log2(n uint64) int { return bits.Len64(n) - 1 }

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func padded(n int) int { return (n + 7) &^ 7 }
