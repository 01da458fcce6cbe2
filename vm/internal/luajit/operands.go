package luajit

// Each of these checks an operand, and returns the expression for it.

func (f *function) register(r int) string {
	switch {
	case r < 0 || r >= f.registers:
		f.fail("register %d of %d", r, f.registers)
		return ""
	case f.captured[r]:
		return f.name("r", r) + "[1]"
	}
	return f.name("r", r)
}

// run returns count registers, from first on.
func (f *function) run(first, count int) (registers []string) {
	if count < 0 {
		f.fail("a count of %d values", count)
	}
	for r := first; r < first+count && f.err == nil; r++ {
		registers = append(registers, f.register(r))
	}
	return registers
}

func (f *function) upvalue(i int) string { return pick(f, f.upvalues, i, "upvalue") }

func (f *function) primitive(i int) string { return pick(f, primitives[:], i, "primitive") }

func (f *function) number(i int) string { return numeral(pick(f, f.numbers, i, "number")) }

func (f *function) quoted(i int) string { return quote(f.object(i, stringObject).text) }

func (f *function) global(i int) string {
	name := f.object(i, stringObject).text
	if !isName(name) {
		f.fail("a global is called %.40q", name)
	}
	return name
}

func (f *function) object(i int, kind objectKind) object {
	o := pick(f, f.objects, i, "constant")
	if o.kind != kind {
		f.fail("constant %d is of the wrong kind", i)
	}
	return o
}

func pick[T any](f *function, items []T, i int, what string) (item T) {
	if i >= len(items) {
		f.fail("%s %d of %d", what, i, len(items))
		return item
	}
	return items[i]
}

// target returns where the jump at pc leads.
func (f *function) target(pc int) int { return pc + 1 + f.code[pc].d - 0x8000 }
