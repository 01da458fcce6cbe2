package serial

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/machine"
)

// pollEvery is how many pairs are listed between checks for cancellation.
const pollEvery = 1 << 14

var errUnwritable = errors.New("Unwritable object") //nolint:staticcheck // Scripts match Torch7's text.

// An encoder writes the objects of one File. It is the [elem.Writer] that Go
// types are given, so what they hold shares its record of identities.
type encoder struct {
	*t7.Writer
	*nesting
	file      *File
	converter *stored.Converter

	// seen is keyed by the Go object of a userdata, and by any other value itself.
	seen     map[any]int32
	count    int32
	upvalues map[*machine.Cell]int

	// These belong to the calls of WriteObject in progress.
	L       *machine.Thread
	hook    *machine.Function
	patch   *machine.Function // the script's own writeObject
	path    []machine.Value   // the keys that lead to the value being written
	pending []pair            // of the tables on that path
}

type pair struct{ key, value machine.Value }

// WriteObject writes a value, and all that it refers to. Messages call it name,
// unless that is nil. hook, if not nil, is asked what to write for each value.
// It runs Lua code, and raises what that raises.
func (f *File) WriteObject(L *machine.Thread, value, name machine.Value, hook *machine.Function) error {
	return f.encoding(L, hook, func(e *encoder) error { return e.writeDirectly(name, value) })
}

// encoding calls write with the encoder, which a write method may be inside already.
func (f *File) encoding(L *machine.Thread, hook *machine.Function, write func(*encoder) error) error {
	return f.Writing(func(w *t7.Writer) error {
		if f.encoder == nil {
			f.encoder = &encoder{Writer: w, nesting: nestingOf(f.state), file: f, converter: stored.Of(f.state), seen: map[any]int32{}}
		}
		e := f.encoder
		if f.Unreferenced && e.L == nil {
			e.upvalues = nil
		}
		if e.depth == 0 {
			e.digests = nil
		}
		outer := *e
		defer func() {
			e.L, e.hook = outer.L, outer.hook
			e.path, e.pending = e.path[:len(outer.path)], e.pending[:len(outer.pending)]
		}()
		e.L, e.hook, e.patch = L, hook, f.patch(L, "writeObject")
		return write(e)
	})
}

// Tag returns the tag that a value is written with, and false if it cannot be.
func (f *File) Tag(L *machine.Thread, value machine.Value) (t7.Tag, bool) {
	switch value.Kind() {
	case machine.NilKind:
		return t7.TagNil, true
	case machine.BoolKind:
		return t7.TagBoolean, true
	case machine.NumberKind:
		return t7.TagNumber, true
	case machine.WideKind:
		return t7.TagObject, true
	case machine.StringKind:
		return t7.TagString, true
	case machine.FunctionKind:
		value := value.Function()
		if foreign := foreignIn(value); foreign != nil {
			return foreign.tag, true
		}
		return t7.TagFunction, !value.IsNative()
	case machine.TableKind:
		if f.restorable(L, value) {
			return t7.TagObject, true
		}
		return t7.TagTable, true
	case machine.UserdataKind:
		if object, ok := value.Object().(elem.Object); ok {
			_, saveable := t7.Lookup(f.state.Types, object.TypeName())
			return t7.TagObject, saveable || f.parcel.shares(object)
		}
		return t7.TagObject, f.restorable(L, value)
	}
	return 0, false
}

// restorable reports whether a value is of a class that can make instances with
// no constructor, or of one that stands in for such a class.
func (f *File) restorable(L *machine.Thread, value machine.Value) bool {
	name := f.state.TypeName(value)
	if name == "" {
		return false
	}
	class := L.Metatable(value)
	return !class.GetString("__factory").IsNil() || f.state.Defined(L, name) != class
}

func (e *encoder) writeAt(key, value machine.Value) error {
	if e.patch != nil {
		e.writePatched(key, value)
		return nil
	}
	return e.writeDirectly(key, value)
}

func (e *encoder) writeDirectly(key, value machine.Value) error {
	e.path = append(e.path, key)
	err := e.write(value)
	e.path = e.path[:len(e.path)-1]
	return err
}

func (e *encoder) write(value machine.Value) error {
	identity := value.Comparable()
	if object, ok := luat.Unwrap[elem.Object](value); ok {
		identity = object
	}
	if e.hook != nil {
		value = e.L.CallFirst(e.hook.Value(), value)
	}
	return e.writeAs(identity, value)
}

// writeAs writes value in the place of whatever has the given identity.
func (e *encoder) writeAs(identity any, value machine.Value) error {
	if scalar, ok := stored.Scalar(value); ok {
		return e.WriteScalar(scalar)
	} else if value.Kind() == machine.WideKind {
		return e.writeInteger(stored.Integer(value.Text()))
	}
	if object, ok := luat.Unwrap[elem.Object](value); ok {
		return e.writeNative(identity, object)
	}
	if named := e.file.parcel.nameOf(e.L, value); named != nil {
		return e.writeAttached(identity, named)
	}
	tag, ok := e.file.Tag(e.L, value)
	if !ok {
		return e.unwritable(value.Kind().String(), e.describe(value))
	}
	return e.once(tag, identity, func() error {
		switch tag {
		case t7.TagTable:
			return e.writePairs(value.Table())
		case t7.TagObject:
			return e.writeInstance(value)
		}
		return e.writeFunction(value.Function())
	})
}

