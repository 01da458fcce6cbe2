package hdf5

import (
	"errors"
	"fmt"
)

// A DamageError is a part of a file that is not what the format allows.
type DamageError struct {
	// Offset is that of the structure or field, in bytes from the file's start.
	Offset  int64
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("damaged at byte %d: %s", e.Offset, e.Problem)
}

// refusal is an error that is of a kind without saying so in its text.
type refusal struct {
	text string
	kind error
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }

func unsupported(format string, args ...any) error {
	return refusal{fmt.Sprintf(format, args...) + " is not supported", errors.ErrUnsupported}
}

// failure is an error on its way up to catch. The format is hundreds of small
// fields, any of which may be missing, so errors travel as in encoding/gob.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func fail(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func catch(body func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	body()
	return nil
}

func (s *snapshot) damaged(address uint64, format string, args ...any) {
	check(&DamageError{s.base + int64(min(address, 1<<62)), fmt.Sprintf(format, args...)})
}
