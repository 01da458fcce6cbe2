package baselib

import (
	"time"

	"github.com/wicklua/wick/vm/internal/memory"
	"github.com/wicklua/wick/vm/machine"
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

	proxies
}

func collectorOf(L *machine.Thread) *collector {
	return machine.Local(L.Runtime(), func() *collector {
		return &collector{settings: map[string]int{"setpause": 200, "setstepmul": 200}}
	})
}

func baseCollectgarbage(L *machine.Thread) int {
	c := collectorOf(L)
	switch option := L.CheckOption(1, "collect", "collect", "count", "step", "stop", "restart", "isrunning", "setpause", "setstepmul"); option {
	case "collect":
		c.request(L)
	case "step":
		c.request(L)
		return L.Return(machine.True)
	case "count":
		return L.Return(machine.Number(float64(c.inUse(L)) / 1024))
	case "stop", "restart":
		c.stopped = option == "stop"
	case "isrunning":
		return L.Return(machine.Bool(!c.stopped))
	default:
		previous := c.settings[option]
		c.settings[option] = L.OptInt(2, 0)
		return L.Return(machine.Int(previous))
	}
	return L.Return(machine.Int(0))
}

func baseGcinfo(L *machine.Thread) int {
	return L.Return(machine.Number(float64(collectorOf(L).inUse(L) / 1024)))
}

// request collects now if a script could tell, or if the last time was long enough ago.
func (c *collector) request(L *machine.Thread) {
	if c.owed = !L.Runtime().HasWeakTables() && len(c.live) == 0 && time.Now().Before(c.notBefore); !c.owed {
		c.collect(L)
	}
}

func (c *collector) inUse(L *machine.Thread) int64 {
	if c.owed {
		c.collect(L)
	}
	return memory.InUse()
}

func (c *collector) collect(L *machine.Thread) {
	start := time.Now()
	L.Collect()
	c.owed, c.notBefore = false, time.Now().Add(patience*time.Since(start))
	c.finalize(L, false)
}
