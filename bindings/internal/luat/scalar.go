package luat

import (
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// Scalar returns a number, and no other value, as an element. It rounds no integer that an int64 holds.
func Scalar(value machine.Value) (tensor.Scalar, bool) {
	if value.Kind() != machine.WideKind {
		return tensor.Number(value.Float()), value.Kind() == machine.NumberKind
	} else if n, ok := value.AsInt64(); ok {
		return tensor.Integer(n), true
	}
	number, _ := value.ToNumber()
	return tensor.Number(number), true
}
