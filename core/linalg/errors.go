package linalg

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wicklua/wick/core/tensor"
)

// ErrIllPosed is wrapped by the errors that come of a matrix's values: it is
// singular, not positive definite or not finite. Wrong sizes and types wrap
// [tensor.ErrShape] and [tensor.ErrType].
var ErrIllPosed = errors.New("ill-posed matrix problem")

// kindError has a message of its own, and a sentinel error as its kind.
type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

func shapeError(format string, args ...any) error {
	return &kindError{tensor.ErrShape, fmt.Sprintf(format, args...)}
}

func illPosed(format string, args ...any) error {
	return &kindError{ErrIllPosed, fmt.Sprintf(format, args...)}
}

// sizeOf describes t as "[2 x 3]".
func sizeOf(t *tensor.Tensor) string {
	return strings.ReplaceAll(fmt.Sprint(t.Sizes()), " ", " x ")
}

// checkOperands reports an operand that has another type than the first, has no
// arithmetic, or no longer fits its storage.
func checkOperands(operands ...*tensor.Tensor) error {
	for _, t := range operands {
		if err := checkType(t, operands[0].Type()); err != nil {
			return err
		}
		if err := t.Check(); err != nil {
			return err
		}
	}
	if operands[0].Type() == tensor.Half {
		return &kindError{tensor.ErrType, "a torch.HalfTensor has no arithmetic"}
	}
	return nil
}

func checkType(t *tensor.Tensor, want tensor.Type) error {
	if t.Type() != want {
		return &kindError{tensor.ErrType, fmt.Sprintf("expected a %s, got a %s", want.TensorName(), t.TypeName())}
	}
	return nil
}
