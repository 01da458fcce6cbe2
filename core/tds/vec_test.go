package tds

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wicklua/wick/core/elem"
	. "github.com/wicklua/wick/core/internal/testkit"
)

func contents(v *Vec) []elem.Value {
	var values []elem.Value
	for _, value := range v.All() {
		values = append(values, value)
	}
	return values
}

func TestVecAgainstSlice(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	values := append(palette(30), elem.Value{})
	var v Vec
	var model []elem.Value
	pad := func(n int) { model = append(model, make([]elem.Value, max(0, n-len(model)))...) }

	for step := range 10000 {
		i, value := random.IntN(len(model)+3), pick(random, values)
		switch op := random.IntN(40); {
		case op < 10:
			Succeed(t, v.Set(nil, i, value))
			pad(i + 1)
			model[i] = value
		case op < 20:
			Succeed(t, v.Insert(nil, i, value))
			pad(i)
			model = slices.Insert(model, i, value)
		case op < 27:
			Succeed(t, v.Append(nil, value))
			model = append(model, value)
		case op < 35:
			v.Remove(i)
			if i < len(model) {
				model = slices.Delete(model, i, i+1)
			}
		case op < 39:
			last, ok := v.Pop()
			if ok != (len(model) > 0) || ok && last != model[len(model)-1] {
				t.Fatalf("step %d: Pop gave %v, %v", step, last, ok)
			}
			model = model[:max(0, len(model)-1)]
		default:
			Succeed(t, v.Resize(nil, i))
			pad(i)
			model = model[:i]
		}
		if !slices.Equal(contents(&v), model) {
			t.Fatalf("step %d: the Vec differs from the slice", step)
		}
		v.store.check(v.eachCell)
	}
}

func TestVecRefusesImpossibleSizes(t *testing.T) {
	var v Vec
	for _, n := range []int{-1, MaxVecLen + 1, math.MaxInt} {
		if v.Set(nil, n, elem.Number(1)) == nil || v.Insert(nil, n, elem.Number(1)) == nil || v.Resize(nil, n) == nil {
			t.Errorf("%d was accepted", n)
		}
		if _, ok := v.Get(n); ok || v.Len() != 0 {
			t.Errorf("%d changed the Vec", n)
		}
	}
}
