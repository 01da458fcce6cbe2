package dataset

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/wicklua/wick/core/dataset/internal/prefetch"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A span is the items that one record has in one domain. They are adjacent
// however deep the domain lies, so taking a record is one copy for each field.
type span = prefetch.Span

// RecordError reports an index that names no record. Index counts from 0, and
// the message from 1.
type RecordError struct {
	Index   int64
	Records int
}

func (e *RecordError) Error() string {
	return fmt.Sprintf("record %d is out of range: there are %d", e.Index+1, e.Records)
}

// Take copies the records at the given indices, which may repeat.
func (d *Dataset) Take(env *work.Env, indices []int64) (*Dataset, error) {
	c := d.contents()
	return c.take(env, indices)
}

func (c *contents) checkIndices(indices []int64) error {
	for _, i := range indices {
		if uint64(i) >= uint64(c.records) {
			return &RecordError{i, c.records}
		}
	}
	return nil
}

// A room has enough spans for the usual batch. One that is used again is still in the cache.
type room [4096]span

var rooms = sync.Pool{New: func() any { return new(room) }}

// take works a field at a time, in loops so short that the processor runs far
// ahead in them and waits for many cache misses at once. On shuffled records
// those misses are most of the cost.
func (c *contents) take(env *work.Env, indices []int64) (*Dataset, error) {
	if err := c.checkIndices(indices); err != nil {
		return nil, err
	}
	n := len(indices)
	room := rooms.Get().(*room)
	defer rooms.Put(room)
	spans := room[:]
	var err error
	if need := n * c.schema.Domains(); need > len(room) {
		if spans, err = work.Make[span](env, need); err != nil {
			return nil, err
		}
	}
	for k, i := range indices {
		spans[k] = span{From: int(i), To: int(i) + 1}
	}
	taken := contents{c.schema, n, make([]Column, len(c.columns)), make([]boundaries, len(c.lists))}
	for i, field := range c.schema.fields {
		chosen, items := spans[field.Domain*n:][:n], taken.items(field.Domain)
		if field.Opens > 0 {
			lists := c.lists[field.Opens-1]
			if err := lists.descend(env, spans[field.Opens*n:][:n], chosen); err != nil {
				return nil, err
			}
			taken.columns[i], taken.lists[field.Opens-1], err = lists.gather(env, chosen, items)
		} else {
			taken.columns[i], err = c.columns[i].gather(env, chosen, items, field.Domain == 0)
		}
		if err == nil {
			err = env.Err()
		}
		if err != nil {
			return nil, err
		}
	}
	return &Dataset{current: taken}, nil
}

// inPieces calls visit on short runs of the spans, and looks for a reason to stop
// between those. The loops within stay so tight that the processor runs far ahead in them.
func inPieces(env *work.Env, spans []span, visit func(first int, piece []span)) error {
	const size = 4096
	for first := 0; ; first += size {
		if visit(first, spans[first:min(first+size, len(spans))]); first+size >= len(spans) {
			return nil
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
}

// descend turns spans of lists into the spans of their items.
func (b boundaries) descend(env *work.Env, items, lists []span) error {
	return inPieces(env, lists, func(first int, piece []span) {
		items, origin := items[first:][:len(piece)], b[0]
		for k, s := range piece {
			items[k] = span{From: int(b[s.From] - origin), To: int(b[s.To] - origin)}
		}
	})
}

// gather returns the lengths and the boundaries of the chosen lists.
func (b boundaries) gather(env *work.Env, chosen []span, count int) (Column, boundaries, error) {
	if err := env.Allow(count+1, 4+8); err != nil {
		return Column{}, nil, err
	}
	lengths, sums, next := make([]int32, count), make(boundaries, count+1), 0
	err := inPieces(env, chosen, func(_ int, piece []span) {
		k, sum := next, sums[next]
		for _, s := range piece {
			for i := s.From; i < s.To; i, k = i+1, k+1 {
				length := b[i+1] - b[i]
				sum += length
				lengths[k], sums[k+1] = int32(length), sum
			}
		}
		next = k
	})
	return FromSlice(lengths), sums, err
}

// gather copies the chosen items, of which there are count. Single says that
// each span has exactly one.
func (c *Column) gather(env *work.Env, chosen []span, count int, single bool) (Column, error) {
	out := c.blank()
	out.items = count
	if c.typ == String {
		err := out.gatherStrings(env, c, chosen)
		return out, err
	}
	size := c.itemBytes()
	if err := env.Allow(count, size); err != nil {
		return Column{}, err
	}
	var err error
	switch scalar := single && c.width == 1; {
	case scalar && size == 8:
		out.data, err = gatherScalars[int64](env, c.data, chosen)
	case scalar && size == 4:
		out.data, err = gatherScalars[int32](env, c.data, chosen)
	case scalar && size == 1:
		out.data, err = gatherScalars[uint8](env, c.data, chosen)
	default:
		out.data, err = gatherRuns(env, c.data, chosen, count, size)
	}
	runtime.KeepAlive(c.origin)
	return out, err
}

func gatherScalars[E tensor.Element](env *work.Env, src []byte, chosen []span) ([]byte, error) {
	dst := make([]E, len(chosen))
	return FromSlice(dst).data, inPieces(env, chosen, func(first int, piece []span) {
		to, from := dst[first:][:len(piece)], elements[E](src)
		for k, s := range piece {
			to[k] = from[s.From]
		}
	})
}

// gatherRuns requests each run a little before its copy, which branches on its
// length and so would wait for memory alone.
func gatherRuns(env *work.Env, src []byte, chosen []span, count, size int) ([]byte, error) {
	const stride, pollBytes = 8, 1 << 20
	prefetch.Spans(src, chosen[:min(len(chosen), 2*stride)], size)
	var dst strings.Builder         // the one way to get memory that is not cleared first
	dst.Grow((count*size + 7) &^ 7) // a multiple of 8 is aligned for any element
	for polled := 0; len(chosen) > 0; {
		group := chosen[:min(len(chosen), stride)]
		chosen = chosen[len(group):]
		prefetch.Spans(src, chosen[min(len(chosen), stride):min(len(chosen), 2*stride)], size)
		for _, s := range group {
			dst.Write(src[s.From*size : s.To*size])
		}
		if dst.Len()-polled > pollBytes {
			if polled = dst.Len(); env.Err() != nil {
				return nil, env.Err()
			}
		}
	}
	return unsafe.Slice(unsafe.StringData(dst.String()), dst.Len()), nil
}

func (c *Column) gatherStrings(env *work.Env, src *Column, chosen []span) error {
	all, size := src.Strings(), 0
	for k, s := range chosen {
		if err := poll(env, k); err != nil {
			return err
		}
		size += len(all.Slice(s.From, s.To).Data())
	}
	err := c.texts.Grow(env, c.items, size)
	for k := 0; k < len(chosen) && err == nil; k++ {
		if err = poll(env, k); err == nil {
			err = c.texts.AddAll(env, all.Slice(chosen[k].From, chosen[k].To))
		}
	}
	return err
}
