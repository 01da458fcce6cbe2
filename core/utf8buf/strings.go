// Package utf8buf holds many strings in two allocations, in the byte layout of
// ND4J's UTF8 buffer and of Arrow's large_string.
//
// # Layout
//
// For n strings there are n+1 offsets, and then the bytes of all the strings
// with nothing between them. String i lies between offsets i and i+1:
//
//	"a", "", "é"     offsets  0 1 1 3
//	                 bytes    61 c3 a9
//
// That costs 8 bytes a string and gives the garbage collector nothing to
// follow. Offsets count bytes, and bytes come back exactly as they went in,
// whether or not they are valid UTF-8.
//
// # Types
//
// [Strings] is an immutable sequence, and a [Builder] makes one. Offsets and
// bytes are never rewritten once a Strings can see them, so a slice of one
// copies nothing and needs no lock. [Buffer] is the mutable, shareable object
// that scripts know as tds.Utf8Buffer.
package utf8buf

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/internal/textfile"
	"github.com/wicklua/wick/core/work"
)

// pollEvery is how many strings a loop handles between looks at its Env.
const pollEvery = 1 << 14

// Strings is an immutable sequence of strings, safe for concurrent use. The
// zero value is empty.
type Strings struct {
	offsets []int64 // empty, or one more than there are strings; a view's need not start at 0
	data    []byte  // from offsets[0] to the last offset
}

// IndexError reports an index that names no string. Index counts from 0, and
// the message from 1.
type IndexError struct {
	Index, Len int
}

func (e *IndexError) Error() string {
	return fmt.Sprintf("index %d is out of range: there are %d strings", e.Index+1, e.Len)
}

// Of packs the given strings.
func Of(env *work.Env, texts ...string) (Strings, error) {
	var b Builder
	for _, text := range texts {
		if err := b.AddString(env, text); err != nil {
			return Strings{}, err
		}
	}
	return b.Strings(), nil
}

// Blank returns n empty strings.
func Blank(env *work.Env, n int) (Strings, error) {
	if err := env.Allow(n, offsetBytes); err != nil {
		return Strings{}, err
	}
	return Strings{offsets: make([]int64, n+1)}, nil
}

// FromOffsets returns the strings that offsets mark in data, and shares both. The
// offsets must go from 0 to the length of data, and never decrease.
func FromOffsets(offsets []int64, data []byte) (Strings, error) {
	if len(offsets) == 0 || offsets[0] != 0 || offsets[len(offsets)-1] != int64(len(data)) || !slices.IsSorted(offsets) {
		return Strings{}, errors.New("the offsets of the strings do not match their bytes")
	}
	return Strings{slices.Clip(offsets), slices.Clip(data)}, nil
}

// ReadLines packs the lines of a text, without their endings. It drops a byte
// order mark, decodes UTF-16 that has one, and refuses any other encoding but
// UTF-8. Empty lines are kept.
func ReadLines(env *work.Env, r io.Reader) (Strings, error) {
	var b Builder
	lines := textfile.NewLines(env, r)
	for {
		line, _, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return b.Strings(), nil
		}
		if err == nil {
			err = b.Add(env, line)
		}
		if err != nil {
			return Strings{}, err
		}
	}
}

// Len returns the number of strings.
func (s Strings) Len() int { return max(len(s.offsets)-1, 0) }

// At returns the bytes of string i, which the caller must not change. Like an
// index expression, it panics if i is out of range.
func (s Strings) At(i int) []byte {
	from, to := s.offsets[i]-s.offsets[0], s.offsets[i+1]-s.offsets[0]
	return s.data[from:to:to]
}

// Data returns the bytes of all the strings, which the caller must not change.
func (s Strings) Data() []byte { return slices.Clip(s.data) }

// Slice returns the strings from index from up to index to, without copying.
// Like a slice expression, it panics if they are out of range.
func (s Strings) Slice(from, to int) Strings {
	if len(s.offsets) == 0 && from == 0 && to == 0 {
		return s
	}
	offsets := slices.Clip(s.offsets)[from : to+1 : to+1]
	start, end := offsets[0]-s.offsets[0], offsets[to-from]-s.offsets[0]
	return Strings{offsets, s.data[start:end:end]}
}

// Gather copies the strings at the given indices, which may repeat.
func (s Strings) Gather(env *work.Env, indices []int64) (Strings, error) {
	size := 0
	for _, i := range indices {
		if i < 0 || i >= int64(s.Len()) {
			return Strings{}, &IndexError{int(i), s.Len()}
		}
		size += int(s.offsets[i+1] - s.offsets[i])
	}
	var b Builder
	if err := b.Grow(env, len(indices), size); err != nil {
		return Strings{}, err
	}
	for _, i := range indices {
		if err := b.Add(env, s.At(int(i))); err != nil {
			return Strings{}, err
		}
	}
	return b.Strings(), nil
}

// Builder makes a [Strings] by appending. The zero value is empty. It is for
// one goroutine, and of a Builder and its copies only one may be appended to.
type Builder struct {
	packed Strings
}

// Extend returns a Builder that starts with s, and copies it on first growth.
func Extend(s Strings) Builder { return Builder{s} }

// Len returns the number of strings so far.
func (b *Builder) Len() int { return b.packed.Len() }

// Strings returns what has been added so far, without copying. The Builder may
// go on.
func (b *Builder) Strings() Strings { return b.packed.Slice(0, b.Len()) }

// Cap returns how many strings, and how many bytes of them, there is room for in all.
func (b *Builder) Cap() (count, size int) { return max(cap(b.packed.offsets)-1, 0), cap(b.packed.data) }

// Grow makes room for count more strings, of size bytes in all.
func (b *Builder) Grow(env *work.Env, count, size int) (err error) {
	p := &b.packed
	if len(p.offsets) == 0 {
		p.offsets = []int64{0}
	}
	if p.offsets, err = grow.Room(env, p.offsets, count); err != nil {
		return err
	}
	p.data, err = grow.Room(env, p.data, size)
	return err
}

// Add appends a copy of text.
func (b *Builder) Add(env *work.Env, text []byte) error { return add(env, b, text) }

// AddString appends text.
func (b *Builder) AddString(env *work.Env, text string) error { return add(env, b, text) }

func add[T string | []byte](env *work.Env, b *Builder, text T) error {
	if b.Len()%pollEvery == pollEvery-1 || len(text) >= pollEvery {
		if err := env.Err(); err != nil {
			return err
		}
	}
	if err := b.Grow(env, 1, len(text)); err != nil {
		return err
	}
	p := &b.packed
	p.data = append(p.data, text...)
	p.offsets = append(p.offsets, p.offsets[0]+int64(len(p.data)))
	return nil
}

// AddAll appends every string of s, or on an error none.
func (b *Builder) AddAll(env *work.Env, s Strings) error {
	if s.Len() == 0 {
		return nil
	}
	if err := b.Grow(env, s.Len(), len(s.data)); err != nil {
		return err
	}
	p := &b.packed
	shift := p.offsets[len(p.offsets)-1] - s.offsets[0]
	for _, end := range s.offsets[1:] {
		p.offsets = append(p.offsets, end+shift)
	}
	p.data = append(p.data, s.data...)
	return nil
}
