package machine

import (
	"slices"

	"github.com/wicklua/wick/vm/internal/compile"
)

// MaxLanes is how many calls [Lanes.Run] makes at once.
const MaxLanes = 256

// Lanes calls a Lua function on many numbers at once, as a tensor's apply wants to.
// Each instruction is done for all the calls that reach it, so its dispatch is paid
// once, and a comparison sorts the calls into two groups with no branch to mispredict.
// That is several times as fast as the loop.
//
// It serves a function that only reads variables, computes, compares and calls the
// likes of math.exp, and perhaps keeps a count or a sum. Nothing changes until Run ends,
// so on meeting anything else it can simply give up, and leave the same calls to the loop.
type Lanes struct {
	// Results has what each call returned. Returned says which of them returned a number, and not nil or false.
	Results  [MaxLanes]float64
	Returned [MaxLanes]bool

	function *Function
	columns  []column // for each register, and then two for constants
	tallies  []tally
	count    int // of the calls that are being made
}

type column = [MaxLanes]float64

// varying stands in a register that holds a different number in each call. Any
// other value is the same in all the calls of a group.
var varying = Value{u: tagSpent}

// maxLaneRegisters bounds what a group of calls copies when it splits.
const maxLaneRegisters = 24

// laneRegisters ends with what each tally is to a group of calls.
type laneRegisters = [maxLaneRegisters + maxTallies]Value

// NewLanes returns nil if f is plainly not a function that Lanes serves.
func (t *Thread) NewLanes(f *Function) *Lanes {
	if f == nil || f.IsNative() || f.routine.sealed || f.Proto().IsVararg || f.Proto().Registers > maxLaneRegisters {
		return nil
	}
	if f.routine.entry == nil {
		t.rt.link(f.routine)
	}
	l := &Lanes{function: f, columns: make([]column, max(f.Proto().Registers, 3)+2)}
	if !l.findTallies() {
		return nil
	}
	return l
}

// Argument returns where the caller puts one of the first three arguments of each call.
func (l *Lanes) Argument(n int) *[MaxLanes]float64 { return &l.columns[n] }

// Run makes count calls, each with so many arguments, and reports whether it could.
func (l *Lanes) Run(t *Thread, count, arguments int) bool {
	if t.budget < 0 {
		t.poll() // This may raise, so it does not come between the tallies and the results.
	}
	var registers laneRegisters
	for n := range l.function.routine.params {
		if registers[n] = Nil; n < arguments {
			registers[n] = varying
		}
	}
	var calls [MaxLanes]uint8
	for n := range calls {
		calls[n] = uint8(n)
	}
	l.count = count
	if t.rt.hook != nil || !l.openTallies(&registers) || !l.run(l.function.routine.entry, registers, calls[:count]) {
		return false
	}
	l.closeTallies()
	t.budget -= count
	return true
}

// run takes a group of calls from an instruction to their return.
func (l *Lanes) run(i *instruction, registers laneRegisters, calls []uint8) bool {
	for ; len(calls) > 0; i = i.next() {
		a, b := i.a/valueBytes, i.b/valueBytes
		switch i.plain {
		case compile.Move:
			if registers[a] = registers[b]; registers[b].u == tagSpent || registers[b].u-tagStepped < maxTallies {
				move(calls, &l.columns[a], &l.columns[b])
			}
		case compile.Const:
			registers[a] = i.k
		case compile.GetUpvalue:
			l.getUpvalue(i, &registers, calls)
		case compile.SetUpvalue:
			if !l.setUpvalue(i, &registers, calls) {
				return false
			}
		case compile.GetGlobal, compile.GetField, compile.GetItem:
			table := l.function.env
			if i.plain != compile.GetGlobal {
				table = registers[b].Table()
			}
			if table == nil || table.Get(i.k).IsNil() {
				return false
			}
			registers[a] = table.Get(i.k)
		case compile.Not:
			registers[a] = Bool(!registers[b].Truth())
		case compile.Jump:
			i = i.jump().by(-instructionBytes)
		case compile.Test:
			if registers[a].Truth() == (i.c != 0) {
				i = i.jump().by(-instructionBytes)
			}
		case compile.Call, compile.TailCall:
			if !l.call(i, &registers, calls) {
				return false
			} else if i.plain == compile.TailCall {
				return l.finish(&registers, a, calls)
			}
		case compile.Return0:
			registers[0] = Nil
			return l.finish(&registers, 0, calls)
		case compile.Return1:
			return l.finish(&registers, a, calls)
		default:
			if operators[i.plain] != nil {
				if !l.arithmetic(i, &registers, calls) && !l.step(i, &registers, calls) {
					return false
				}
				continue
			}
			jumping, ok := l.compare(i, &registers, calls)
			if !ok || !l.run(i.jump(), registers, calls[:jumping]) {
				return false
			}
			calls = calls[jumping:]
		}
	}
	return true
}

