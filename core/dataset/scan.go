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
// first error.
//
// A shard reads every Count-th file. If there are fewer files than shards, it
// reads them all and keeps every Count-th batch.
func (formats Formats) Scan(env *work.Env, source Source, size int, shard Shard) (iter.Seq2[*Dataset, error], error) {
	if size < 1 {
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
	if len(parts) >= shard.Count {
		var mine []part
		for i := shard.Index; i < len(parts); i += shard.Count {
			mine = append(mine, parts[i])
		}
		parts, shard = mine, Shard{Count: 1}
	}
	return func(yield func(*Dataset, error) bool) {
		b := batcher{env: env, size: size, shard: shard, yield: yield}
		err := source.read(env, parts, b.add)
		if err == nil {
			err = b.flush()
		}
		if err != nil && !b.stopped {
			yield(nil, err)
		}
	}, nil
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
