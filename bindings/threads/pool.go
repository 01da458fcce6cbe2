package threads

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

var errNotRunning = errors.New("thread system is not running")

// A pool is a threads.Threads: a crew, as the VM that owns it sees it.
type pool struct {
	home   *home
	crew   *crew
	scheme string

	// callbacks has an entry, perhaps nil, for each job whose result is still to be taken.
	callbacks map[int]*lua.LFunction
	tickets   int

	specific bool
	failed   bool        // the last result that was taken raised an error
	fields   *lua.LTable // N, and whatever a script assigns
}

func (*pool) TypeName() string { return "threads.Threads" }

func poolClass() sig.Class {
	const self = "pool:threads.Threads"
	return sig.Class{
		Name: "threads.Threads",
		Doc: "Starts n threads, and calls each function in each with the thread's number. " +
			"Returns the pool, and a list of what the last function returned in each.",
		New: sig.One("n:int functions:...", newPool),
		Methods: []sig.Func{
			{Name: "serialization", Static: true, Doc: "Names the module by which later pools send values, such as " +
				"'threads.sharedserialize', or returns that name.",
				Forms: sig.One("[module:string]", func(c *sig.Call) error {
					if !c.Has(0) {
						return c.ReturnString(homeOf(c.State).scheme)
					}
					homeOf(c.State).scheme = c.String(0)
					return nil
				})},
			{Name: "addjob", Yields: true, Doc: "Queues callback(...) for a thread, whose number is given only in specific mode. " +
				"This thread later calls endcallback with the results.",
				Forms: whileRunning(self+" [thread:int] callback:function arguments:...", addJob)},
			{Name: "dojob", Yields: true, Doc: "Waits for one job to finish, and calls its endcallback or raises its error.",
				Forms: whileRunning(self, func(c *sig.Call, p *pool) error { return p.doJob(c.L) })},
			{Name: "synchronize", Yields: true, Doc: "Calls dojob until no job is left.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, p *pool) error { return p.synchronize(c.L) }))},
			{Name: "terminate", Yields: true, Doc: "Synchronizes, and ends the threads. After an error it stops the jobs that are left.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, p *pool) error {
					var err error
					if !p.failed {
						err = p.synchronize(c.L)
					}
					p.close()
					return err
				}))},
			{Name: "specific", Yields: true, Doc: "Synchronizes, and says whether each job names its thread; or returns whether it does.",
				Forms: whileRunning(self+" [specific:bool]", func(c *sig.Call, p *pool) error {
					if !c.Has(1) {
						return c.ReturnBool(p.specific)
					}
					err := p.synchronize(c.L)
					if err == nil {
						p.specific = c.Bool(1)
					}
					return err
				})},
			{Name: "acceptsjob", Doc: "Tells whether addjob would return without waiting.",
				Forms: whileRunning(self+" [thread:int]", func(c *sig.Call, p *pool) error {
					id, err := p.chosenWorker(c)
					if err != nil {
						return err
					}
					return c.ReturnBool(p.crew.accepts(id))
				})},
			{Name: "hasjob", Doc: "Tells whether dojob has a job to wait for.",
				Forms: whileRunning(self, func(c *sig.Call, p *pool) error { return c.ReturnBool(len(p.callbacks) > 0) })},
			{Name: "haserror", Doc: "Returns false: dojob raises each error as it finds it.",
				Forms: sig.One(self, func(c *sig.Call) error { return c.ReturnBool(false) })},
			{Name: "isrunning", Doc: "Tells whether the pool has not been terminated.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, p *pool) error { return c.ReturnBool(!p.crew.closed) }))},
		},
		Get: func(_ *sig.Call, self elem.Object, key lua.LValue) (lua.LValue, error) {
			if value := self.(*pool).fields.RawGet(key); value != lua.LNil {
				return value, nil
			}
			return nil, nil
		},
		Set: func(c *sig.Call, self elem.Object, key, value lua.LValue) error {
			c.L.RawSet(self.(*pool).fields, key, value)
			return nil
		},
	}
}

func whileRunning(params string, body func(*sig.Call, *pool) error) []sig.Form {
	return sig.One(params, sig.On(func(c *sig.Call, p *pool) error {
		if p.crew.closed {
			return errNotRunning
		}
		return body(c, p)
	}))
}

func newPool(c *sig.Call) (err error) {
	h, n, functions := homeOf(c.State), c.Int(0), c.Rest()
	for i, fn := range functions {
		if fn != lua.LNil && fn.Type() != lua.LTFunction {
			return fmt.Errorf("argument %d is a %s, where a function is expected", i+2, fn.Type())
		}
	}
	functions = slices.DeleteFunc(functions, func(fn lua.LValue) bool { return fn == lua.LNil })
	p := &pool{home: h, scheme: h.scheme, callbacks: map[int]*lua.LFunction{}, fields: c.L.CreateTable(0, 1)}
	p.fields.RawSetString("N", lua.LNumber(n))
	if !builtinScheme(p.scheme) {
		c.Host.Require(c.L, p.scheme)
	}
	if p.crew, err = h.hire(c.L, n, reachability(p)); err != nil {
		return err
	}
	started := false
	defer func() {
		if !started {
			p.close()
		}
	}()
	results, err := p.initialize(c.L, functions)
	if err != nil {
		return err
	}
	started = true
	return c.Return(c.Wrap(c.L, p), results)
}

