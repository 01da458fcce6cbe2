package machine

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/memory"
	"github.com/wicklua/wick/vm/internal/syntax"
)

// roomToCompile ends the compilation of a chunk whose tree is outgrowing memory.
func roomToCompile(bytes int64) error {
	if !memory.Take(bytes) {
		return ErrMemory
	}
	return nil
}

// Compile turns source text into code that any VM may run. The name is as load takes it.
func Compile(source, name string) (*Proto, error) {
	return compile.Source(source, compile.Options{Name: name, Allow: roomToCompile})
}

// maxRoutines is how many programs a VM keeps ready to run again.
const maxRoutines = 64

// Instantiate returns a closure of some code. Its upvalues are new variables, all nil.
func (t *Thread) Instantiate(proto *Proto) *Function {
	r := t.rt
	if r.routines[proto] == nil {
		if r.routines == nil || len(r.routines) == maxRoutines {
			r.routines = map[*Proto]*routine{}
		}
		r.routines[proto] = newRoutine(proto)
	}
	return t.instantiate(r.routines[proto])
}

func (t *Thread) instantiate(code *routine) *Function {
	f := newClosure(code, t.env)
	for i := range f.cells {
		f.cells[i] = NewCell(Nil)
	}
	if t.rt.Confined() {
		f.Distrust()
	}
	return f
}

// IsDump reports whether a chunk is binary, whoever made it.
func IsDump(chunk string) bool { return compile.IsDump(chunk) }

// Load turns source text or a dump into a function.
func (t *Thread) Load(chunk, name string) (*Function, error) {
	return t.load(chunk, compile.Options{Name: name})
}

// Undump is Load for a dump alone. The function's upvalues are nil, and in the same order as before.
func (t *Thread) Undump(dump string) (*Function, error) {
	if !IsDump(dump) {
		return nil, errors.New("not a dumped function")
	}
	return t.Load(dump, "")
}

func (t *Thread) load(chunk string, options compile.Options) (*Function, error) {
	r, translate := t.rt, compile.Source
	if !r.memory.room(int64(len(chunk))) { // for its strings
		return nil, ErrMemory
	}
	if IsDump(chunk) {
		translate = compile.Undump
	}
	options.Allow = func(bytes int64) error { return cmp.Or(r.Interrupted(), roomToCompile(bytes)) }
	proto, err := translate(chunk, options)
	t.sample(afterWork)
	if err != nil {
		return nil, err
	}
	return t.instantiate(newRoutine(proto)), nil
}

// Scope holds the top-level locals of a series of chunks.
type Scope struct{ cells map[string]*Cell }

// NewScope returns a scope with no locals.
func NewScope() *Scope { return &Scope{map[string]*Cell{}} }

// Cells returns the scope's own map of its variables, by name.
func (s *Scope) Cells() map[string]*Cell { return s.cells }

// Load is like [Thread.Load], but the function sees the locals in the scope, and
// adds its own as it declares them.
func (s *Scope) Load(t *Thread, source, name string) (*Function, error) {
	options := compile.Options{Name: name, KeepLocals: true}
	// A function can have only so many upvalues, and a long session has more locals.
	for word := range strings.FieldsFuncSeq(source, syntax.IsSeparator) {
		if s.cells[word] != nil && !slices.Contains(options.Outer, word) {
			options.Outer = append(options.Outer, word)
		}
	}
	f, err := t.load(source, options)
	if err != nil {
		return nil, err
	}
	f.routine.scope = s
	for i := range f.cells {
		f.cells[i] = cmp.Or(s.cells[f.UpvalueName(i)], f.cells[i])
	}
	return f, nil
}

// Chunk is Lua source that ships inside a module. It is compiled when first
// called, once for the whole process, and is safe for concurrent use.
type Chunk struct{ proto func() (*Proto, error) }

// Embedded returns a chunk that errors and tracebacks will call name.
func Embedded(name, source string) *Chunk {
	return &Chunk{sync.OnceValues(func() (*Proto, error) {
		return compile.Source(source, compile.Options{Name: "=" + name, Embedded: true, Allow: roomToCompile})
	})}
}

// Call runs the chunk with args as its "...", and returns its first result. It
// is the module's own code, so it has the VM's globals and the program's rights.
func (c *Chunk) Call(t *Thread, args ...Value) (result Value) {
	proto, err := c.proto()
	t.sample(afterWork)
	t.Check(err)
	t.Unconfined(func() { result = t.CallFirst(newClosure(newRoutine(proto), t.rt.globals).Value(), args...) })
	return result
}

// Require returns a module as Lua's require does, or raises an error.
func (t *Thread) Require(name string) Value { return t.CallFirst(t.Global("require"), String(name)) }

// Module is a library that is written against this package.
type Module struct {
	// Open is the loader that the first require runs: it pushes the module and returns 1.
	Open Native
	// Init, if set, runs as each VM is made, and should be cheap.
	Init func(L *Thread)
}

// Loaded returns the table that scripts know as package.loaded.
func (r *Runtime) Loaded() *Table { return r.loaded }

// Preloaded returns the table that scripts know as package.preload.
func (r *Runtime) Preloaded() *Table { return r.preloaded }
