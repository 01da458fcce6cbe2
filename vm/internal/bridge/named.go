package bridge

import (
	"reflect"
	"time"

	"github.com/wicklua/wick/vm/machine"
)

// number returns a Go number of any type as a plain one.
func number(v reflect.Value) machine.Value {
	switch {
	case v.CanInt():
		return machine.Integer(v.Int())
	case v.CanUint():
		return machine.Unsigned(v.Uint())
	}
	return machine.Number(v.Float())
}

// named returns the description of a type of number or string that has methods.
func (b *bridge) named(t reflect.Type) *machine.Named {
	if b.types[t] == nil {
		b.types[t] = &machine.Named{
			Type: t,
			Method: func(name string) machine.Value {
				if i, ok := membersOf(t).methods[name]; ok {
					return b.method(methodKey{t, i}).Value()
				}
				return machine.Nil
			},
			Holds: func(v machine.Value) bool { return store(v, reflect.New(t).Elem()) },
		}
	}
	return b.types[t]
}

var timeType, durationType = reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration]()

func timeIn(v machine.Value) (t time.Time, ok bool) {
	if v := reflect.Indirect(held(v)); v.IsValid() && v.Type() == timeType {
		return v.Interface().(time.Time), true
	}
	return t, false
}

// compareTimes returns an __lt or an __le.
func compareTimes(most int) machine.Native {
	return func(L *machine.Thread) int {
		x, xIsTime := timeIn(L.Get(1))
		y, yIsTime := timeIn(L.Get(2))
		if !xIsTime || !yIsTime {
			L.Errorf("attempt to compare %s with %s", typeName(L.Get(1)), typeName(L.Get(2)))
		}
		return L.Return(machine.Bool(x.Compare(y) <= most))
	}
}

// shiftTime returns an __add, or with the sign -1 a __sub. A duration is any whole number of nanoseconds.
func (b *bridge) shiftTime(sign time.Duration) machine.Native {
	return func(L *machine.Thread) int {
		x, y := L.Get(1), L.Get(2)
		if _, isTime := timeIn(x); !isTime && sign > 0 {
			x, y = y, x
		}
		t, isTime := timeIn(x)
		if earlier, ok := timeIn(y); ok && isTime && sign < 0 {
			return L.Return(b.toLua(L, reflect.ValueOf(t.Sub(earlier))))
		}
		d, err := decode(L, y, durationType)
		if !isTime || err != nil {
			L.Errorf("attempt to perform arithmetic on %s and %s", typeName(L.Get(1)), typeName(L.Get(2)))
		}
		return L.Return(b.proxy(t.Add(sign * time.Duration(d.Int()))))
	}
}
