// Package array reads and clears the integer keys of a table as LuaJIT would.
// gopher-lua keeps every positive one in a single slice, however far apart they
// are, and never shortens it.
package array

import (
	"reflect"

	lua "github.com/yuin/gopher-lua"
)

// Get is rawget. RawGetInt alone misses the keys that the slice cannot hold.
func Get(t *lua.LTable, i int) lua.LValue {
	if i < 1 || i >= lua.MaxArrayIndex {
		return t.RawGetH(lua.LNumber(i))
	}
	return t.RawGetInt(i)
}

func has(t *lua.LTable, i int) bool {
	_, absent := t.RawGetInt(i).(*lua.LNilType)
	return !absent
}

// short is the length up to which a table is a list, whatever its gaps. Scripts
// count on that for unpack{...} with nils among the arguments.
const short = 8

// Length is the # of a table. LTable.Len gives the largest key, so a map from
// ids to things looks like a huge list. That is within Lua's rules, but scripts
// tell maps from lists by LuaJIT's, which ignores keys past a half-empty range.
// Here, three samples decide whether the table is that empty.
func Length(t *lua.LTable) int {
	n := t.Len()
	if n <= short {
		return n
	}
	if a, b := has(t, n/2), has(t, n-1); a && b || (a || b) && has(t, n-n/4) {
		return n
	}
	present, absent := 0, 1
	for has(t, absent) {
		present, absent = absent, 2*absent
	}
	for absent-present > 1 {
		if middle := (present + absent) / 2; has(t, middle) {
			present = middle
		} else {
			absent = middle
		}
	}
	return present
}

// slice is the field that holds a table's slice, whose length is not exported.
var slice, _ = reflect.TypeFor[lua.LTable]().FieldByName("array")

// Clear removes an entry that is there. It shortens the slice of a table that is
// used as a stack, or else LTable.Len would count back over all the nils. After
// a gap the slice stays: a queue would fill it with nils again at each push.
func Clear(t *lua.LTable, i int) {
	t.RawSetInt(i, lua.LNil) // Remove alone would leave the value past the slice's end, alive
	if i > 0 && i == reflect.ValueOf(t).Elem().Field(slice.Index[0]).Len() && (i == 1 || has(t, i-1)) {
		t.Remove(i)
	}
}
