package elem

import (
	"fmt"

	"github.com/wicklua/wick/core/work"
)

// A Writer takes the fields of an object that is being saved.
type Writer interface {
	// WriteInt writes a 32-bit integer.
	WriteInt(n int32) error
	// WriteLong writes a 64-bit integer. Counts are written this way.
	WriteLong(n int64) error
	// WriteDouble writes a number.
	WriteDouble(f float64) error
	// WriteString writes a length and up to 2 GB of any bytes. Larger data
	// belongs in a storage.
	WriteString(s string) error
	// WriteValue writes a value with its type. An object that the stream has
	// seen is written as a reference to it.
	WriteValue(v Value) error
	// Env returns the allowance for what is allocated while writing.
	Env() *work.Env
}

// A Reader gives back, in order, the fields that a Writer took. Its errors
// name the file and the offset, and so will an error that Type.Read returns.
type Reader interface {
	// ReadInt reads what WriteInt wrote.
	ReadInt() (int32, error)
	// ReadLong reads what WriteLong wrote.
	ReadLong() (int64, error)
	// ReadCount reads a long that counts the fields to come. It refuses one
	// that is negative, or that the rest of the input is too short to hold.
	// The length of a pipe is unknown, so allocate through Env all the same.
	ReadCount() (int, error)
	// ReadDouble reads what WriteDouble wrote.
	ReadDouble() (float64, error)
	// ReadString reads what WriteString wrote.
	ReadString() (string, error)
	// ReadValue reads what WriteValue wrote. In a cycle, the object that it
	// returns is still being read, and may be as empty as Type.New left it.
	ReadValue() (Value, error)
	// Env returns the allowance for what is allocated while reading.
	Env() *work.Env
}

// ReadObject reads a value that must be an object of the Go type T. Want
// describes it in the error, as in "a tensor".
func ReadObject[T Object](r Reader, want string) (T, error) {
	v, err := r.ReadValue()
	typed, ok := v.Object().(T)
	if err == nil && !ok {
		err = &TypeError{Want: want, Got: v.TypeName()}
	}
	return typed, err
}

// TypeError reports a value of the wrong type.
type TypeError struct {
	Want, Got string
}

func (e *TypeError) Error() string {
	return fmt.Sprintf("%s expected, got %s", e.Want, e.Got)
}
