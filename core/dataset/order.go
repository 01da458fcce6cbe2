package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/wicklua/wick/core/work"
)

// Shard is one of Count parts of some work. Index counts from 0. The zero
// Shard is all of it.
type Shard struct {
	Index, Count int
}

func (s Shard) check() error {
	if s != (Shard{}) && (s.Index < 0 || s.Index >= s.Count) {
		return fmt.Errorf("there is no shard %d of %d", s.Index+1, s.Count)
	}
	return nil
}

// block returns the shard's range of n things. Blocks differ by one at most.
func (s Shard) block(n int) (from, to int) {
	count := max(s.Count, 1)
	start := func(i int) int { return n/count*i + min(i, n%count) }
	return start(s.Index), start(s.Index + 1)
}

// Plan says which records a cursor visits, and in what order. Its steps apply
// in the order of its fields. Sharding comes before shuffling, so workers cover
// every record once without having to agree on a seed.
type Plan struct {
	// Indices, if not nil, are the records to start from. They may repeat.
	Indices []int64

	// Shard keeps one block of adjacent records.
	Shard Shard

	// SortBy names a field of the root, with scalar or string items, to sort
	// by in ascending order.
	SortBy string

	// Shuffle, if not nil, gives a random order. After SortBy, it keeps
	// similar records together: it mixes ties, then each run of Window
	// batches of BatchSize, and then the order of the whole batches.
	Shuffle           *rand.Rand
	BatchSize, Window int
}

// Plan returns a cursor that follows p. If p only shards, batches are views.
func (d *Dataset) Plan(env *work.Env, p Plan) (*Cursor, error) {
	if err := p.Shard.check(); err != nil {
		return nil, err
	}
	c := d.contents()
	from, to := p.Shard.block(c.records)
	var order []int64
	var err error
	switch {
	case p.Indices != nil:
		from, to = p.Shard.block(len(p.Indices))
		order, err = slices.Clone(p.Indices[from:to]), c.checkIndices(p.Indices)
	case p.SortBy != "" || p.Shuffle != nil:
		order, err = sequence(env, from, to)
	case p.Shard.Count > 1:
		return &Cursor{data: d, first: from, last: to}, nil
	default:
		return d.Cursor(), nil
	}
	if err == nil && p.Shuffle != nil {
		err = shuffle(env, p.Shuffle, order, 1)
	}
	if err == nil && p.SortBy != "" {
		err = c.sort(env, order, p.SortBy)
		if err == nil && p.Shuffle != nil {
			err = shuffleBatches(env, p.Shuffle, order, p.BatchSize, p.Window)
		}
	}
	if err != nil {
		return nil, err
	}
	return &Cursor{data: d, ordered: true, order: order}, nil
}

// SortAndShuffle returns a permutation of the records, as Caffe2's operator
// does. It sorts by key, an Int field of the root, unless that is empty. Then
// it shuffles each run of window batches, and then the order of the whole
// batches. The records that fill no batch stay last.
func (d *Dataset) SortAndShuffle(env *work.Env, random *rand.Rand, key string, batchSize, window int) ([]int64, error) {
	c := d.contents()
	order, err := sequence(env, 0, c.records)
	if err == nil && key != "" {
		if i, ok := c.schema.byName[key]; ok && c.columns[i].typ != Int {
			return nil, fmt.Errorf("the sort key %q must be Int, not %v", key, c.columns[i])
		}
		err = c.sort(env, order, key)
	}
	if err == nil {
		err = shuffleBatches(env, random, order, batchSize, window)
	}
	return order, err
}

func sequence(env *work.Env, from, to int) ([]int64, error) {
	order, err := work.Make[int64](env, to-from)
	for i := range order {
		order[i] = int64(from + i)
	}
	return order, err
}

func shuffleBatches(env *work.Env, random *rand.Rand, order []int64, size, window int) error {
	if size < 1 || window < 1 {
		return fmt.Errorf("the batch size and the window must be positive, not %d and %d", size, window)
	}
	if run := size * min(window, len(order)/size); run > 1 {
		for from := 0; from < len(order); from += run {
			if err := shuffle(env, random, order[from:min(from+run, len(order))], 1); err != nil {
				return err
			}
			if err := poll(env, from/run); err != nil {
				return err
			}
		}
	}
	return shuffle(env, random, order, size)
}

// shuffle is Fisher and Yates's, on whole blocks of the given size.
func shuffle(env *work.Env, random *rand.Rand, order []int64, block int) error {
	for i := len(order)/block - 1; i > 0; i-- {
		if err := poll(env, i); err != nil {
			return err
		}
		a, b := order[i*block:], order[random.IntN(i+1)*block:]
		for k := range block {
			a[k], b[k] = b[k], a[k]
		}
	}
	return nil
}

// sort orders records by a field, keeping the order of ties.
func (c *contents) sort(env *work.Env, order []int64, name string) error {
	i, err := c.schema.Index(name)
	if err != nil {
		return err
	}
	key := &c.columns[i]
	switch texts := key.Strings(); {
	case c.schema.fields[i].Domain != 0 || key.width != 1:
		return fmt.Errorf("cannot sort by %q, which has not one value for each record", name)
	case key.typ == String && key.Logical().Meaning == Decimal:
		return sortBy(env, order, texts.At, compareDecimals)
	case key.Logical().uint64():
		return sortBy(env, order, func(i int) uint64 { return uint64(key.At(i).Int()) }, cmp.Compare)
	case key.typ == String:
		return sortBy(env, order, texts.At, bytes.Compare)
	case key.typ.IsFloat():
		return sortBy(env, order, func(i int) float64 { return key.At(i).Float() }, cmp.Compare)
	}
	return sortBy(env, order, func(i int) int64 { return key.At(i).Int() }, cmp.Compare)
}

// compareDecimals orders the digits of numbers of one scale.
func compareDecimals(a, b []byte) int {
	a, aNegative := bytes.CutPrefix(a, []byte("-"))
	b, bNegative := bytes.CutPrefix(b, []byte("-"))
	size := cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b))
	switch {
	case aNegative && bNegative:
		return -size
	case aNegative:
		return -1
	case bNegative:
		return 1
	}
	return size
}

// sortBy is a merge sort, since the library's sorts cannot be interrupted. The
// keys travel with the records so that each pass reads memory in order.
func sortBy[K any](env *work.Env, order []int64, key func(int) K, compare func(a, b K) int) error {
	type keyed struct {
		key    K
		record int64
	}
	n := len(order)
	room, err := work.Make[keyed](env, 2*n)
	if err != nil {
		return err
	}
	src, dst := room[:n], room[n:]
	for i, record := range order {
		src[i] = keyed{key(int(record)), record}
	}
	for run := 1; run < n; run *= 2 {
		for from := 0; from < n; from += 2 * run {
			middle, to := min(from+run, n), min(from+2*run, n)
			for k, a, b := from, from, middle; k < to; k++ {
				if err := poll(env, k); err != nil {
					return err
				}
				if b == to || a < middle && compare(src[a].key, src[b].key) <= 0 {
					dst[k], a = src[a], a+1
				} else {
					dst[k], b = src[b], b+1
				}
			}
		}
		src, dst = dst, src
	}
	for i := range order {
		order[i] = src[i].record
	}
	return nil
}
