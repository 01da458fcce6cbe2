package machine

// walk calls visit once for each table, function, userdata, coroutine and cell
// that a script could reach, before it looks inside.
func (r *Runtime) walk(visit func(Value)) {
	var pending []Value
	seen := map[uintptr]bool{}
	reach := func(values ...Value) {
		for _, v := range values {
			if address := uintptr(v.p); (v.isObject() || v.u == tagCell) && !seen[address] {
				seen[address], pending = true, append(pending, v)
			}
		}
	}
	reach(r.globals.Value(), r.registry.Value(), r.running.Value())
	for _, meta := range r.metatables {
		reach(meta.Value())
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		visit(v)
		switch v.u {
		case tagTable:
			reach(v.table().Metatable().Value())
			for key, value := range v.table().All() {
				reach(key, value)
			}
		case tagClosure, tagNative:
			reach(v.function().env.Value())
			for _, cell := range v.function().cells {
				reach(object(tagCell, cell))
			}
		case tagCell:
			reach(v.cell().value)
		case tagUserdata:
			reach(v.userdata().meta.Value(), v.userdata().env().Value())
		case tagThread:
			t := v.Thread()
			reach(t.env.Value(), t.parent.Value())
			reach(t.stack[:t.extent()]...)
		}
	}
}
