package stored

import (
	"fmt"
	"strconv"

	"github.com/wicklua/wick/vm/machine"
)

// Integer is an integer beyond 2^53, in decimal digits. Neither a container's
// cell nor a .t7 number can hold one, so it goes as an object that compares by value.
type Integer string

// The name and version under which an Integer is saved.
const (
	IntegerClass   = "wick.Integer"
	IntegerVersion = 1
)

// TypeName implements elem.Object.
func (Integer) TypeName() string { return IntegerClass }

// Number returns the integer as a script sees it.
func (i Integer) Number() (machine.Value, error) {
	if n, err := strconv.ParseInt(string(i), 10, 64); err == nil {
		return machine.Integer(n), nil
	} else if n, err := strconv.ParseUint(string(i), 10, 64); err == nil {
		return machine.Unsigned(n), nil
	}
	return machine.Nil, fmt.Errorf("corrupt: %.40q is no integer of 64 bits", string(i))
}
