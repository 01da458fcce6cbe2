package baselib

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// weakTables are the tables that were given a metatable with a __mode. A table
// of gopher-lua always holds its entries strongly, so these are emptied into
// weak pointers for the length of a collection, and refilled with what is left.
type weakTables struct {
	watched map[weak.Pointer[lua.LTable]]struct{}
	pruneAt int
}

func (w *weakTables) watch(t *lua.LTable) {
	if w.watched == nil {
		w.watched = map[weak.Pointer[lua.LTable]]struct{}{}
	}
	if len(w.watched) >= w.pruneAt {
		w.prune()
	}
	w.watched[weak.Make(t)] = struct{}{}
}

func (w *weakTables) prune() {
	maps.DeleteFunc(w.watched, func(p weak.Pointer[lua.LTable], _ struct{}) bool { return p.Value() == nil })
	w.pruneAt = 2*len(w.watched) + 64
}

// held returns a value, or nil if it has been collected.
type held func() lua.LValue

func hold(value lua.LValue, weakly bool) held {
	if weakly {
		switch value := value.(type) {
		case *lua.LTable:
			return holdWeakly(value)
		case *lua.LFunction:
			return holdWeakly(value)
		case *lua.LUserData:
			return holdWeakly(value)
		case *engine.Coroutine:
			return holdWeakly(value)
		}
	}
	return func() lua.LValue { return value }
}

func holdWeakly[T any, P interface {
	*T
	lua.LValue
}](value P) held {
	pointer := weak.Make((*T)(value))
	return func() lua.LValue {
		if value := pointer.Value(); value != nil {
			return P(value)
		}
		return nil
	}
}

// loosen empties the weak tables, and returns a function that refills them, in
// the order that they had.
func (w *weakTables) loosen() (restore func()) {
	entries := map[weak.Pointer[lua.LTable]][][2]held{}
	for pointer := range w.watched {
		t := pointer.Value()
		if t == nil {
			continue
		}
		metatable, ok := t.Metatable.(*lua.LTable)
		if !ok {
			continue
		}
		mode := lua.LVAsString(metatable.RawGetString("__mode"))
		if t == metatable || !strings.ContainsAny(mode, "kv") {
			continue
		}
		for key, value := t.Next(lua.LNil); key != lua.LNil; key, value = t.Next(key) {
			entries[pointer] = append(entries[pointer], [2]held{hold(key, strings.Contains(mode, "k")), hold(value, strings.Contains(mode, "v"))})
		}
		*t = lua.LTable{Metatable: metatable}
	}
	return func() {
		w.prune()
		for pointer, pairs := range entries {
			t := pointer.Value()
			for _, pair := range pairs {
				if key, value := pair[0](), pair[1](); t != nil && key != nil && value != nil {
					t.RawSet(key, value)
				}
			}
		}
	}
}

// proxies are the userdata that newproxy has given a metatable, and that have
// not been finalized.
type proxies struct {
	live    []proxy
	pruneAt int
	closing bool // Close will finalize them
}

// proxy is one of them. It is weakly held, so its finalizer gets a stand-in with
// the same metatable and environment: a proxy has nothing else.
type proxy struct {
	userdata weak.Pointer[lua.LUserData]
	standIn  *lua.LUserData
}

// closingTime is how long finalizers may keep a VM from closing.
const closingTime = time.Second

// proxyMark is the Value of a userdata made by newproxy.
type proxyMark struct{}

func baseNewproxy(L *lua.LState) int {
	made := &lua.LUserData{Value: proxyMark{}, Env: L.Env, Metatable: lua.LNil}
	model, _ := L.Get(1).(*lua.LUserData)
	switch {
	case !lua.LVAsBool(L.Get(1)):
		return args.Return(L, made)
	case L.Get(1) == lua.LTrue:
		made.Metatable = L.CreateTable(0, 1)
	case model != nil && model.Value == proxyMark{} && model.Metatable != lua.LNil:
		made.Metatable = model.Metatable
	default:
		args.Error(L, 1, "boolean or proxy expected")
	}
	collectorOf(L).track(L, made)
	return args.Return(L, made)
}

func (p *proxies) track(L *lua.LState, userdata *lua.LUserData) {
	if !p.closing {
		p.closing = true
		r := engine.Of(L)
		r.OnClose(func() {
			ctx, cancel := context.WithTimeout(context.Background(), closingTime)
			defer cancel()
			_ = r.Do(ctx, func(L *lua.LState) error { // Finalizers have no caller to report to.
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
func (p *proxies) finalize(L *lua.LState, all bool) {
	var dead []*lua.LUserData
	p.live = slices.DeleteFunc(p.live, func(each proxy) bool {
		gone := all || each.userdata.Value() == nil
		if gone {
			dead = append(dead, each.standIn)
		}
		return gone
	})
	p.pruneAt = 2 * len(p.live)
	for _, userdata := range slices.Backward(dead) {
		if finalizer := L.GetMetaField(userdata, "__gc"); finalizer != lua.LNil {
			L.Push(finalizer)
			L.Push(userdata)
			if host.Try(L, 1, 0) != nil {
				args.Check(L, host.Of(L).Interrupted()) // Any other error has no caller to go to.
			}
		}
	}
}
