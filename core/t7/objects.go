package t7

import "github.com/wicklua/wick/core/elem"

// A Table is a Lua table, as its pairs in the order of the file. Like the other
// objects here, it is plain data with no lock.
type Table struct {
	Pairs []Pair
}

// A Pair is one key of a Table and its value.
type Pair struct {
	Key, Value elem.Value
}

// TypeName returns "table".
func (*Table) TypeName() string { return "table" }

// Get returns the value of key, or nil. It searches the pairs one by one.
func (t *Table) Get(key elem.Value) elem.Value {
	for _, pair := range t.Pairs {
		if pair.Key == key {
			return pair.Value
		}
	}
	return elem.Value{}
}

// An Instance is an object of a class that the registry does not have, such as
// a layer of a network.
type Instance struct {
	Class   string
	Version int
	Fields  *Table
}

// TypeName returns the class.
func (i *Instance) TypeName() string { return i.Class }

// A Function is a Lua function, in the bytecode of whatever wrote it.
type Function struct {
	Tag      Tag // one of the three for functions
	Bytecode string
	Upvalues *Table
}

// TypeName returns "function".
func (*Function) TypeName() string { return "function" }
