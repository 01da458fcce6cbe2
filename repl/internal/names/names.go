// Package names finds the fields and methods of a Lua value without running
// any of the script's code.
package names

import (
	"iter"
	"maps"
	"regexp"

	"github.com/wicklua/wick/vm/machine"
)

// deepest bounds a walk up metatables, which a script can tie in a loop.
const deepest = 100

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Field returns v[name], or nil where only a metamethod could tell.
func Field(v machine.Value, name string) machine.Value {
	for table := range sources(v) {
		if field := table.GetString(name); !field.IsNil() {
			return field
		}
	}
	return machine.Nil
}

// Members returns every field of v that can follow a dot.
func Members(L *machine.Thread, v machine.Value) Values {
	if v.IsString() {
		v = L.Metafield(v, "__index")
	}
	members := Values{}
	for table := range sources(v) {
		wake(L, table)
		own := Values{}
		for key, value := range table.All() {
			if name, ok := key.AsString(); ok && identifier.MatchString(name) {
				own[name] = value
			}
		}
		maps.Copy(own, members) // the nearer definition wins
		members = own
	}
	return members
}

// sources yields the tables that indexing v consults, nearest first.
func sources(v machine.Value) iter.Seq[*machine.Table] {
	return func(yield func(*machine.Table) bool) {
		v := v
		for range deepest {
			if table, ok := v.AsTable(); ok && !yield(table) {
				return
			}
			behaviour := metatable(v)
			switch {
			case behaviour == nil:
				return
			case !behaviour.GetString("__typename").IsNil():
				// A Torch7 class holds its own methods, and its metatable is its parent.
				v = behaviour.Value()
			default:
				v = behaviour.GetString("__index")
			}
		}
	}
}

func metatable(v machine.Value) *machine.Table {
	var behaviour *machine.Table
	switch v.Kind() {
	case machine.TableKind:
		behaviour = v.Table().Metatable()
	case machine.UserdataKind:
		behaviour = v.Userdata().Metatable()
	}
	return behaviour
}

// wake has a built-in module load the parts that it would load on first use,
// which its __pairs does.
func wake(L *machine.Thread, table *machine.Table) {
	behaviour := metatable(table.Value())
	if behaviour == nil || !builtIn(behaviour.GetString("__index")) || !builtIn(behaviour.GetString("__pairs")) {
		return
	}
	L.Push(behaviour.GetString("__pairs"))
	L.Push(table.Value())
	_ = L.Try(1, 0) // what fails to load is simply not offered
}

func builtIn(v machine.Value) bool {
	fn, ok := v.AsFunction()
	return ok && fn.IsNative()
}

// Values are values by name.
type Values map[string]machine.Value

// Get returns the value of a name, or Nil. A map's own answer for a missing one would be the number 0.
func (values Values) Get(name string) machine.Value {
	if v, ok := values[name]; ok {
		return v
	}
	return machine.Nil
}
