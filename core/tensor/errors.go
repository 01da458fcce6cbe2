package tensor

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Every error that a wrong argument causes wraps one of these.
var (
	ErrRange = errors.New("out of range")             // an index, a dimension or a value
	ErrShape = errors.New("inconsistent tensor size") // sizes or strides that do not suit
	ErrType  = errors.New("wrong element type")       // mixed types, or one without the operation

	ErrDivide = errors.New("integer division by zero")
)

// argumentError has a message of its own, and one of the errors above as its kind.
type argumentError struct {
	kind    error
	message string
}

func (e *argumentError) Error() string { return e.message }
func (e *argumentError) Unwrap() error { return e.kind }

func errorf(kind error, format string, args ...any) error {
	return &argumentError{kind, fmt.Sprintf(format, args...)}
}

func indexError(i, d, size int) error {
	return errorf(ErrRange, "index %d out of range: dimension %d has size %d", i+1, d+1, size)
}

func spanError(first, n, d, size int) error {
	return errorf(ErrRange, "%d elements from %d out of range: dimension %d has size %d", n, first+1, d+1, size)
}

func typeError(got, want Type) error {
	return errorf(ErrType, "expected a %s, got a %s", want.TensorName(), got.TensorName())
}

func countError(x, y *layout) error {
	return errorf(ErrShape, "inconsistent tensor size: %s and %s have different numbers of elements",
		formatSizes(x.sizes()), formatSizes(y.sizes()))
}

func shapeError(x, y *Tensor) error {
	return errorf(ErrShape, "inconsistent tensor size: %s and %s", formatSizes(x.sizes()), formatSizes(y.sizes()))
}

func unsupportedError(typ Type) error {
	return errorf(ErrType, "operation not supported for %s", typ.TensorName())
}

// expectType returns an error if a tensor has another type than want.
func expectType(want Type, tensors ...*Tensor) error {
	for _, t := range tensors {
		if t.typ != want {
			return typeError(t.typ, want)
		}
	}
	return nil
}

// expectReal returns an error unless x has arithmetic, and the others its type.
func expectReal(x *Tensor, others ...*Tensor) error {
	if x.typ == Half {
		return unsupportedError(x.typ)
	}
	return expectType(x.typ, others...)
}

// expectFloating is expectReal for operations of Float and Double only.
func expectFloating(x *Tensor, others ...*Tensor) error {
	if !x.typ.IsFloat() {
		return unsupportedError(x.typ)
	}
	return expectReal(x, others...)
}

func expectElements(x *Tensor) error {
	if x.dim == 0 {
		return errorf(ErrShape, "empty Tensor: it must have one dimension at least")
	}
	return nil
}

func expectMatrix(x *Tensor) error {
	if x.dim != 2 {
		return errorf(ErrShape, "expected a matrix, got a %dD tensor", x.dim)
	}
	return nil
}

// formatSizes writes sizes as "2x3".
func formatSizes(sizes []int) string {
	if len(sizes) == 0 {
		return "empty"
	}
	words := make([]string, len(sizes))
	for d, n := range sizes {
		words[d] = strconv.Itoa(n)
	}
	return strings.Join(words, "x")
}