// once writes the head of a value, and then its body unless the stream has it
// already. A nil identity is never met again.
func (e *encoder) once(tag t7.Tag, identity any, body func() error) error {
	remember := identity != nil && !e.file.Unreferenced && tag != t7.TagOldestFunction
	if remember {
		if index, seen := e.seen[identity]; seen {
			return e.WriteHead(tag, index)
		}
	}
	if tag != t7.TagOldestFunction {
		e.count++
	}
	if remember {
		e.seen[identity] = e.count
	}
	if err := e.WriteHead(tag, e.count); err != nil {
		return err
	}
	if err := e.enter(); err != nil {
		return err
	}
	defer e.leave()
	return body()
}

// WriteValue implements elem.Writer.
func (e *encoder) WriteValue(v elem.Value) error {
	if integer, ok := v.Object().(stored.Integer); ok {
		return e.writeInteger(integer)
	}
	switch object := v.Object(); {
	case object == nil:
		return e.WriteScalar(v)
	case !stored.Packed(v) && e.patch != nil:
		return e.writeAt(machine.Nil, e.file.state.Wrap(e.L, object).Value())
	case !stored.Packed(v):
		return e.writeNative(object, object)
	}
	value, err := e.converter.ToLua(e.L, v)
	if err != nil {
		return err
	}
	// The get function makes a new object each time, so only v can reveal a cycle.
	return e.writeAs(v.Object(), value)
}

func (e *encoder) writeInteger(integer stored.Integer) error {
	return e.once(t7.TagObject, nil, func() error {
		if err := e.WriteClass(stored.IntegerClass, stored.IntegerVersion); err != nil {
			return err
		}
		return e.WriteScalar(elem.String(string(integer)))
	})
}

func (e *encoder) writeNative(identity any, object elem.Object) error {
	if e.file.parcel.shares(object) {
		return e.writeAttached(identity, object)
	}
	t, ok := t7.Lookup(e.file.state.Types, object.TypeName())
	if !ok {
		return e.unwritable("userdata", "an object of the class "+object.TypeName())
	}
	return e.once(t7.TagObject, identity, func() error {
		if err := e.WriteClass(t.Name, t.Version); err != nil {
			return err
		}
		return t.Write(object, e)
	})
}

// writePairs writes a table as it is now, whatever hooks do to it meanwhile.
func (e *encoder) writePairs(table *machine.Table) error {
	start := len(e.pending)
	for key, value := range table.All() {
		if len(e.pending) == cap(e.pending) {
			if err := e.Env().Allow(2*len(e.pending), int(unsafe.Sizeof(pair{}))); err != nil {
				return err
			}
		}
		if e.pending = append(e.pending, pair{key, value}); len(e.pending)%pollEvery == 0 {
			if err := e.Env().Err(); err != nil {
				return err
			}
		}
	}
	end := len(e.pending)
	err := e.WriteLength(end - start)
	for i := start; i < end && err == nil; i++ {
		p := e.pending[i]
		if err = e.writeAt(machine.Nil, p.key); err == nil {
			err = e.writeAt(p.key, p.value)
		}
	}
	e.pending = e.pending[:start]
	return err
}

func (e *encoder) writeInstance(object machine.Value) error {
	state := e.file.state
	class := state.TypeName(object)
	version := state.Member(e.L, object, "__version").Float()
	if err := e.WriteClass(class, int(version)); err != nil {
		return err
	}
	if write := e.file.method(e.L, object, "__write", "write"); write != nil {
		e.L.CallFirst(write.Value(), object, state.Wrap(e.L, e.file).Value())
		return nil
	}
	table, ok := object.AsTable()
	if !ok {
		return e.unwritable("userdata", "an object of the class "+class+", which has no write method,")
	}
	fields := machine.NewTable(0, 8)
	for key, value := range table.All() {
		if _, writable := e.file.Tag(e.L, value); writable {
			fields.Set(key, value)
		} else {
			fmt.Fprintf(state.Host.Stdout(), "$ Warning: cannot write object field <%s> of <%s> %s\n", keyName(key), class, e.where())
		}
	}
	return e.writeAt(machine.String(class), fields.Value())
}

// method returns the first of the named methods that an object has, or nil.
func (f *File) method(L *machine.Thread, object machine.Value, names ...string) *machine.Function {
	for _, name := range names {
		if fn, ok := f.state.Member(L, object, name).AsFunction(); ok {
			return fn
		}
	}
	return nil
}

func (e *encoder) unwritable(luaType, description string) error {
	fate := "saved"
	if e.file.parcel != nil {
		fate = "sent to another thread"
	}
	return fmt.Errorf("%w <%s> at %s: %s cannot be %s", errUnwritable, luaType, e.where(), description, fate)
}

// describe names a value that cannot be written.
func (e *encoder) describe(value machine.Value) string {
	switch value.Kind() {
	case machine.FunctionKind:
		if help, ok := value.Function().Help(); ok {
			return "the built-in function " + help.Name
		}
		return "a built-in function"
	case machine.UserdataKind:
		if e.L.Metatable(value) == e.L.Runtime().Registry().GetString("FILE*").Table() {
			return "a file"
		}
	case machine.ThreadKind:
		return "a coroutine"
	}
	return "a " + e.file.state.Type(value)
}

// where returns the path to the value being written.
func (e *encoder) where() string {
	const mostShown = 40
	var names []string
	for i, key := range e.path {
		if i < mostShown/2 || i >= len(e.path)-mostShown/2 {
			names = append(names, keyName(key))
		} else if i == mostShown/2 {
			names = append(names, "<more>")
		}
	}
	return strings.Join(names, ".")
}

func keyName(key machine.Value) string {
	switch key.Kind() {
	case machine.StringKind, machine.NumberKind, machine.WideKind:
		return key.Text()
	}
	return "<?>"
}
