package machine

import (
	"unsafe"

	"github.com/wicklua/wick/vm/internal/compile"
)

// run executes instructions until a frame returns to Go.
//
// It has the common case of each instruction, and makes no call on the way. Anything
// else goes to a label below, which saves the program counter, calls, and reloads.
// Nothing is live across a call, so Go keeps t, i and r in registers.
//
// Tags are NaNs. So arithmetic computes first: a result that is not a NaN proves
// that both operands were numbers, and so does a comparison that holds.
func run(t *Thread) {
	var (
		i     *instruction
		r     window
		x     float64
		table *Table
	)
reload:
	if t == nil {
		return
	}
	i, r = t.pc, t.window(t.base)
fetch:
	switch i.op {
	case compile.Move:
		*r.at(i.a) = *r.at(i.b)
	case compile.Const:
		*r.at(i.a) = i.k
	case compile.GetCell:
		*r.at(i.a) = r.at(i.b).cell().value
	case compile.SetCell:
		store(&r.at(i.b).cell().value, *r.at(i.a))
	case compile.GetUpvalue:
		*r.at(i.a) = r.function().cells[i.j].value
	case compile.SetUpvalue:
		store(&r.function().cells[i.j].value, *r.at(i.a))

	case compile.GetGlobal:
		table = r.function().env
		if uint(i.j) >= uint(len(table.entries)) {
			goto getField
		}
		e := &table.entries[i.j]
		if !e.key.identical(i.k) || e.value.u == tagNil {
			goto getField
		}
		*r.at(i.a) = e.value
	case compile.Method:
		*r.at(i.a + one) = *r.at(i.b)
		fallthrough
	case compile.GetField:
		o := r.at(i.b)
		for depth := 0; ; depth++ {
			if o.u == tagTable && depth < 8 {
				if table = o.table(); uint(i.j) < uint(len(table.entries)) {
					if e := &table.entries[i.j]; e.key.identical(i.k) && e.value.u != tagNil {
						if e.value.IsNumber() {
							r.at(i.a).u = e.value.u
						} else {
							*r.at(i.a) = e.value
						}
						break
					}
				}
				if table.mayHold(i.hash) {
					goto getField
				}
				if table = table.meta; table == nil {
					if r.at(i.b).u != tagTable { // a string, which may have a Named type
						goto getField
					}
					*r.at(i.a) = Value{u: tagNil}
					break
				}
			} else if table = t.rt.metatables[StringKind]; !o.IsString() || table == nil || depth > 0 {
				goto getField
			}
			if int(table.indexSlot) >= len(table.entries) || !table.entries[table.indexSlot].key.identical(indexKey.value) {
				goto getField
			}
			o = &table.entries[table.indexSlot].value
		}
	case compile.SetGlobal:
		table = r.function().env
		goto setField
	case compile.SetField:
		if r.at(i.b).u != tagTable {
			goto set
		}
		table = r.at(i.b).table()
		goto setField
	case compile.InitField:
		table = r.at(i.b).table()
		n := len(table.entries)
		if n >= cap(table.entries) || table.more != nil || r.at(i.a).u == tagNil {
			goto set
		}
		table.entries = table.entries[:n+1]
		e := &table.entries[n]
		e.key, e.hash = i.k, i.hash
		store(&e.value, *r.at(i.a))
		table.filter |= filterBit(i.hash)

	case compile.GetItem:
		o := r.at(i.b)
		if o.u != tagTable {
			goto get
		}
		items := o.table().items
		if uint(i.j-1) >= uint(len(items)) || items[uint(i.j-1)].u == tagNil {
			goto get
		}
		*r.at(i.a) = items[uint(i.j-1)]
	case compile.Get:
		o := r.at(i.b)
		x = *r.float(i.c)
		n := int(x)
		if float64(n) != x {
			goto get
		}
		if o.u == tagTable {
			items := o.table().items
			if uint(n-1) >= uint(len(items)) || items[n-1].u == tagNil {
				goto get
			}
			*r.at(i.a) = items[n-1]
			break
		}
		if o.u != tagUserdata {
			goto get
		}
		switch p, bits := o.userdata().element(n); bits {
		case 64:
			x = *(*float64)(p)
		case 32:
			x = float64(*(*float32)(p))
		default:
			goto get
		}
		if x != x {
			goto get // Its bits could pass for a tag.
		}
		*r.float(i.a) = x
	case compile.Set:
		o, v := r.at(i.b), r.at(i.a)
		x = *r.float(i.c)
		n := int(x)
		if float64(n) != x || v.u == tagNil {
			goto set
		}
		if o.u == tagTable {
			if table = o.table(); table.protected {
				goto set
			}
			if uint(n-1) < uint(len(table.items)) {
				if table.items[n-1].u == tagNil && (table.meta != nil || table.more != nil) {
					goto set
				}
			} else if n-1 == len(table.items) && n <= cap(table.items) && !table.sparse && table.meta == nil {
				table.items = table.items[:n]
			} else {
				goto set
			}
			store(&table.items[n-1], *v)
			break
		}
		if o.u != tagUserdata || !v.IsNumber() {
			goto set
		}
		switch p, bits := o.userdata().element(n); bits {
		case 64:
			*(*uint64)(p) = v.u
		case 32:
			*(*float32)(p) = float32(v.float())
		default:
			goto set
		}

	case compile.Add:
		if x = *r.float(i.b) + *r.float(i.c); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.Sub:
		if x = *r.float(i.b) - *r.float(i.c); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.Mul:
		if x = *r.float(i.b) * *r.float(i.c); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.Div:
		if x = *r.float(i.b) / *r.float(i.c); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.AddK:
		if x = *r.float(i.b) + i.float(); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.SubK:
		if x = *r.float(i.b) - i.float(); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.MulK:
		if x = *r.float(i.b) * i.float(); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.DivK:
		if x = *r.float(i.b) / i.float(); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.KSub:
		if x = i.float() - *r.float(i.b); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.KDiv:
		if x = i.float() / *r.float(i.b); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.Square:
		if x = *r.float(i.b) * *r.float(i.b); x != x {
			goto slow
		}
		*r.float(i.a) = x
	case compile.Mod, compile.ModK:
		divisor := i.float()
		if i.op == compile.Mod {
			divisor = *r.float(i.c)
		}
		// Truncating is math.Floor for these, and that may be a call. The conversion forbids a fused multiply-add.
		if x = *r.float(i.b) / divisor; !(x > 0 && x < 1<<52 && divisor < 1e300 && divisor > 0) {
			goto slow
		}
		*r.float(i.a) = *r.float(i.b) - float64(float64(int64(x))*divisor)
	case compile.Negate:
		if x = *r.float(i.b); x != x {
			goto slow
		}
		*r.float(i.a) = -x
	case compile.Not:
		*r.at(i.a) = Bool(!r.at(i.b).Truth())
	case compile.Length:
		if o := r.at(i.b); o.u == tagTable && o.table().meta == nil && !o.table().diverted {
			*r.float(i.a) = float64(len(o.table().items))
		} else if o.IsString() {
			*r.float(i.a) = float64(int64(o.u & payload))
		} else {
			goto slow
		}

	case compile.Jump:
		i = i.jump()
		goto fetch
	case compile.Loop:
		goto repeat
	case compile.Test:
		if r.at(i.a).Truth() {
			goto holds
		}
		goto fails
	case compile.Is:
		if r.at(i.a).u == i.k.u {
			goto holds
		}
		goto fails
	case compile.EqualNumber:
		if *r.float(i.a) == i.float() {
			goto holds
		} else if r.at(i.a).u == tagWide {
			goto slow
		}
		goto fails
	case compile.EqualString:
		if a := r.at(i.a); a.u != i.k.u {
			goto fails
		} else if a.p == i.k.p || a.u == tagString {
			goto holds
		} else if *(*byte)(a.p) != *(*byte)(i.k.p) {
			goto fails
		} else if a.u == tagString|1 {
			goto holds
		}
		goto slow
	case compile.Equal:
		a, b := r.at(i.a), r.at(i.b)
		if a.IsNumber() && b.IsNumber() {
			if *r.float(i.a) == *r.float(i.b) {
				goto holds
			}
			goto fails
		} else if a.identical(*b) {
			goto holds
		} else if a.u != b.u && a.u != tagWide && b.u != tagWide || a.u == tagTable && b.u == tagTable && a.table().meta == nil && !a.table().diverted {
			goto fails
		}
		goto slow
	case compile.Less:
		if a, b := *r.float(i.a), *r.float(i.b); a < b {
			goto holds
		} else if a >= b {
			goto fails
		}
		goto slow
	case compile.LessEqual:
		if a, b := *r.float(i.a), *r.float(i.b); a <= b {
			goto holds
		} else if a > b {
			goto fails
		}
		goto slow
	case compile.LessK:
		if x = *r.float(i.a); x < i.float() {
			goto holds
		} else if x >= i.float() {
			goto fails
		}
		goto slow
	case compile.LessEqualK:
		if x = *r.float(i.a); x <= i.float() {
			goto holds
		} else if x > i.float() {
			goto fails
		}
		goto slow
	case compile.GreaterK:
		if x = *r.float(i.a); x > i.float() {
			goto holds
		} else if x <= i.float() {
			goto fails
		}
		goto slow
	case compile.GreaterEqualK:
		if x = *r.float(i.a); x >= i.float() {
			goto holds
		} else if x < i.float() {
			goto fails
		}
		goto slow

	case compile.ForPrepare:
		loop := r.from(i.a)
		start, limit := *loop.float(0), *loop.float(one)
		if !(*loop.float(two) > 0 && start <= limit) {
			goto slow
		}
		*loop.float(three) = start
	case compile.ForLoop:
		if loop := r.from(i.a); *loop.float(two) < 0 {
			if x = *loop.float(0) + *loop.float(two); x >= *loop.float(one) {
				*loop.float(0), *loop.float(three) = x, x
				goto repeat
			}
			break
		}
		fallthrough
	case compile.ForLoopUp:
		loop := r.from(i.a)
		if x = *loop.float(0) + *loop.float(two); x <= *loop.float(one) {
			*loop.float(0), *loop.float(three) = x, x
			goto repeat
		}
	case compile.Iterate:
		// The registers are the iterator, the table, the key, the guess of [Table.step], and the variables.
		loop := r.from(i.a)
		if loop.at(one).u != tagTable {
			goto slow
		}
		table = loop.at(one).table()
		slot := uint(loop.at(three).u)
		if slot-1 < uint(len(table.entries)) { // Only next leaves a guess.
			if !table.entries[slot-1].key.identical(*loop.at(two)) {
				goto slow
			}
		} else if loop.at(0).u != tagNative || i.b > 2 {
			goto slow
		} else if role := loop.at(0).function().builtin.role; role != nextRole || slot != 0 || loop.at(two).u != tagNil || !table.startsWithEntries() {
			x = *loop.float(two)
			if n := int(x); role != 0 && float64(n) == x && uint(n) < uint(len(table.items)) && table.items[n].u != tagNil && (n > 0 || role == ipairsRole) {
				*loop.float(two), *loop.float(four), *loop.at(four + one) = x+1, x+1, table.items[n]
				goto repeat
			}
			goto slow
		}
		if slot >= uint(len(table.entries)) {
			i = i.by(3 * instructionBytes) // past the Call and the IterateCheck
			goto fetch
		} else if e := &table.entries[slot]; e.value.u != tagNil && e.key.u != 0 { // The key 0 has come first.
			*loop.at(two), *loop.at(four), *loop.at(four + one) = e.key, e.key, e.value
			loop.at(three).u++
			goto repeat
		}
		goto slow
	case compile.IterateCheck:
		if loop := r.from(i.a); loop.at(four).u != tagNil {
			*loop.at(two) = *loop.at(four)
			goto repeat
		}

	case compile.Call:
		callee, count := r.at(i.a), int(i.b)
		if callee.u != tagClosure {
			goto callOther
		}
		code, n := callee.function().routine, len(t.frames)
		base := t.base + int(i.a/valueBytes) + 1
		if count == compile.Many {
			count = t.top - base
		}
		if t.budget--; t.budget < 0 || n >= cap(t.frames) || base+code.room >= len(t.stack) {
			goto slow
		}
		t.frames = t.frames[:n+1]
		f := &t.frames[n]
		f.pc, f.base, f.result, f.want, f.then, f.tail = i.next(), int32(t.base), int32(base-1), i.c, toLua, false
		t.base, r, i = base, r.from(i.a+one), code.entry
		for ; count < code.params; count++ {
			*r.at(uint16(count) * one) = Value{u: tagNil}
		}
		goto fetch
	case compile.TailCall:
		callee := r.at(i.a)
		if callee.u != tagClosure {
			goto callOther
		}
		code := callee.function().routine
		if t.budget--; t.budget < 0 || int(i.b) != code.params || t.base+code.room >= len(t.stack) || r.function().routine.room == noRoom {
			goto slow
		}
		to := window{unsafe.Add(r.p, -valueBytes)}
		for offset := uint16(0); offset <= i.b*one; offset += one {
			*to.at(offset) = *r.from(i.a).at(offset)
		}
		t.frames[len(t.frames)-1].tail, i = true, code.entry
		goto fetch
	case compile.Return1:
		n := len(t.frames) - 1
		f := &t.frames[n]
		if f.then != toLua && (f.then != toGo || f.want == 0) || f.want > 1 && f.want != compile.Many {
			goto slow
		}
		*t.window(int(f.result)).at(0) = *r.at(i.a)
		if t.frames, t.base, t.top = t.frames[:n], int(f.base), int(f.result)+1; f.then == toGo {
			t.pc = f.pc
			return
		}
		i, r = f.pc, t.window(t.base)
		goto fetch
	case compile.Return0:
		n := len(t.frames) - 1
		f := &t.frames[n]
		if f.then == toGo && f.want == 1 {
			*t.window(int(f.result)).at(0) = Value{u: tagNil}
			t.frames, t.base, t.top, t.pc = t.frames[:n], int(f.base), int(f.result)+1, f.pc
			return
		} else if f.then != toLua || f.want != 0 {
			goto slow
		}
		t.frames, t.base = t.frames[:n], int(f.base)
		i, r = f.pc, t.window(t.base)
		goto fetch
	case compile.Return:
		n := len(t.frames) - 1
		f, count := &t.frames[n], int(i.b)
		if count == compile.Many {
			count = t.top - t.register(i.a)
		}
		if f.then != toLua || int(f.want) > count && f.want != compile.Many || count > 8 {
			goto slow
		}
		count = min(count, int(f.want))
		to := t.window(int(f.result))
		for offset := uint16(0); offset < uint16(count)*one; offset += one {
			*to.at(offset) = *r.from(i.a).at(offset)
		}
		t.frames, t.base, t.top = t.frames[:n], int(f.base), int(f.result)+count
		i, r = f.pc, t.window(t.base)
		goto fetch
	case compile.Vararg:
		count, to := int(t.frames[len(t.frames)-1].varargs), t.register(i.a)
		if i.b != compile.Many || count > 8 || to+count >= len(t.stack) {
			goto slow
		}
		from := t.window(t.base - 1 - count)
		for offset := uint16(0); offset < uint16(count)*one; offset += one {
			*r.from(i.a).at(offset) = *from.at(offset)
		}
		t.top = to + count
	default:
		goto slow
	}
	i = i.next()
	goto fetch

holds:
	if i.c != 0 {
		i = i.jump()
	} else {
		i = i.next()
	}
	goto fetch
fails:
	if i.c == 0 {
		i = i.jump()
	} else {
		i = i.next()
	}
	goto fetch
repeat:
	i = i.jump()
	if t.budget--; t.budget >= 0 {
		goto fetch
	}
	t.pc = i
	t = t.pollLoop()
	goto reload
setField:
	if uint(i.j) < uint(len(table.entries)) && (!table.protected || !t.rt.guard.confined.Load()) {
		if e, v := &table.entries[i.j], r.at(i.a); e.key.identical(i.k) && e.value.u != tagNil && v.u != tagNil {
			store(&e.value, *v)
			i = i.next()
			goto fetch
		}
	}
set:
	t.pc = i.next()
	t = t.set(i, r)
	goto reload
get:
	t.pc = i.next()
	t = t.get(i, r)
	goto reload
getField:
	t.pc = i.next()
	t = t.getField(i, r)
	goto reload
callOther:
	t.pc = i.next()
	t = t.callOther(i, r)
	goto reload
slow:
	t.pc = i.next()
	t = t.step(i, r)
	goto reload
}
