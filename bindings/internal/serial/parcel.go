package serial

import (
	"bytes"
	"errors"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// A Parcel is values on their way from one VM to another of the same process.
// It is a .t7 stream, so that classes copy themselves as they would into a file,
// with attachments for what need not be copied: shared objects, the compiled
// code of functions, and the names of things that every VM has its own of.
//
// Once packed, it may be unpacked by any number of goroutines.
type Parcel struct {
	data        []byte
	count       int
	attachments []any

	// These serve only while it is packed.
	share   func(elem.Object) bool
	modules map[*machine.Table]moduleName
}

const (
	// attachedClass is the class of an attachment, whose version is its number.
	attachedClass = "\x00attached"
	// attachedCode comes before the number of a function's attached code.
	attachedCode = "\x00"
)

// What travels by name.
type (
	moduleName      string
	constructorName string
)

// Pack copies values, but for the objects that share accepts. Messages call the
// values by the names that name gives. It runs Lua code, and raises what that
// raises.
func Pack(L *machine.Thread, share func(elem.Object) bool, name func(i int) string, values ...machine.Value) (*Parcel, error) {
	p := &Parcel{count: len(values), share: share}
	if len(values) == 0 {
		return p, nil
	}
	state := luat.Of(L)
	m := newMemory(state.Env)
	f := Open(state, MemoryFile, "", m, Access{Write: true})
	f.parcel = p
	f.SetFormat(t7.Format{})
	defer func() { f.closed, p.share, p.modules = true, nil, nil }()
	for i, value := range values {
		if err := f.WriteObject(L, value, machine.String(name(i)), nil); err != nil {
			return nil, err
		}
	}
	p.data = m.data()
	return p, nil
}

// Unpack returns the values as those of L's VM. It runs Lua code, and raises
// what that raises.
func (p *Parcel) Unpack(L *machine.Thread) (values []machine.Value, err error) {
	if p.count == 0 {
		return nil, nil
	}
	f := Options{}.file(luat.Of(L), Access{Read: true})
	f.parcel, f.reader = p, t7.NewReader(f.state.Env, "", bytes.NewReader(p.data))
	defer func() { f.closed = true }()
	values = make([]machine.Value, p.count)
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = f.ReadObject(L)
	}
	return values, err
}

// shares reports whether an object travels as itself. A nil Parcel shares nothing.
func (p *Parcel) shares(object elem.Object) bool {
	return p != nil && p.share != nil && p.share(object)
}

func (p *Parcel) attach(attachment any) int {
	p.attachments = append(p.attachments, attachment)
	return len(p.attachments) - 1
}

// attachment returns nil for a number that a read method gone astray made up.
func (p *Parcel) attachment(i int) any {
	if i < 0 || i >= len(p.attachments) {
		return nil
	}
	return p.attachments[i]
}

// standardLibraries are in every VM, besides its Modules.
var standardLibraries = []string{"bit", "coroutine", "debug", "io", "math", "os", "package", "string", "table"}

// nameOf returns the name by which a value travels, or nil. Built-in modules
// and the constructors of classes have one, since their contents cannot be copied.
func (p *Parcel) nameOf(L *machine.Thread, value machine.Value) any {
	table, ok := value.AsTable()
	if p == nil || !ok {
		return nil
	}
	if class, ok := L.VisibleMetatable(table.Value()).AsTable(); ok && luat.Constructor(class).Is(table.Value()) {
		return constructorName(class.GetString("__typename").Text())
	}
	if p.modules == nil {
		p.modules = builtinModules(L)
	}
	if name, ok := p.modules[table]; ok {
		return name
	}
	return nil
}

func builtinModules(L *machine.Thread) map[*machine.Table]moduleName {
	modules := map[*machine.Table]moduleName{}
	loaded := L.Runtime().Loaded()
	note := func(name string) {
		if module, ok := loaded.GetString(name).AsTable(); ok {
			modules[module] = moduleName(name)
		}
	}
	for _, name := range standardLibraries {
		note(name)
	}
	for _, module := range vm.OptionsOf(L.Runtime()).Modules {
		note(module.Name)
	}
	return modules
}

func (e *encoder) writeAttached(identity, attachment any) error {
	return e.once(t7.TagObject, identity, func() error {
		return e.WriteClass(attachedClass, e.file.parcel.attach(attachment))
	})
}

func (d *decoder) readAttached(head t7.Head, number int) (got decoded, err error) {
	switch attachment := d.file.parcel.attachment(number).(type) {
	case elem.Object:
		got.object = attachment
	case moduleName:
		got.value = d.L.Require(string(attachment))
	case constructorName:
		if class := d.file.state.Class(d.L, string(attachment)); class != nil {
			got.value = luat.Constructor(class)
		} else {
			got.value = awaitedClass.Call(d.L, machine.String(string(attachment)))
		}
	default:
		return got, errors.New("corrupt: no such attachment")
	}
	d.remember(head, got)
	return got, nil
}

// awaitedClass stands for the constructor of a class that this thread has not
// defined. The job may be about to define it, or may never touch it.
var awaitedClass = machine.Embedded("threads/class.lua", `
local name = ...
local function constructor()
   return torch.getconstructortable(name) or error('the class ' .. name .. ' is not defined in this thread', 3)
end
return setmetatable({}, {
   __call = function(_, ...) return constructor()(...) end,
   __index = function(_, key) return constructor()[key] end,
})`)
