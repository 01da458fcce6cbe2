package dataset

import (
	"errors"
	"fmt"
	"iter"

	"github.com/wicklua/wick/core/work"
)

// errStopped unwinds a format's Read when the loop over a scan ends early.
var errStopped = errors.New("the scan was stopped")

// Scan reads a source in batches of size records, of which only the last may
// be short. It holds a few megabytes of the file at a time, and ends after its
// first error. With a size of 0, the batches are the pieces in which the files
// are read, and a source with no records gives one that is empty.
//
// A shard reads every Count-th file. If there are fewer files than shards, it
// reads them all and keeps every Count-th batch. All shards get the same fields.
func (formats Formats) Scan(env *work.Env, source Source, size int, shard Shard) (iter.Seq2[*Dataset, error], error) {
	if size < 0 {
		return nil, fmt.Errorf("invalid batch size %d", size)
	}
	if err := shard.check(); err != nil {
		return nil, err
	}
	parts, err := formats.list(source)
	if err != nil {
		return nil, err
	}
	shard.Count = max(shard.Count, 1)
	mine := parts
	if len(parts) >= shard.Count {
		mine = nil
		for i := shard.Index; i < len(parts); i += shard.Count {
			mine = append(mine, parts[i])
		}
		shard = Shard{Count: 1}
	}
	return func(yield func(*Dataset, error) bool) {
		b := batcher{env: env, size: size, shard: shard, yield: yield}
		if err := source.scan(env, parts, mine, &b); err != nil && !b.stopped {
			yield(nil, err)
		}
	}, nil
}

// scan reads some of the parts, with the fields that all of them call for.
func (s Source) scan(env *work.Env, all, mine []part, b *batcher) (err error) {
	if len(all) > 1 {
		if s.Part.Common, err = s.reconcile(env, all); err != nil {
			return err
		}
	}
	add := b.add
	if s.PruneMasks && !s.piped() {
		nulls, err := s.countNulls(env, all, len(mine) < len(all))
		if err != nil {
			return err
		}
		add = func(chunk *Dataset) (err error) {
			c := chunk.contents()
			if chunk, err = c.withMasks(nulls); err != nil {
				return err
			}
			return b.add(chunk)
		}
	}
	if err := s.read(env, mine, add); err != nil {
		return err
	}
	return b.flush()
}

// countNulls ignores the limit if the parts are shared out, since each shard has its own first records.
func (s Source) countNulls(env *work.Env, parts []part, shared bool) (map[string]int, error) {
	if s.Notes, s.Part.Transient = nil, true; shared {
		s.Limit = 0
	}
	nulls := map[string]int{}
	return nulls, s.read(env, parts, func(chunk *Dataset) error {
		for name, n := range chunk.Nulls() {
			nulls[name] += n
		}
		return nil
	})
}

// A batcher cuts chunks of any size into batches of one size. A batch is a view
// of its chunk, unless it has to be joined from several.
type batcher struct {
	env   *work.Env
	size  int
	shard Shard
	yield func(*Dataset, error) bool

	pieces  []*Dataset // of the batch under way
	records int        // in pieces
	batches int        // finished so far
	stopped bool
}

func (b *batcher) add(chunk *Dataset) error {
	if b.size == 0 {
		b.pieces = append(b.pieces, chunk)
		return b.flush()
	}
	c := chunk.contents()
	for from := 0; from < c.records; {
		n := min(b.size-b.records, c.records-from)
		b.pieces, b.records = append(b.pieces, c.slice(from, from+n)), b.records+n
		if from += n; b.records == b.size {
			if err := b.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *batcher) flush() (err error) {
	pieces, mine := b.pieces, b.batches%b.shard.Count == b.shard.Index
	b.pieces, b.records, b.batches = nil, 0, b.batches+1
	if len(pieces) == 0 || !mine {
		return nil
	}
	batch := pieces[0]
	if len(pieces) > 1 {
		if batch, err = Concat(b.env, pieces...); err != nil {
			return err
		}
	}
	if b.stopped = !b.yield(batch, nil); b.stopped {
		return errStopped
	}
	return nil
}
