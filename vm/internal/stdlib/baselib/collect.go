package baselib

import (
	"runtime"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/memory"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// patience is how many times the length of one forced collection must pass
// before the next. Torch7's scripts ask for one at every step, because LuaJIT
// does not know how large tensors are. Go does, and its collections cost more.
const patience = 20

// collector is what one VM's scripts have asked of the garbage collector.
type collector struct {
	notBefore time.Time
	owed      bool // a collection was put off
	settings  map[string]int
	stopped   bool

	weakTables
	proxies
}

func collectorOf(L *lua.LState) *collector {
	return host.Local(host.Of(L), func() *collector {
		return &collector{settings: map[string]int{"setpause": 200, "setstepmul": 200}}
	})
}

func baseCollectgarbage(L *lua.LState) int {
	c := collectorOf(L)
	switch option := args.Option(L, 1, "collect", "collect", "count", "step", "stop", "restart", "isrunning", "setpause", "setstepmul"); option {
	case "collect":
		c.request(L)
	case "step":
		c.request(L)
		return args.Return(L, lua.LTrue)
	case "count":
		return args.Return(L, lua.LNumber(c.inUse(L))/1024)
	case "stop", "restart":
		c.stopped = option == "stop"
	case "isrunning":
		return args.Return(L, lua.LBool(!c.stopped))
	default:
		previous := c.settings[option]
		c.settings[option] = args.OptInt(L, 2, 0)
		return args.Return(L, lua.LNumber(previous))
	}
	return args.Return(L, lua.LNumber(0))
}

func baseGcinfo(L *lua.LState) int { return args.Return(L, lua.LNumber(collectorOf(L).inUse(L)/1024)) }

// request collects now if a script could tell, or if the last time was long enough ago.
func (c *collector) request(L *lua.LState) {
	if c.owed = len(c.watched) == 0 && len(c.live) == 0 && time.Now().Before(c.notBefore); !c.owed {
		c.collect(L)
	}
}

func (c *collector) inUse(L *lua.LState) int64 {
	if c.owed {
		c.collect(L)
	}
	return memory.InUse()
}

func (c *collector) collect(L *lua.LState) {
	start := time.Now()
	restore := c.loosen()
	runtime.GC()
	restore()
	c.owed, c.notBefore = false, time.Now().Add(patience*time.Since(start))
	c.finalize(L, false)
}
