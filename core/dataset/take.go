package dataset

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A span is the items that one record has in one domain. They are adjacent
// however deep the domain lies, so taking a record is one copy for each field.
type span struct{ from, to int }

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

// take works a field at a time, in loops so short that the processor runs far
// ahead in them and waits for many cache misses at once. On shuffled records
// those misses are most of the cost.
func (c *contents) take(env *work.Env, indices []int64) (*Dataset, error) {
	if err := c.checkIndices(indices); err != nil {
		return nil, err
	}
	n := len(indices)
	spans, err := work.Make[span](env, n*c.schema.Domains())
	if err != nil {
		return nil, err
	}
	for k, i := range indices {
		if err := poll(env, k); err != nil {
			return nil, err
		}
		spans[k] = span{int(i), int(i) + 1}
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

// descend turns spans of lists into the spans of their items.
func (b boundaries) descend(env *work.Env, items, lists []span) error {
	for k, s := range lists {
		if err := poll(env, k); err != nil {
			return err
		}
		items[k] = span{b.start(s.from), b.start(s.to)}
	}
	return nil
}

// gather returns the lengths and the boundaries of the chosen lists.
func (b boundaries) gather(env *work.Env, chosen []span, count int) (Column, boundaries, error) {
	if err := env.Allow(count+1, 4+8); err != nil {
		return Column{}, nil, err
	}
	lengths, sums := make([]int32, 0, count), make(boundaries, 1, count+1)
	var sum int64
	for _, s := range chosen {
		for i := s.from; i < s.to; i++ {
			if err := poll(env, len(lengths)); err != nil {
				return Column{}, nil, err
			}
			length := b[i+1] - b[i]
			sum += length
			lengths, sums = append(lengths, int32(length)), append(sums, sum)
		}
	}
	return FromSlice(lengths), sums, nil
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
	out.data = make([]byte, count*size)
	var err error
	switch scalar := single && c.width == 1; {
	case scalar && size == 8:
		err = gatherScalars[int64](env, out.data, c.data, chosen)
	case scalar && size == 4:
		err = gatherScalars[int32](env, out.data, c.data, chosen)
	case scalar && size == 1:
		err = gatherScalars[uint8](env, out.data, c.data, chosen)
	default:
		err = gatherRuns(env, out.data, c.data, chosen, size)
	}
	runtime.KeepAlive(c.origin)
	return out, err
}

func gatherScalars[E tensor.Element](env *work.Env, dst, src []byte, chosen []span) error {
	to, from := elements[E](dst), elements[E](src)
	for k, s := range chosen {
		if err := poll(env, k); err != nil {
			return err
		}
		to[k] = from[s.from]
	}
	return nil
}

func gatherRuns(env *work.Env, dst, src []byte, chosen []span, size int) error {
	for group := range slices.Chunk(chosen, warmRuns) {
		warm(src, group, size)
		for _, s := range group {
			dst = dst[copy(dst, src[s.from*size:s.to*size]):]
		}
		if err := env.Err(); err != nil {
			return err
		}
	}
	return nil
}

// warmRuns is how many runs are fetched ahead of their copying.
const warmRuns = 64

// warm reads a few bytes from the start of each run, to bring them into the
// cache. A copy branches on its length, which stops the processor from running
// ahead, so on their own the copies would wait for memory one after another.
//
//go:noinline
func warm(src []byte, runs []span, size int) (sum byte) {
	const line = 64
	for _, s := range runs {
		first := min(s.from*size, len(src)-1)
		last := max(s.to*size-1, first)
		if first >= 0 {
			sum += src[first] + src[min(first+line, last)] + src[min(first+2*line, last)] +
				src[min(first+3*line, last)] + src[min(first+4*line, last)] + src[last]
		}
	}
	return sum
}

func (c *Column) gatherStrings(env *work.Env, src *Column, chosen []span) error {
	all, size := src.Strings(), 0
	for k, s := range chosen {
		if err := poll(env, k); err != nil {
			return err
		}
		size += len(all.Slice(s.from, s.to).Data())
	}
	err := c.texts.Grow(env, c.items, size)
	for k := 0; k < len(chosen) && err == nil; k++ {
		if err = poll(env, k); err == nil {
			err = c.texts.AddAll(env, all.Slice(chosen[k].from, chosen[k].to))
		}
	}
	return err
}
