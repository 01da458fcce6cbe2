package threads

import (
	"errors"
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// A delivery is the call of an end callback with a job's results.
type delivery struct {
	worker int
	call   []machine.Value // empty if the job has no callback
}

// receive waits for one job to finish.
func (p *shift) receive(L *machine.Thread) (d delivery, err error) {
	if len(p.callbacks) == 0 {
		return d, errors.New("there is no job to wait for")
	}
	r, err := p.home.nextResult(p.crew)
	if err != nil {
		return d, err
	}
	callback := p.callbacks[r.ticket]
	if delete(p.callbacks, r.ticket); len(p.callbacks) == 0 {
		p.rest()
	}
	if p.failed = r.err != nil; p.failed {
		return d, fmt.Errorf("[thread %d callback] %w", r.worker.id, withTraceback(L, r.err))
	} else if callback == nil {
		return d, nil
	}
	values, err := r.cargo.Unpack(L)
	if p.failed = err != nil; p.failed {
		return d, fmt.Errorf("[thread %d endcallback] %w", r.worker.id, err)
	}
	return delivery{r.worker.id, append([]machine.Value{p.home.helper(L, "attempt"), callback.Value()}, values...)}, nil
}

// conclude takes what the call of a delivery returned.
func (p *shift) conclude(L *machine.Thread, d delivery, outcome []machine.Value) error {
	if p.failed = !outcome[0].Truth(); p.failed {
		return fmt.Errorf("[thread %d endcallback] %s", d.worker, L.ToString(outcome[1]))
	}
	return nil
}

// serve takes results until done, or until one fails, and ends the call with finish.
// An end callback may yield meanwhile, as those of data loaders do.
func (p *shift) serve(c *sig.Call, done func() bool, finish func(error) error) error {
	for !done() {
		d, err := p.receive(c.L)
		if err != nil {
			return finish(err)
		} else if d.call == nil {
			continue
		}
		return c.Then(d.call, func(outcome []machine.Value) error {
			if err := p.conclude(c.L, d, outcome); err != nil {
				return finish(err)
			}
			return p.serve(c, done, finish)
		})
	}
	return finish(nil)
}

func pass(err error) error { return err }

// drain serves until no job is left.
func (p *shift) drain(c *sig.Call, finish func(error) error) error {
	p.failed = false
	return p.serve(c, func() bool { return len(p.callbacks) == 0 }, finish)
}

// doJob takes one result, for a caller across which nothing yields.
func (p *shift) doJob(L *machine.Thread) error {
	d, err := p.receive(L)
	if d.call == nil {
		return err
	}
	return p.conclude(L, d, luacall.All(L, d.call[0], d.call[1:]...))
}

// withTraceback adds the worker's stack to its failure. If the worker called
// os.exit, so does this thread.
func withTraceback(L *machine.Thread, err error) error {
	failure, ok := errors.AsType[*vm.Error](err)
	if !ok {
		return err
	}
	if code, exited := failure.ExitCode(); exited {
		L.Raise(&machine.ExitError{Code: code})
	}
	return fmt.Errorf("%w\n%s", err, failure.Traceback())
}

func (h *home) nextResult(c *crew) (result, error) {
	for {
		if r, ok := c.take(); ok {
			return r, nil
		}
		if _, err := await(h, c.finished); err != nil {
			return result{}, err
		}
	}
}

func (p *shift) synchronize(L *machine.Thread) error {
	p.failed = false
	for len(p.callbacks) > 0 {
		if err := p.doJob(L); err != nil {
			return err
		}
	}
	return nil
}

// takeUnwanted takes one result that no script waits for. A failure goes to
// standard error, and ends the pool. It returns an error only if it was stopped.
func (p *shift) takeUnwanted(L *machine.Thread) error {
	if !p.failed { // or else the script has seen that, and given the pool up
		err := L.Guard(func() { L.Check(p.doJob(L)) })
		if err == nil || p.home.state.Env.Err() != nil {
			return err
		}
		fmt.Fprintln(p.home.state.Host.Stderr(), "threads: a job that the script did not wait for failed:", err)
	}
	p.close()
	return nil
}
