package threads

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

// A thread is a crew of one, with one job.
type thread struct {
	crew *crew
	id   int
}

func (*thread) TypeName() string { return "threads.Thread" }

func threadClass() sig.Class {
	const self = "thread:threads.Thread"
	return sig.Class{
		Name: "threads.Thread",
		Doc:  "Runs Lua source in a new thread. If it fails, the error goes to standard error.",
		New:  sig.One("source:string", newThread),
		Methods: []sig.Func{
			{Name: "free", Doc: "Waits for the thread to end.", Forms: sig.One(self, sig.On(join))},
			{Name: "id", Doc: "Returns a number that no other thread has.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, t *thread) error { return c.ReturnInt(t.id) }))},
			{Name: "__tostring__", Doc: "Returns the class and the id as text.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, t *thread) error { return c.ReturnString(fmt.Sprintf("%s <%x>", t.TypeName(), t.id)) }))},
		},
	}
}

func newThread(c *sig.Call) error {
	if c.Host.Confined() {
		return machine.Untrusted("start a thread of source text")
	}
	program, err := machine.Compile(c.String(0), "=thread")
	if err != nil {
		return err
	}
	h := homeOf(c.State)
	t := &thread{id: h.family.newID()}
	if t.crew, err = h.hire(c.L, 1, reachability(t)); err != nil {
		return err
	}
	watchForDrop(t, t.crew)
	t.crew.add(anyWorker, job{origin: c.Host.Given(), run: func(L *machine.Thread) (cargo, error) {
		// Nobody may ever wait for it, so it reports its own failure.
		runtime := L.Runtime()
		if outcome := luacall.All(L, homeOf(luat.Of(L)).helper(L, "attempt"), L.Instantiate(program).Value()); !outcome[0].Truth() {
			fmt.Fprintln(runtime.Stderr(), "threads: a thread failed:", L.ToString(outcome[1]))
		}
		return nil, nil
	}})
	return c.ReturnObject(t, nil)
}

func join(c *sig.Call, t *thread) error {
	for !t.crew.idle() {
		if _, err := await(homeOf(c.State), t.crew.finished); err != nil {
			return err
		}
	}
	r, _ := t.crew.take()
	t.crew.close()
	return withTraceback(c.L, r.err)
}
