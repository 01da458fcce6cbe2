package t7

import (
	"io"
	"os"
	"unsafe"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
)

// Load returns the value in a file, whatever its [Format]. The registry may be
// nil.
func Load(env *work.Env, path string, registry *elem.Registry) (elem.Value, error) {
	file, err := os.Open(path)
	if err != nil {
		return elem.Value{}, err
	}
	defer file.Close()
	return Decode(env, path, file, registry)
}

// Decode is [Load] for any source, which errors will call name.
func Decode(env *work.Env, name string, source io.Reader, registry *elem.Registry) (elem.Value, error) {
	return Detect(env, name, source, func(r *Reader) (elem.Value, error) {
		return NewDecoder(r, registry).ReadValue()
	})
}

// A Decoder reads a sequence of values, which may refer to earlier ones. It is
// an [elem.Reader], and belongs to one goroutine.
type Decoder struct {
	*Reader
	registry *elem.Registry
	seen     map[int32]elem.Object
}

// NewDecoder returns a Decoder that reads from r. The registry may be nil.
func NewDecoder(r *Reader, registry *elem.Registry) *Decoder {
	return &Decoder{Reader: r, registry: registry, seen: make(map[int32]elem.Object)}
}

// ReadValue reads the next value.
func (d *Decoder) ReadValue() (elem.Value, error) {
	head, err := d.ReadHead()
	if err != nil || head.Tag.IsScalar() {
		return head.Scalar, err
	}
	if object, ok := d.seen[head.Index]; ok && head.Tag != TagOldestFunction {
		return elem.Ref(object), nil
	}
	if err := d.enter(); err != nil {
		return elem.Value{}, d.Fail(err)
	}
	defer d.leave()

	var object elem.Object
	switch head.Tag {
	case TagTable:
		object, err = d.readTable(head)
	case TagObject:
		object, err = d.readObject(head)
	default:
		object, err = d.readFunction(head)
	}
	if err != nil {
		return elem.Value{}, d.Fail(err)
	}
	return elem.Ref(object), nil
}

func (d *Decoder) readTable(head Head) (*Table, error) {
	table := new(Table)
	d.seen[head.Index] = table
	n, err := d.ReadLength()
	if err != nil {
		return nil, err
	}
	for range n {
		var pair Pair
		if pair.Key, err = d.ReadValue(); err != nil {
			return nil, err
		}
		if pair.Value, err = d.ReadValue(); err != nil {
			return nil, err
		}
		if len(table.Pairs) == cap(table.Pairs) {
			if err := d.env.Allow(2*len(table.Pairs), int(unsafe.Sizeof(pair))); err != nil {
				return nil, err
			}
		}
		table.Pairs = append(table.Pairs, pair)
	}
	return table, nil
}

func (d *Decoder) readObject(head Head) (elem.Object, error) {
	class, version, err := d.ReadClass()
	if err != nil {
		return nil, err
	}
	if t, ok := Lookup(d.registry, class); ok {
		object := t.New()
		d.seen[head.Index] = object
		return object, t.Read(object, d, version)
	}
	if isTable, err := d.PeekTable(); err != nil {
		return nil, err
	} else if !isTable {
		return nil, UnknownLayout(class)
	}
	instance := &Instance{Class: class, Version: version}
	d.seen[head.Index] = instance
	instance.Fields, err = elem.ReadObject[*Table](d, "a table of fields")
	return instance, err
}

func (d *Decoder) readFunction(head Head) (_ *Function, err error) {
	function := &Function{Tag: head.Tag}
	if head.Tag != TagOldestFunction {
		d.seen[head.Index] = function
	}
	if function.Bytecode, err = d.ReadString(); err != nil {
		return nil, err
	}
	function.Upvalues, err = elem.ReadObject[*Table](d, "a table of upvalues")
	return function, err
}

// Lookup returns the type that reads and writes a class. Tensors and storages
// need no registry, and a CUDA class has the CPU type with the same elements.
func Lookup(registry *elem.Registry, class string) (*elem.Type, bool) {
	if class == "tds_hash" { // its first name
		class = "tds.Hash"
	}
	if t, ok := registry.Lookup(class); ok && t.Saveable() {
		return t, true
	}
	t, ok := builtins()[class]
	return t, ok
}