// operand returns the numbers in a register, or a constant in one of the spare columns. It returns nil for any other value.
func (l *Lanes) operand(v Value, register uint16, spare int, calls []uint8) *column {
	if v.u == tagSpent {
		return &l.columns[register]
	} else if !v.IsNumber() {
		return nil
	}
	c := &l.columns[len(l.columns)-1-spare]
	for _, n := range calls {
		c[n] = v.float()
	}
	return c
}

func each(calls []uint8, to, x, y *column, f func(x, y float64) float64) {
	for _, n := range calls {
		to[n] = f(x[n], y[n])
	}
}

func move(calls []uint8, to, from *column) {
	for _, n := range calls {
		to[n] = from[n]
	}
}

func (l *Lanes) arithmetic(i *instruction, registers *laneRegisters, calls []uint8) bool {
	a, b, c := i.a/valueBytes, i.b/valueBytes, i.c/valueBytes
	x := l.operand(registers[b], b, 0, calls)
	y := x
	if _, hasC, hasK, _ := i.plain.Operands(); hasC {
		y = l.operand(registers[c], c, 1, calls)
	} else if hasK {
		if y = l.operand(i.k, 0, 1, calls); i.c != 0 {
			x, y = y, x
		}
	}
	if x == nil || y == nil {
		return false
	}
	// The commonest are spelt out, so that they are inlined.
	switch op, to := operators[i.plain], &l.columns[a]; op {
	case add:
		each(calls, to, x, y, func(x, y float64) float64 { return x + y })
	case subtract:
		each(calls, to, x, y, func(x, y float64) float64 { return x - y })
	case multiply:
		each(calls, to, x, y, func(x, y float64) float64 { return x * y })
	case divide:
		each(calls, to, x, y, func(x, y float64) float64 { return x / y })
	default:
		each(calls, to, x, y, op.apply)
	}
	registers[a] = varying
	return true
}

// compare moves the calls that jump to the front, and counts them.
func (l *Lanes) compare(i *instruction, registers *laneRegisters, calls []uint8) (jumping int, ok bool) {
	a, b, second := i.a/valueBytes, i.b/valueBytes, i.k
	switch i.plain {
	case compile.Equal, compile.Less, compile.LessEqual:
		second = registers[b]
	case compile.EqualNumber, compile.LessK, compile.LessEqualK, compile.GreaterK, compile.GreaterEqualK:
	default:
		return 0, false
	}
	x, y := l.operand(registers[a], a, 0, calls), l.operand(second, b, 1, calls)
	if x == nil || y == nil {
		return 0, false
	}
	if i.plain == compile.GreaterK || i.plain == compile.GreaterEqualK {
		x, y = y, x
	}
	switch i.plain {
	case compile.Equal, compile.EqualNumber:
		jumping = partition(calls, x, y, func(x, y float64) bool { return x == y })
	case compile.Less, compile.LessK, compile.GreaterK:
		jumping = partition(calls, x, y, func(x, y float64) bool { return x < y })
	default:
		jumping = partition(calls, x, y, func(x, y float64) bool { return x <= y })
	}
	if i.c == 0 {
		slices.Reverse(calls)
		jumping = len(calls) - jumping
	}
	return jumping, true
}

// partition moves the calls for which a comparison holds to the front, and counts them.
func partition(calls []uint8, x, y *column, holds func(x, y float64) bool) (count int) {
	for at, n := range calls {
		var step int
		if holds(x[n], y[n]) {
			step = 1
		}
		calls[at], calls[count] = calls[count], n
		count += step
	}
	return count
}

func (l *Lanes) call(i *instruction, registers *laneRegisters, calls []uint8) bool {
	a, count := i.a/valueBytes, i.b
	if count == compile.Many { // The last argument is the one result of the call just before.
		count = i.by(-instructionBytes).a/valueBytes - a
	}
	if registers[a].u != tagNative || i.c > 1 && i.c != compile.Many {
		return false
	}
	builtin := registers[a].function().builtin
	if builtin.Pure == nil || int(count) != builtin.Arity {
		return false
	}
	x, y := l.operand(registers[a+1], a+1, 0, calls), l.operand(registers[a+count], a+count, 1, calls)
	if x == nil || y == nil {
		return false
	}
	each(calls, &l.columns[a], x, y, builtin.Pure)
	registers[a] = varying
	return true
}

func (l *Lanes) finish(registers *laneRegisters, register uint16, calls []uint8) bool {
	x := l.operand(registers[register], register, 0, calls)
	for _, n := range calls {
		if l.Returned[n] = x != nil; x != nil {
			l.Results[n] = x[n]
		}
	}
	return x != nil || !registers[register].Truth()
}
