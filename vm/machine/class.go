package machine

// maxAncestors bounds a walk along metatables, which a script can tie in a loop.
const maxAncestors = 100

// The methods by which a Torch class takes part in indexing its instances.
var (
	indexHookKey    = NewKey("__index__")
	newIndexHookKey = NewKey("__newindex__")
)

// MakeClass marks a table as one of Torch7's classes, whose metatable is its
// parent. It is protected too.
func (r *Runtime) MakeClass(t *Table) {
	r.Protect(t)
	t.isClass = true
	t.hooked = t.Field(indexHookKey).u != tagNil || t.Field(newIndexHookKey).u != tagNil
}

// noteHook follows each new key of a class. A hash that only collides costs speed, and nothing else.
func (t *Table) noteHook(hash uint32) {
	t.hooked = t.hooked || hash == indexHookKey.hash || hash == newIndexHookKey.hash
}

// IsPlainClass reports whether t and all its ancestors are classes, of which none
// has an __index__ or a __newindex__. Indexing an instance then runs no Lua code.
func (t *Table) IsPlainClass() bool {
	for depth := 0; t != nil; t, depth = t.meta, depth+1 {
		if !t.isClass || t.hooked || t.diverted || depth == maxAncestors {
			return false
		}
	}
	return true
}

// Inherited returns a field of a class or of its nearest ancestor that has it. If the
// search ends at a class whose metatable is not a class, it returns that class too.
func (t *Table) Inherited(key Key) (value Value, last *Table) {
	for depth := 0; t != nil && depth < maxAncestors; depth++ {
		if value = t.Field(key); value.u != tagNil {
			return value, nil
		}
		parent := t.Metatable()
		if parent != nil && !parent.isClass {
			return Nil, t
		}
		t = parent
	}
	return Nil, nil
}
