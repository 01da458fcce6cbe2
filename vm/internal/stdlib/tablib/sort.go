package tablib

import (
	"slices"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/array"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// tableSort sorts a copy of the values and stores it back, so an error or a
// comparator that changes the table cannot leave values lost or doubled.
func tableSort(L *lua.LState) int {
	t := args.Table(L, 1)
	s := sorter{L: L}
	if !args.Missing(L, 2) {
		s.comparator = args.Function(L, 2)
	}
	n := array.Length(t)
	args.Check(L, host.Of(L).Reserve(int64(n)*int64(unsafe.Sizeof(lua.LValue(nil)))))
	values := make([]lua.LValue, n)
	for i := range values {
		values[i] = array.Get(t, i+1)
	}
	if s.comparator != nil && n >= worthTranslating && !slices.ContainsFunc(values, isNotNumber) {
		s.ofNumbers = host.Of(L).Comparator(s.comparator)
	}
	s.sort(values)
	for i, v := range values {
		t.RawSetInt(i+1, v)
	}
	return 0
}

// worthTranslating is the fewest values that repay translating a comparator.
const worthTranslating = 16

func isNotNumber(v lua.LValue) bool { return v.Type() != lua.LTNumber }

// sorter is Sedgewick's quicksort with the median of three as its pivot. What
// scripts write depends on where equal values end up, so the comparisons and
// exchanges are those that LuaJIT makes, in the same order.
type sorter struct {
	L           *lua.LState
	comparator  *lua.LFunction
	ofNumbers   func(a, b float64) bool // the comparator outside the VM, if it and the values allow
	comparisons int
}

func (s *sorter) less(a, b lua.LValue) bool {
	s.comparisons++
	poll(s.L, s.comparisons)
	if s.ofNumbers != nil {
		return s.ofNumbers(float64(a.(lua.LNumber)), float64(b.(lua.LNumber)))
	}
	if s.comparator != nil {
		return lua.LVAsBool(call(s.L, s.comparator, a, b))
	}
	if x, ok := a.(lua.LString); ok {
		if y, ok := b.(lua.LString); ok {
			return x < y
		}
	}
	return s.L.LessThan(a, b)
}

// sort recurses into the shorter side only, which bounds its depth.
func (s *sorter) sort(v []lua.LValue) {
	for len(v) > 1 {
		middle := s.orderThree(v)
		if len(v) <= 3 {
			return
		}
		pivot := s.partition(v, middle)
		shorter, longer := v[pivot+1:], v[:pivot]
		if len(longer) < len(shorter) {
			shorter, longer = longer, shorter
		}
		s.sort(shorter)
		v = longer
	}
}

// orderThree puts the first, middle and last values in order, and returns the
// middle's index.
func (s *sorter) orderThree(v []lua.LValue) int {
	middle, last := (len(v)-1)/2, len(v)-1
	s.orderTwo(v, 0, last)
	if middle > 0 && !s.orderTwo(v, 0, middle) {
		s.orderTwo(v, middle, last)
	}
	return middle
}

// orderTwo reports whether it had to exchange v[i] and v[j].
func (s *sorter) orderTwo(v []lua.LValue, i, j int) bool {
	if !s.less(v[j], v[i]) {
		return false
	}
	v[i], v[j] = v[j], v[i]
	return true
}

// partition divides v around v[middle], and returns where that value ends up.
// The first and last values stop the scans, unless the order is inconsistent.
func (s *sorter) partition(v []lua.LValue, middle int) int {
	pivot, parked := v[middle], len(v)-2
	v[middle], v[parked] = v[parked], pivot
	up, down := 1, parked-1
	for ; ; up, down = up+1, down-1 {
		for s.less(v[up], pivot) {
			up = s.within(v, up+1)
		}
		for s.less(pivot, v[down]) {
			down = s.within(v, down-1)
		}
		if down < up {
			break
		}
		v[up], v[down] = v[down], v[up]
	}
	v[up], v[parked] = v[parked], v[up]
	return up
}

func (s *sorter) within(v []lua.LValue, i int) int {
	if i < 0 || i >= len(v) {
		args.Errorf(s.L, "invalid order function for sorting")
	}
	return i
}
