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

func typeError(got, want Type) error {
	return errorf(ErrType, "expected a %s, got a %s", want.TensorName(), got.TensorName())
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
