package machine

import (
	"math"

	"github.com/wicklua/wick/vm/internal/compile"
)

// tally is an upvalue that a call in [Lanes] may add to once, as in sum = sum + x.
// Each call only notes its term. The terms are then added in the order of the calls,
// which gives the loop's very bits, and the variable changes when the run has succeeded.
type tally struct {
	cell   *Cell
	terms  column // once summed, what the variable is after each call
	summed bool
}

// maxTallies is enough for a count, a sum and a sum of squares.
const maxTallies = 3

// These stand in registers, with a tally's index added. A call cannot know such a
// value, which depends on the calls before it, so no operation but adding takes one.
const (
	tagBefore  = tagRemoved     // the variable, as the call found it
	tagStepped = tagAddress     // that plus a term, which is in the register's column
	tagAfter   = tagAddress | 8 // the variable, after only some of the calls have set it
)

// findTallies takes each upvalue that the function assigns for a tally, and reports whether they are few enough.
func (l *Lanes) findTallies() bool {
	code := l.function.routine
	for _, i := range code.proto.Code {
		if i.Op == compile.SetUpvalue && l.tallyOf(i.J) < 0 {
			if len(l.tallies) == maxTallies || code.untrusted {
				return false
			}
			l.tallies = append(l.tallies, tally{cell: l.function.cells[i.J]})
		}
	}
	return true
}

// tallyOf returns the index of an upvalue's tally, or -1.
func (l *Lanes) tallyOf(upvalue int32) int {
	for n := range l.tallies {
		if l.tallies[n].cell == l.function.cells[upvalue] {
			return n
		}
	}
	return -1
}

// openTallies reports whether each variable holds a number.
func (l *Lanes) openTallies(registers *laneRegisters) bool {
	for n := range l.tallies {
		t := &l.tallies[n]
		if !t.cell.value.IsNumber() {
			return false
		}
		registers[maxLaneRegisters+n], t.summed = Value{u: tagBefore + uint64(n)}, false
		for call := range t.terms {
			t.terms[call] = math.Copysign(0, -1) // Adding this changes no number, not even itself.
		}
	}
	return true
}

func (l *Lanes) closeTallies() {
	for n := range l.tallies {
		t := &l.tallies[n]
		t.sum(l.count)
		store(&t.cell.value, Number(t.terms[l.count-1]))
	}
}

func (t *tally) sum(count int) {
	if t.summed {
		return
	}
	total := t.cell.value.float()
	for call, term := range t.terms[:count] {
		total += term
		t.terms[call] = total
	}
	t.summed = true
}

func (l *Lanes) getUpvalue(i *instruction, registers *laneRegisters, calls []uint8) {
	a, n := i.a/valueBytes, l.tallyOf(i.j)
	if n < 0 {
		registers[a] = l.function.cells[i.j].value
	} else if registers[a] = registers[maxLaneRegisters+n]; registers[a].u == tagSpent {
		move(calls, &l.columns[a], &l.tallies[n].terms)
	}
}

// step does an addition or a subtraction that starts from a tally, and reports whether i is one.
func (l *Lanes) step(i *instruction, registers *laneRegisters, calls []uint8) bool {
	a, c, op := i.a/valueBytes, i.c/valueBytes, operators[i.plain]
	from, term := registers[i.b/valueBytes], i.k
	if i.plain == compile.Add || i.plain == compile.Sub {
		term = registers[c]
	}
	if op != add && op != subtract || i.plain == compile.KSub || from.u-tagBefore >= maxTallies {
		return false
	}
	x := l.operand(term, c, 0, calls)
	if x == nil {
		return false
	}
	sign := 1.0
	if op == subtract {
		sign = -1
	}
	each(calls, &l.columns[a], x, x, func(x, _ float64) float64 { return sign * x })
	registers[a] = Value{u: from.u - tagBefore + tagStepped}
	return true
}

// setUpvalue notes the terms of a group. If that is all the calls, the variable is known to each from here on.
func (l *Lanes) setUpvalue(i *instruction, registers *laneRegisters, calls []uint8) bool {
	a, n := i.a/valueBytes, l.tallyOf(i.j)
	t, variable := &l.tallies[n], &registers[maxLaneRegisters+n]
	if registers[a].u != tagStepped+uint64(n) || variable.u != tagBefore+uint64(n) {
		return false
	}
	move(calls, &t.terms, &l.columns[a])
	if *variable = (Value{u: tagAfter}); len(calls) == l.count {
		t.sum(l.count)
		*variable = varying
	}
	return true
}