// reachability tells whether anything still refers to an object, and does not
// count as such itself.
func reachability[T any](object *T) func() bool {
	pointer := weak.Make(object)
	return func() bool { return pointer.Value() != nil }
}

// initialize runs each function in every worker, and returns the results of the last.
func (p *pool) initialize(L *lua.LState, functions []lua.LValue) (*lua.LTable, error) {
	results := L.CreateTable(len(p.crew.workers), 0)
	for _, w := range p.crew.workers {
		results.RawSetInt(w.id, L.CreateTable(0, 0))
	}
	for _, fn := range functions {
		for _, w := range p.crew.workers {
			keep := L.NewFunction(func(L *lua.LState) int {
				values := L.CreateTable(L.GetTop(), 0)
				for i := 1; i <= L.GetTop(); i++ {
					values.RawSetInt(i, L.Get(i))
				}
				results.RawSetInt(w.id, values)
				return 0
			})
			if err := p.add(L, w.id, keep, fn, lua.LNumber(w.id)); err != nil {
				return nil, err
			}
		}
	}
	return results, p.synchronize(L)
}

// chosenWorker returns the worker that a call's second parameter names.
func (p *pool) chosenWorker(c *sig.Call) (int, error) {
	if !p.specific {
		return anyWorker, nil
	}
	if id := c.Int(1); id >= 1 && id <= len(p.crew.workers) {
		return id, nil
	}
	return 0, fmt.Errorf("thread index expected, from 1 to %d", len(p.crew.workers))
}

func addJob(c *sig.Call, p *pool) error {
	if c.Has(1) && !p.specific {
		return errors.New("function callback expected: a job names its thread only after pool:specific(true)")
	}
	id, err := p.chosenWorker(c)
	if err != nil {
		return err
	}
	// The job takes the place of the end callback, before its arguments.
	values := c.Rest()
	if len(values) == 0 {
		values = []lua.LValue{lua.LNil}
	}
	callback, isFunction := values[0].(*lua.LFunction)
	if !isFunction && values[0] != lua.LNil {
		return fmt.Errorf("function (or nil) endcallback expected, got %s", values[0].Type())
	}
	values[0] = c.Value(2)
	return p.add(c.L, id, callback, values...)
}

// add queues a function and its arguments, taking results until there is room.
func (p *pool) add(L *lua.LState, id int, callback *lua.LFunction, values ...lua.LValue) error {
	p.failed = false
	for !p.crew.accepts(id) {
		if err := p.doJob(L); err != nil {
			return err
		}
	}
	scheme := p.scheme // the job must not keep the pool
	outbound, err := pack(L, scheme, argumentName, values...)
	switch {
	case err != nil:
		return err
	case p.crew.closed: // by a callback
		return errNotRunning
	case len(p.callbacks) == 0:
		p.home.busy = append(p.home.busy, p)
	}
	p.tickets++
	p.callbacks[p.tickets] = callback
	p.crew.add(id, job{p.tickets, func(L *lua.LState) (cargo, error) {
		values, err := outbound.Unpack(L)
		if err != nil {
			return nil, err
		}
		return pack(L, scheme, resultName, luacall.All(L, values[0], values[1:]...)...)
	}})
	return nil
}

func argumentName(i int) string {
	if i == 0 {
		return "callback"
	}
	return "argument " + strconv.Itoa(i)
}

func resultName(i int) string { return "result " + strconv.Itoa(i+1) }

func (p *pool) doJob(L *lua.LState) error {
	if len(p.callbacks) == 0 {
		return errors.New("there is no job to wait for")
	}
	r, err := p.home.nextResult(p.crew)
	if err != nil {
		return err
	}
	callback := p.callbacks[r.ticket]
	if delete(p.callbacks, r.ticket); len(p.callbacks) == 0 {
		p.rest()
	}
	err = p.conclude(L, r, callback)
	p.failed = err != nil
	return err
}

func (p *pool) conclude(L *lua.LState, r result, callback *lua.LFunction) error {
	if r.err != nil {
		return fmt.Errorf("[thread %d callback] %w", r.worker.id, withTraceback(L, r.err))
	}
	if callback == nil {
		return nil
	}
	values, err := r.cargo.Unpack(L)
	if err != nil {
		return fmt.Errorf("[thread %d endcallback] %w", r.worker.id, err)
	}
	if outcome := p.home.help(L, "attempt", append([]lua.LValue{callback}, values...)...); outcome[0] != lua.LTrue {
		return fmt.Errorf("[thread %d endcallback] %s", r.worker.id, host.ToString(L, outcome[1]))
	}
	return nil
}

// withTraceback adds the worker's stack to its failure. If the worker called
// os.exit, so does this thread.
func withTraceback(L *lua.LState, err error) error {
	failure, ok := errors.AsType[*vm.Error](err)
	if !ok {
		return err
	}
	if code, exited := failure.ExitCode(); exited {
		host.Exit(L, code)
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

func (p *pool) synchronize(L *lua.LState) error {
	p.failed = false
	for len(p.callbacks) > 0 {
		if err := p.doJob(L); err != nil {
			return err
		}
	}
	return nil
}

// rest notes that the pool has no job left.
func (p *pool) rest() {
	p.home.busy = slices.DeleteFunc(p.home.busy, func(other *pool) bool { return other == p })
}

func (p *pool) close() {
	p.crew.close()
	clear(p.callbacks)
	p.rest()
}
