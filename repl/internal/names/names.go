// Package names finds the fields and methods of a Lua value without running
// any of the script's code.
package names

import (
	"iter"
	"maps"
	"regexp"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
)

// deepest bounds a walk up metatables, which a script can tie in a loop.
const deepest = 100

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Field returns v[name], or nil where only a metamethod could tell.
func Field(v lua.LValue, name string) lua.LValue {
	for table := range sources(v) {
		if field := table.RawGetString(name); field != lua.LNil {
			return field
		}
	}
	return lua.LNil
}

// Members returns every field of v that can follow a dot.
func Members(L *lua.LState, v lua.LValue) map[string]lua.LValue {
	if v.Type() == lua.LTString {
		v = L.GetMetaField(v, "__index")
	}
	members := map[string]lua.LValue{}
	for table := range sources(v) {
		wake(L, table)
		own := map[string]lua.LValue{}
		table.ForEach(func(key, value lua.LValue) {
			if name, ok := key.(lua.LString); ok && identifier.MatchString(string(name)) {
				own[string(name)] = value
			}
		})
		maps.Copy(own, members) // the nearer definition wins
		members = own
	}
	return members
}

// sources yields the tables that indexing v consults, nearest first.
func sources(v lua.LValue) iter.Seq[*lua.LTable] {
	return func(yield func(*lua.LTable) bool) {
		v := v
		for range deepest {
			if table, ok := v.(*lua.LTable); ok && !yield(table) {
				return
			}
			behaviour := metatable(v)
			switch {
			case behaviour == nil:
				return
			case behaviour.RawGetString("__typename") != lua.LNil:
				// A Torch7 class holds its own methods, and its metatable is its parent.
				v = behaviour
			default:
				v = behaviour.RawGetString("__index")
			}
		}
	}
}

func metatable(v lua.LValue) *lua.LTable {
	var behaviour *lua.LTable
	switch v := v.(type) {
	case *lua.LTable:
		behaviour, _ = v.Metatable.(*lua.LTable)
	case *lua.LUserData:
		behaviour, _ = v.Metatable.(*lua.LTable)
	}
	return behaviour
}

// wake has a built-in module load the parts that it would load on first use,
// which its __pairs does.
func wake(L *lua.LState, table *lua.LTable) {
	behaviour := metatable(table)
	if behaviour == nil || !builtIn(behaviour.RawGetString("__index")) || !builtIn(behaviour.RawGetString("__pairs")) {
		return
	}
	L.Push(behaviour.RawGetString("__pairs"))
	L.Push(table)
	_ = host.Try(L, 1, 0) // what fails to load is simply not offered
}

func builtIn(v lua.LValue) bool {
	fn, ok := v.(*lua.LFunction)
	return ok && fn.IsG
}
