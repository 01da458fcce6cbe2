package tablib

import (
	"unsafe"

	"github.com/wicklua/wick/vm/machine"
)

// tableSort sorts a copy of the values and stores it back, so an error or a
// comparator that changes the table cannot leave values lost or doubled.
func tableSort(L *machine.Thread) int {
	t := L.CheckList(1)
	s := sorter{L: L}
	if !L.Get(2).IsNil() {
		s.comparator = L.CheckFunction(2)
	}
	n := t.Len()
	L.Check(L.Runtime().Reserve(int64(n) * int64(unsafe.Sizeof(machine.Nil))))
	values := make([]machine.Value, n)
	for i := range values {
		values[i] = t.GetInt(i + 1)
	}
	s.sort(values)
	for i, v := range values {
		t.SetInt(i+1, v)
	}
	return 0
}

// sorter is Sedgewick's quicksort with the median of three as its pivot. What
// scripts write depends on where equal values end up, so the comparisons and
// exchanges are those that LuaJIT makes, in the same order.
type sorter struct {
	L           *machine.Thread
	comparator  *machine.Function
	comparisons int
}

func (s *sorter) less(a, b machine.Value) bool {
	if s.comparator != nil {
		return s.L.CallFirst(s.comparator.Value(), a, b).Truth()
	}
	s.comparisons++
	poll(s.L, s.comparisons)
	return s.L.Less(a, b)
}

// sort recurses into the shorter side only, which bounds its depth.
func (s *sorter) sort(v []machine.Value) {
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
func (s *sorter) orderThree(v []machine.Value) int {
	middle, last := (len(v)-1)/2, len(v)-1
	s.orderTwo(v, 0, last)
	if middle > 0 && !s.orderTwo(v, 0, middle) {
		s.orderTwo(v, middle, last)
	}
	return middle
}

// orderTwo reports whether it had to exchange v[i] and v[j].
func (s *sorter) orderTwo(v []machine.Value, i, j int) bool {
	if !s.less(v[j], v[i]) {
		return false
	}
	v[i], v[j] = v[j], v[i]
	return true
}

// partition divides v around v[middle], and returns where that value ends up.
// The first and last values stop the scans, unless the order is inconsistent.
func (s *sorter) partition(v []machine.Value, middle int) int {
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

func (s *sorter) within(v []machine.Value, i int) int {
	if i < 0 || i >= len(v) {
		s.L.Errorf("invalid order function for sorting")
	}
	return i
}
