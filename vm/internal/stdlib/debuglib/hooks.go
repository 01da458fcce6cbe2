package debuglib

import (
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// hookField is where the registry keeps the script's hook.
const hookField = "_HOOK"

// sethook ignores a coroutine, since one hook serves them all, as in LuaJIT.
func sethook(L *machine.Thread) int {
	r := L.Runtime()
	_, n := thread(L)
	if L.Get(n).IsNil() {
		r.Registry().SetString(hookField, machine.Nil)
		r.SetHook(nil)
		return 0
	}
	fn, mask := L.CheckFunction(n).Value(), L.CheckString(n+1)
	r.Registry().SetString(hookField, fn)
	r.SetHook(&machine.Hook{
		Calls: strings.Contains(mask, "c"), Returns: strings.Contains(mask, "r"), Lines: strings.Contains(mask, "l"), Count: L.OptInt(n+2, 0),
		Func: func(L *machine.Thread, event string, line int) {
			where := machine.Nil
			if line >= 0 {
				where = machine.Int(line)
			}
			L.CallFirst(fn, machine.String(event), where)
		},
	})
	return 0
}

func gethook(L *machine.Thread) int {
	hook, mask := L.Runtime().Hook(), ""
	if hook == nil || L.Runtime().Registry().GetString(hookField).IsNil() { // The profiler's is not the script's.
		hook = new(machine.Hook)
	}
	for i, set := range []bool{hook.Calls, hook.Returns, hook.Lines} {
		if set {
			mask += "crl"[i : i+1]
		}
	}
	return L.Return(L.Runtime().Registry().GetString(hookField), machine.String(mask), machine.Int(hook.Count))
}
