package baselib

import (
	"context"
	"slices"
	"time"
	"weak"

	"github.com/wicklua/wick/vm/machine"
)

// proxies are the userdata that newproxy has given a metatable, and that have
// not been finalized.
type proxies struct {
	live    []proxy
	pruneAt int
	closing bool // Close will finalize them
}

// proxy is one of them. It is weakly held, so its finalizer gets a stand-in with
// the same metatable: a proxy has nothing else.
type proxy struct {
	userdata weak.Pointer[machine.Userdata]
	standIn  *machine.Userdata
}

// closingTime is how long finalizers may keep a VM from closing.
const closingTime = time.Second

// proxyMark is the Value of a userdata made by newproxy.
type proxyMark struct{}

func baseNewproxy(L *machine.Thread) int {
	var metatable *machine.Table
	switch model := L.Get(1); {
	case !model.Truth():
		return L.Return(machine.NewUserdata(proxyMark{}, nil).Value())
	case model.Is(machine.True):
		metatable = machine.NewTable(0, 1)
	case model.Object() == proxyMark{} && L.Metatable(model) != nil:
		metatable = L.Metatable(model)
	default:
		L.ArgError(1, "boolean or proxy expected")
	}
	made := machine.NewUserdata(proxyMark{}, metatable)
	collectorOf(L).track(L, made)
	return L.Return(made.Value())
}

func (p *proxies) track(L *machine.Thread, userdata *machine.Userdata) {
	if !p.closing {
		p.closing = true
		r := L.Runtime()
		r.OnClose(func() {
			ctx, cancel := context.WithTimeout(context.Background(), closingTime)
			defer cancel()
			_ = r.Do(ctx, func(L *machine.Thread) error { // Finalizers have no caller to report to.
				p.finalize(L, true)
				return nil
			})
		})
	}
	if len(p.live) >= max(p.pruneAt, 1024) {
		p.finalize(L, false)
	}
	standIn := *userdata
	p.live = append(p.live, proxy{weak.Make(userdata), &standIn})
}

// finalize calls __gc for the proxies that have been collected, or for all, latest first.
func (p *proxies) finalize(L *machine.Thread, all bool) {
	var dead []*machine.Userdata
	p.live = slices.DeleteFunc(p.live, func(each proxy) bool {
		gone := all || each.userdata.Value() == nil
		if gone {
			dead = append(dead, each.standIn)
		}
		return gone
	})
	p.pruneAt = 2 * len(p.live)
	for _, userdata := range slices.Backward(dead) {
		if finalizer := L.Metafield(userdata.Value(), "__gc"); !finalizer.IsNil() {
			L.Push(finalizer)
			L.Push(userdata.Value())
			L.Unconfined(func() { // whoever happened to collect
				if L.Try(1, 0) != nil {
					L.Check(L.Runtime().Interrupted()) // Any other error has no caller to go to.
				}
			})
		}
	}
}
