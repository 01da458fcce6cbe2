package serial

import (
	"errors"
	"io"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// Options say how one value is saved or loaded.
type Options struct {
	// Name is the path of the file, if the data is not in memory.
	Name string
	// ASCII saves text. Loading sees for itself.
	ASCII bool
	// Long32 takes longs to have 4 bytes, without trying 8.
	Long32 bool
	// Unreferenced is as in [File].
	Unreferenced bool
	// Safe refuses functions, and calls no method of any class.
	Safe bool
	// Inert reads every function as a placeholder, which Safe then accepts.
	Inert bool
	// Trusted is as in [File].
	Trusted bool
}

// file returns the File that a class's read or write method will see.
func (o Options) file(state *luat.State, access Access) *File {
	class := DiskFile
	if o.Name == "" {
		class = MemoryFile
	}
	return &File{
		Name: o.Name, Access: access, Unreferenced: o.Unreferenced, Trusted: o.Trusted,
		class: class, state: state, safe: o.Safe, inert: o.Inert,
	}
}

// Save writes a value to sink. It runs Lua code, and raises what that raises.
func Save(L *machine.Thread, sink io.Writer, value machine.Value, o Options) error {
	f := o.file(luat.Of(L), Access{Write: true})
	f.sink, f.writer = sink, t7.NewWriter(f.state.Env, sink)
	f.SetFormat(t7.Format{ASCII: o.ASCII})
	defer func() { f.closed = true }()
	err := f.encoding(L, nil, func(e *encoder) error { return e.writeAt(machine.Nil, value) })
	if err == nil && f.Failed {
		err = errors.New("a write failed while the file was quiet")
	}
	return err
}

// Marshal is [Save] into a new CharStorage, which has spare zeros at its end
// after the size that it returns.
func Marshal(L *machine.Thread, value machine.Value, o Options) (storage *tensor.Storage, size int, err error) {
	m := newMemory(luat.Of(L).Env)
	err = Save(L, m, value, o)
	return m.storage, m.size, err
}

// Load reads the value in source, whatever its format. It runs Lua code unless
// it is Safe, and raises what that raises.
func Load(L *machine.Thread, source io.Reader, o Options) (machine.Value, error) {
	state := luat.Of(L)
	value, err := t7.Detect(state.Env, o.Name, source, func(r *t7.Reader) (value machine.Value, err error) {
		f := o.file(state, Access{Read: true})
		f.reader = r
		r.Format.Long32 = r.Format.Long32 || o.Long32
		f.SetFormat(r.Format)
		defer func() { f.closed = true }()

		// A fault in the data may surface inside a read method, as a Lua error,
		// and Detect must see it to try another format.
		L.Push(machine.NewFunction(func(L *machine.Thread) int {
			if patch := f.patch(L, "readObject"); patch != nil {
				value = L.CallFirst(patch.Value(), state.Wrap(L, f).Value())
			} else {
				value, err = f.ReadObject(L)
			}
			return 0
		}).Value())
		if raised := L.Try(0, 0); raised != nil {
			return machine.Nil, raisedError{raised}
		}
		return value, err
	})
	if fault, inData := errors.AsType[*t7.Error](err); inData {
		return machine.Nil, fault
	}
	if raised, ok := errors.AsType[raisedError](err); ok {
		L.Raise(raised.error)
	}
	return value, err
}

// raisedError is what a script's method raised.
type raisedError struct{ error }

func (r raisedError) Unwrap() error { return r.error }
