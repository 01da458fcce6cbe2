package dataset

import (
	"errors"
	"path/filepath"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/progress"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/arrow"
	"github.com/wicklua/wick/core/dataset/csv"
	"github.com/wicklua/wick/core/dataset/jsonl"
	"github.com/wicklua/wick/core/dataset/parquet"
	"github.com/wicklua/wick/vm/host"
)

func formats() dataset.Formats {
	return dataset.Formats{dataset.T7(), parquet.Format(), arrow.Format(), arrow.StreamFormat(), jsonl.Format(), csv.Format(), csv.TabFormat()}
}

// patience is how long a load may take before it shows a progress bar.
const patience = 500 * time.Millisecond

// A request is what load and scan have in common.
type request struct {
	dataset.Source
	prune bool
	bar   *progress.Bar
}

// newRequest reads the path, and finishes reading the options.
func newRequest(c *sig.Call, o *options, showProgress bool) (r request, err error) {
	r.Path, r.Format = c.String(0), o.text("format")
	r.ReadOptions, r.prune = o.reading()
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
			if !finished && time.Since(start) > patience {
				bar.Update(float64(done>>10), float64(total>>10))
				finished = done>>10 == total>>10
			}
		}
	}
	return r, errors.Join(o.done(), c.Host.Permit(host.Files))
}

func load(c *sig.Call) error {
	r, err := newRequest(c, &options{table: c.Table(1)}, true)
	if err != nil {
		return err
	}
	defer r.bar.Close()
	d, err := formats().Load(c.Env, r.Source)
	if err == nil && r.prune {
		d, err = d.WithoutIdleMasks(c.Env)
	}
	return c.ReturnObject(d, err)
}

func save(c *sig.Call, d *dataset.Dataset) error {
	o := options{table: c.Table(2)}
	format, writing := o.text("format"), dataset.WriteOptions{Dialect: o.dialect()}
	if err := errors.Join(o.done(), c.Host.Permit(host.Files)); err != nil {
		return err
	}
	_ = c.Host.Flush() // The path may be /dev/stdout.
	return formats().Save(c.Env, c.String(1), format, d, writing)
}

func scan(c *sig.Call) error {
	o, size, state := options{table: c.Table(2)}, c.Int(1), c.State
	shard, enforce := o.shard(), o.flag("enforce", false)
	r, err := newRequest(c, &o, false)
	if err != nil {
		return err
	}
	if r.prune {
		return errors.New("mask = 'auto' must see every record first: give true, or the names of fields")
	}
	all, err := formats().Scan(c.Env, r.Source, size, shard)
	if err != nil {
		return err
	}
	p := newPuller(c.Host, all)
	return returnIterator(c, "dataset.scan", func(L *lua.LState) (lua.LValue, error) {
		batch, err := p.next()
		if batch == nil || enforce && batch.Len() < size {
			p.stop()
			r.bar.Close()
			return lua.LNil, err
		}
		return state.Wrap(L, batch), nil
	})
}
