package threads

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"weak"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

var errNotRunning = errors.New("thread system is not running")

// A pool is a threads.Threads: a crew, as the VM that owns it sees it.
type pool struct {
	*shift
	fields *machine.Table // N, and whatever a script assigns
}

// A shift is the work of a pool. It outlasts one that a script drops, until its last job is seen to.
type shift struct {
	home   *home
	crew   *crew
	scheme string

	// callbacks has an entry, perhaps nil, for each job whose result is still to be taken.
	callbacks map[int]*machine.Function
	tickets   int

	specific bool
	failed   bool // the last result that was taken raised an error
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
					if c.Host.Confined() && !builtinScheme(c.String(0)) {
						return machine.Untrusted("choose the module that threads load")
					}
					homeOf(c.State).scheme = c.String(0)
					return nil
				})},
			{Name: "addjob", Doc: "Queues callback(...) for a thread, whose number is given only in specific mode. " +
				"This thread later calls endcallback with the results.",
				Forms: whileRunning(self+" [thread:int] callback:function arguments:...", addJob)},
			{Name: "dojob", Doc: "Waits for one job to finish, and calls its endcallback or raises its error.",
				Forms: whileRunning(self, func(c *sig.Call, p *pool) error {
					left := 1
					return p.serve(c, func() bool { left--; return left < 0 }, pass)
				})},
			{Name: "synchronize", Doc: "Calls dojob until no job is left.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, p *pool) error { return p.drain(c, pass) }))},
			{Name: "terminate", Doc: "Synchronizes, and ends the threads. After an error it stops the jobs that are left.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, p *pool) error {
					end := func(err error) error {
						p.close()
						return err
					}
					if p.failed {
						return end(nil)
					}
					return p.drain(c, end)
				}))},
			{Name: "specific", Doc: "Synchronizes, and says whether each job names its thread; or returns whether it does.",
				Forms: whileRunning(self+" [specific:bool]", func(c *sig.Call, p *pool) error {
					if !c.Has(1) {
						return c.ReturnBool(p.specific)
					}
					return p.drain(c, func(err error) error {
						if err == nil {
							p.specific = c.Bool(1)
						}
						return err
					})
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
		Get: func(_ *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
			return self.(*pool).fields.Get(key), nil
		},
		Set: func(c *sig.Call, self elem.Object, key, value machine.Value) error {
			self.(*pool).fields.Set(key, value)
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
		if !fn.IsNil() && fn.Kind() != machine.FunctionKind {
			return fmt.Errorf("argument %d is a %s, where a function is expected", i+2, fn.Kind())
		}
	}
	functions = slices.DeleteFunc(functions, func(fn machine.Value) bool { return fn.IsNil() })
	p := &pool{&shift{home: h, scheme: h.scheme, callbacks: map[int]*machine.Function{}}, machine.NewTable(0, 1)}
	p.fields.SetString("N", machine.Int(n))
	if !builtinScheme(p.scheme) {
		c.L.Require(p.scheme)
	}
	if p.crew, err = h.hire(c.L, n, reachability(p)); err != nil {
		return err
	}
	watchForDrop(p, p.crew)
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
	return c.Return(c.Wrap(c.L, p).Value(), results.Value())
}

// reachability tells whether anything still refers to an object, and does not
// count as such itself.
func reachability[T any](object *T) func() bool {
	pointer := weak.Make(object)
	return func() bool { return pointer.Value() != nil }
}

// watchForDrop has the crew's owner told when nothing refers to an object any more.
func watchForDrop[T any](object *T, c *crew) {
	// The crew must not be kept from here, since it leads to its owner, and so perhaps to the object.
	runtime.AddCleanup(object, func(c weak.Pointer[crew]) {
		if c := c.Value(); c != nil {
			c.dropped.Store(true)
			c.notify()
		}
	}, weak.Make(c))
}

// initialize runs each function in every worker, and returns the results of the last.
func (p *shift) initialize(L *machine.Thread, functions []machine.Value) (*machine.Table, error) {
	results := machine.NewTable(len(p.crew.workers), 0)
	for _, w := range p.crew.workers {
		results.SetInt(w.id, machine.NewTable(0, 0).Value())
	}
	for _, fn := range functions {
		for _, w := range p.crew.workers {
			keep := machine.NewFunction(func(L *machine.Thread) int {
				values := machine.NewTable(L.Top(), 0)
				for i := 1; i <= L.Top(); i++ {
					values.SetInt(i, L.Get(i))
				}
				results.SetInt(w.id, values.Value())
				return 0
			})
			if err := p.add(L, w.id, keep, fn, machine.Int(w.id)); err != nil {
				return nil, err
			}
		}
	}
	return results, p.synchronize(L)
}

// chosenWorker returns the worker that a call's second parameter names.
func (p *shift) chosenWorker(c *sig.Call) (int, error) {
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
		values = []machine.Value{machine.Nil}
	}
	callback, isFunction := values[0].AsFunction()
	if !isFunction && !values[0].IsNil() {
		return fmt.Errorf("function (or nil) endcallback expected, got %s", values[0].Kind())
	}
	values[0] = c.Value(2)
	p.failed = false
	return p.serve(c, func() bool { return p.crew.accepts(id) }, func(err error) error {
		if err != nil {
			return err
		}
		return p.add(c.L, id, callback, values...)
	})
}

// add queues a function and its arguments, taking results until there is room.
func (p *shift) add(L *machine.Thread, id int, callback *machine.Function, values ...machine.Value) error {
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
	p.crew.add(id, job{p.tickets, L.Runtime().Given(), func(L *machine.Thread) (cargo, error) {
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

// rest notes that the pool has no job left.
func (p *shift) rest() {
	p.home.busy = slices.DeleteFunc(p.home.busy, func(other *shift) bool { return other == p })
}

func (p *shift) close() {
	p.crew.close()
	clear(p.callbacks)
	p.rest()
}
