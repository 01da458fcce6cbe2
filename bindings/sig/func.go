package sig

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// Form is one way to call a function.
type Form struct {
	// Params is the parameter list, in the grammar of the package comment. A
	// method's first parameter is its object.
	Params string
	// Body does the work. Its error is raised at the script's line, after the
	// function's name.
	Body func(c *Call) error
}

// Func is a function or a method.
type Func struct {
	Name string
	// Doc is a sentence that says what the function does.
	Doc   string
	Forms []Form

	// Types are the element types for which the function exists. The zero
	// value is every type but Half.
	Types Types
	// Strict makes nil and surplus arguments errors, as Torch7's maths does.
	Strict bool

	// IntoSelf says that as a method, the object is the result:
	// "[*r:T] a:T b:T" is read as "*r:T a:T b:T".
	IntoSelf bool
	// InPlace is IntoSelf, and the object is also the default of the tensor
	// after it: "[*r:T] x:T v:number" is read as "*r:T [x:T=r] v:number".
	InPlace bool
	// MethodForms replace Forms in a method, where neither rule above fits.
	MethodForms []Form
	// Static says that a method takes no object. In a typed class, its
	// element type is that of the class.
	Static bool

	// Quick, if set, is tried before the forms: see [machine.Builtin].
	Quick func(a, b machine.Value) (machine.Value, bool)
}

// One returns the forms of a function that has only one.
func One(params string, body func(*Call) error) []Form {
	return []Form{{Params: params, Body: body}}
}

// Function declares a function that has one form and needs no other setting.
func Function(name, params, doc string, body func(*Call) error) Func {
	return Func{Name: name, Doc: doc, Forms: One(params, body)}
}

// Method is [Function] for a body that wants its Go object, as with [On].
func Method[O elem.Object](name, params, doc string, body func(*Call, O) error) Func {
	return Function(name, params, doc, On(body))
}

// Types is a set of element types. Join sets with |.
type Types uint8

// The usual sets of element types.
const (
	Integers Types = 1<<tensor.Byte | 1<<tensor.Char | 1<<tensor.Short | 1<<tensor.Int | 1<<tensor.Long
	Floats   Types = 1<<tensor.Float | 1<<tensor.Double
	AllTypes Types = Integers | Floats | 1<<tensor.Half
)

// Only returns the set of the given types.
func Only(types ...tensor.Type) Types {
	var set Types
	for _, t := range types {
		set |= 1 << t
	}
	return set
}

func (set Types) has(t tensor.Type) bool {
	if set == 0 {
		set = Integers | Floats
	}
	return set&(1<<t) != 0
}

// noType is the element type of a call that has not met a tensor yet.
const noType = tensor.NumTypes

// binding is a Func in the place where it is installed. All VMs share it, and
// its forms are parsed when it is first called.
type binding struct {
	*Func
	owner  string // the module or class
	method bool

	once  sync.Once
	forms []*form
	table dispatchTable
}

func (b *binding) compile() {
	declared := b.Forms
	if b.method && b.MethodForms != nil {
		declared = b.MethodForms
	}
	for _, d := range declared {
		f, err := parseForm(d)
		if err != nil {
			panic(fmt.Sprintf("sig: %s: %v", b.title(noType), err))
		}
		if b.method && b.MethodForms == nil && (b.InPlace || b.IntoSelf) {
			f.bindResultToSelf(b.InPlace)
		}
		b.forms = append(b.forms, f)
	}
	b.table = newDispatchTable(b.forms)
}

// title is the function's name as a script's author knows it.
func (b *binding) title(t tensor.Type) string {
	owner := typedName(b.owner, t)
	switch {
	case b.Name == "":
		return owner
	case b.method:
		return owner + ":" + b.Name
	case owner == "":
		return b.Name
	}
	return owner + "." + b.Name
}

// typedName turns "torch.*Tensor" into the name of the class for t.
func typedName(pattern string, t tensor.Type) string {
	if t == noType {
		return strings.Replace(pattern, "*", "", 1)
	}
	return strings.Replace(pattern, "*", t.String(), 1)
}

// runtime is what the bindings of one VM share.
type runtime struct {
	state *luat.State
	// idle holds frames for reuse. It is a free list and not a stack because
	// a body may yield, and an error simply abandons its frame.
	idle []*Call
}

func runtimeOf(L *machine.Thread) *runtime {
	state := luat.Of(L)
	return machine.Local(state.Host, func() *runtime { return &runtime{state: state} })
}

func (r *runtime) begin(L *machine.Thread) *Call {
	var c *Call
	if last := len(r.idle) - 1; last >= 0 {
		c, r.idle = r.idle[last], r.idle[:last]
	} else {
		c = &Call{State: r.state}
	}
	c.L, c.top = L, L.Top()
	return c
}

func (r *runtime) end(c *Call) {
	clear(c.args)
	c.args, c.L = c.args[:0], nil
	r.idle = append(r.idle, c)
}

// function makes b callable. A fixed type other than noType binds T.
func (r *runtime) function(b *binding, fixed tensor.Type) *machine.Function {
	call := func(L *machine.Thread) int { return r.call(L, b, fixed) }
	return machine.Builtin{Name: b.Name, Help: b, Call: call, Quick: b.Quick}.Function()
}

func (r *runtime) call(L *machine.Thread, b *binding, fixed tensor.Type) int {
	b.once.Do(b.compile)
	c := r.begin(L)
	f := b.table.match(c, fixed, b.Strict)
	if f == nil {
		L.Raise(b.usageError(c, fixed))
	}
	if f.typed && !b.Types.has(c.Type) {
		L.Raise(fmt.Errorf("%s is not implemented for torch.%sTensor", b.title(noType), c.Type))
	}
	return r.finish(c, b, f, f.body(c))
}

// finish ends a call whose body has returned err, unless that has asked for [Call.Then].
func (r *runtime) finish(c *Call, b *binding, f *form, err error) int {
	L := c.L
	if err != nil {
		L.Raise(fmt.Errorf("%s: %w", b.title(c.Type), err))
	}
	if c.next != nil {
		return r.resumeLater(c, b, f)
	}
	if L.Top() == c.top {
		for _, i := range f.returned {
			L.Push(c.Value(i))
		}
	}
	results := L.Top() - c.top
	r.end(c)
	return results
}

func (r *runtime) resumeLater(c *Call, b *binding, f *form) int {
	next := c.next
	c.next = nil
	return c.L.CallThen(c.L.Top()-c.top-1, machine.MultRet, func(L *machine.Thread) int {
		results := slices.Clone(L.From(c.top + 1))
		L.SetTop(c.top)
		return r.finish(c, b, f, next(results))
	})
}
