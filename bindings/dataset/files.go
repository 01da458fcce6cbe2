package dataset

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/wicklua/wick/bindings/internal/progress"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/arrow"
	"github.com/wicklua/wick/core/dataset/csv"
	"github.com/wicklua/wick/core/dataset/jsonl"
	"github.com/wicklua/wick/core/dataset/parquet"
	"github.com/wicklua/wick/core/dataset/t7file"
	"github.com/wicklua/wick/vm/machine"
)

func formats() dataset.Formats {
	return dataset.Formats{t7file.Format(), parquet.Format(), arrow.Format(), arrow.StreamFormat(), jsonl.Format(), csv.Format(), csv.TabFormat()}
}

// patience is how long a load may take before it shows a progress bar.
const patience = 500 * time.Millisecond

// A request is what load and scan have in common.
type request struct {
	dataset.Source
	notes *notes
	bar   *progress.Bar
}

// newRequest reads the path, and finishes reading the options.
func newRequest(c *sig.Call, o *options, showProgress bool) (r request, err error) {
	r.Path, r.Format = c.String(0), o.text("format")
	r.ReadOptions, r.PruneMasks, r.notes = o.reading()
	r.Dialect, r.Header, r.NoQuotes = o.dialect(), o.choice("header"), !o.flag("quotes", true)
	r.Limit, r.Skip = o.count("limit", 1, 0), o.count("skip", 0, 0)
	r.Decimal, r.Encoding = o.character("decimal", ".,"), o.text("encoding")
	if o.flag("progress", showProgress) {
		r.bar = progress.OnStderr(c.Host)
	}
	if bar, start := r.bar, time.Now(); bar != nil {
		bar.SetLabel(filepath.Base(r.Path))
		finished := false
		r.Progress = func(done, total int64) {
			if finished = finished && done == total; !finished && time.Since(start) > patience {
				bar.Update(float64(done>>10), float64(total>>10))
				finished = done>>10 == total>>10
			}
		}
	}
	if r.Path == "-" {
		r.Stdin = c.Host.Stdin()
		return r, o.done()
	}
	return r, errors.Join(o.done(), c.Host.Permit(machine.Files))
}

func load(c *sig.Call) error {
	r, err := newRequest(c, &options{table: c.Table(1)}, true)
	if err != nil {
		return err
	}
	defer r.bar.Close()
	defer r.notes.deliver()
	return c.ReturnObject(formats().Load(c.Env, r.Source))
}

func scan(c *sig.Call) error {
	o, size, state := options{table: c.Table(2)}, c.Int(1), c.State
	shard, enforce := o.shard(), o.flag("enforce", false)
	r, err := newRequest(c, &o, false)
	if err != nil {
		return err
	}
	if size < 1 && c.Has(1) {
		return fmt.Errorf("invalid batch size %d", size)
	}
	all, err := formats().Scan(c.Env, r.Source, size, shard)
	if err != nil {
		return err
	}
	p := newPuller(c.Host, all, r.Stdin != nil)
	return returnIterator(c, "dataset.scan", func(L *machine.Thread) (machine.Value, error) {
		if L.Runtime().Confined() {
			return machine.Nil, machine.Untrusted("reach files")
		}
		batch, err := p.next(state.Host.Context())
		if r.notes.deliver(); batch == nil || enforce && batch.Len() < size {
			p.stop()
			r.bar.Close()
			return machine.Nil, err
		}
		return state.Wrap(L, batch).Value(), nil
	})
}
