package threads

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

// maxQueue is the most jobs that a threads.Queue holds.
const maxQueue = 1 << 20

// A queue holds calls that any thread may add and any may make.
type queue struct {
	listing
	scheme string
	jobs   chan queued
	bytes  atomic.Int64 // of the jobs, if the VM has a limit to count them against
}

type queued struct {
	cargo
	bytes int64
}

func (*queue) TypeName() string { return "threads.Queue" }

func queueClass() sig.Class {
	const self = "queue:threads.Queue"
	return publicClass(sig.Class{
		Name: "threads.Queue",
		Doc:  "Makes a queue of up to size jobs that threads share, or returns the one that has an id.",
		New: sig.One("size:int [serialization:string='"+copying+"']", func(c *sig.Call) error {
			switch size := c.Int(0); {
			case size > firstID && !c.Has(1):
				return returnByID[*queue](c)
			case size < 1 || size > maxQueue:
				return fmt.Errorf("a queue holds from 1 to %d jobs, not %d", maxQueue, size)
			}
			if err := c.Env.Allow(c.Int(0), int(unsafe.Sizeof(queued{}))); err != nil {
				return err
			}
			return c.ReturnObject(&queue{scheme: c.String(1), jobs: make(chan queued, c.Int(0))}, nil)
		}),
		Methods: []sig.Func{
			{Name: "addjob", Doc: "Waits for room, and queues callback(...).",
				Forms: sig.One(self+" callback:function arguments:...", sig.On(func(c *sig.Call, q *queue) error {
					packed, err := pack(c.L, q.scheme, argumentName, append([]machine.Value{c.Value(1)}, c.Rest()...)...)
					if err != nil {
						return err
					}
					j := queued{cargo: packed}
					if c.Host.Config().Budget != nil {
						j.bytes = c.Host.SizeOf(packed)
					}
					if err = offer(homeOf(c.State), q.jobs, j); err == nil {
						q.bytes.Add(j.bytes)
					}
					return err
				}))},
			{Name: "dojob", Doc: "Waits for a job, runs it in this thread, and returns its results.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, q *queue) error {
					packed, err := await(homeOf(c.State), q.jobs)
					if err != nil {
						return err
					}
					q.bytes.Add(-packed.bytes)
					values, err := packed.Unpack(c.L)
					if err != nil {
						return err
					}
					return c.Return(luacall.All(c.L, values[0], values[1:]...)...)
				}))},
		},
		Get: func(_ *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
			return self.(*queue).field(key.Text()), nil
		},
	})
}

// field gives flags as 0 or 1, as Torch7 does, and nil for a method's name.
func (q *queue) field(name string) machine.Value {
	flag := map[bool]float64{true: 1}
	switch name {
	case "size":
		return machine.Int(cap(q.jobs))
	case "isempty":
		return machine.Number(flag[len(q.jobs) == 0])
	case "isfull":
		return machine.Number(flag[len(q.jobs) == cap(q.jobs)])
	case "serialize":
		return machine.String(q.scheme)
	}
	return machine.Nil
}
