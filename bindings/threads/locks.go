package threads

import (
	"errors"
	"slices"
	"sync"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
)

// A mutex is a channel, and not a sync.Mutex, so that a wait can be cancelled
// and an unlock in error is not fatal.
type mutex struct {
	listing
	held chan struct{}
}

func newMutex() *mutex { return &mutex{held: make(chan struct{}, 1)} }

func (*mutex) TypeName() string { return "threads.Mutex" }

func (m *mutex) lock(c *sig.Call) error { return offer(homeOf(c.State), m.held, struct{}{}) }

func (m *mutex) unlock() error {
	select {
	case <-m.held:
		return nil
	default:
		return errors.New("the mutex is not locked")
	}
}

func mutexClass() sig.Class {
	const self = "mutex:threads.Mutex"
	return publicClass(sig.Class{
		Name: "threads.Mutex",
		Doc:  "Makes a lock that threads share, or returns the one that has an id.",
		New: []sig.Form{
			{Params: "", Body: func(c *sig.Call) error { return c.ReturnObject(newMutex(), nil) }},
			{Params: "id:int", Body: returnByID[*mutex]},
		},
		Methods: []sig.Func{
			{Name: "lock", Doc: "Waits until nobody holds the lock, and takes it.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, m *mutex) error { return m.lock(c) }))},
			{Name: "unlock", Doc: "Lets the lock go.",
				Forms: sig.One(self, sig.On(func(_ *sig.Call, m *mutex) error { return m.unlock() }))},
			{Name: "withlock", Doc: "Returns f(...), called under the lock, which is let go even if f fails.",
				Forms: sig.One(self+" f:function arguments:...", sig.On(func(c *sig.Call, m *mutex) error {
					if err := m.lock(c); err != nil {
						return err
					}
					defer m.unlock() //nolint:errcheck // f may have let it go.
					return c.Return(luacall.All(c.L, c.Value(1), c.Rest()...)...)
				}))},
		},
	})
}

type condition struct {
	listing
	mu      sync.Mutex
	waiters []chan struct{} // oldest first
}

func (*condition) TypeName() string { return "threads.Condition" }

func (n *condition) signal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.waiters) > 0 {
		close(n.waiters[0])
		n.waiters = n.waiters[1:]
	}
}

// wait joins the queue before it unlocks m, so that no signal falls between.
func (n *condition) wait(c *sig.Call, m *mutex) error {
	woken := make(chan struct{})
	n.mu.Lock()
	err := m.unlock()
	if err == nil {
		n.waiters = append(n.waiters, woken)
	}
	n.mu.Unlock()
	if err != nil {
		return err
	}
	if _, err := await(homeOf(c.State), woken); err != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.waiters = slices.DeleteFunc(n.waiters, func(other chan struct{}) bool { return other == woken })
		return err
	}
	return m.lock(c)
}

func conditionClass() sig.Class {
	const self = "condition:threads.Condition"
	return publicClass(sig.Class{
		Name: "threads.Condition",
		Doc:  "Makes a condition variable that threads share, or returns the one that has an id.",
		New: []sig.Form{
			{Params: "", Body: func(c *sig.Call) error { return c.ReturnObject(new(condition), nil) }},
			{Params: "id:int", Body: returnByID[*condition]},
		},
		Methods: []sig.Func{
			{Name: "wait", Doc: "Unlocks a mutex, waits for a signal, and locks the mutex again.",
				Forms: sig.One(self+" mutex:threads.Mutex", sig.On(func(c *sig.Call, n *condition) error {
					m := sig.Object[*mutex](c, 1)
					if m == nil {
						return errors.New("a table cannot stand for a threads.Mutex")
					}
					return n.wait(c, m)
				}))},
			{Name: "signal", Doc: "Wakes the thread that has waited longest, if any is waiting.",
				Forms: sig.One(self, sig.On(func(_ *sig.Call, n *condition) error {
					n.signal()
					return nil
				}))},
		},
	})
}
