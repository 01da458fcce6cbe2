package engine

import (
	"cmp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/memory"
)

// bytesPerPoll is about the most memory that compiling takes between two calls of its Stop.
const bytesPerPoll = 4 << 20

// roomToCompile ends the compilation of a chunk whose tree is outgrowing memory.
func roomToCompile() error {
	if !memory.Take(bytesPerPoll) {
		return ErrMemory
	}
	return nil
}

// Compile turns source text into a prototype, which any VM may run.
func Compile(source, name string) (*lua.FunctionProto, error) {
	return compile.Chunk(source, compile.Options{Name: name, Operators: operators, Stop: roomToCompile})
}

// Instantiate returns a function with fresh upvalues, all nil.
func Instantiate(L *lua.LState, proto *lua.FunctionProto) *lua.LFunction {
	fn := L.NewFunctionFromProto(proto)
	for i := range fn.Upvalues {
		fn.Upvalues[i] = &lua.Upvalue{}
		fn.Upvalues[i].SetValue(lua.LNil)
	}
	return fn
}

// Load turns source text or a dump into a function of the VM that L belongs to.
func Load(L *lua.LState, chunk, name string) (*lua.LFunction, error) {
	return load(L, chunk, compile.Options{Name: name})
}

func load(L *lua.LState, chunk string, options compile.Options) (*lua.LFunction, error) {
	r, translate := Of(L), compile.Chunk
	if !r.room(int64(len(chunk))) { // for its strings
		return nil, ErrMemory
	}
	if compile.IsDump(chunk) {
		translate = compile.Undump
	}
	options.Operators, options.Stop = operators, func() error { return cmp.Or(r.Interrupted(), roomToCompile()) }
	proto, err := translate(chunk, options)
	if err != nil {
		return nil, err
	}
	return Instantiate(L, proto), nil
}

// Unloadable returns the failure for an error of Load, which has its own position.
func Unloadable(err error) *Failure { return &Failure{Value: lua.LString(err.Error()), Cause: err} }

// Scope holds the top-level locals of a series of chunks, by name.
type Scope map[string]*lua.Upvalue

// Load is like the package's, but the function sees the locals in the scope,
// and adds its own as it declares them.
func (scope Scope) Load(L *lua.LState, source, name string) (*lua.LFunction, error) {
	options := compile.Options{Name: name, Keep: Hidden(func(L *lua.LState) int {
		closure := L.ToFunction(1)
		for i, name := range closure.Proto.DbgUpvalues {
			scope[name] = closure.Upvalues[i]
		}
		return 0
	})}
	// A function can have only so many upvalues, and a long session has more locals.
	for word := range strings.FieldsFuncSeq(source, compile.IsSeparator) {
		if scope[word] != nil && !slices.Contains(options.Outer, word) {
			options.Outer = append(options.Outer, word)
		}
	}
	fn, err := load(L, source, options)
	if err != nil {
		return nil, err
	}
	for i, name := range fn.Proto.DbgUpvalues {
		fn.Upvalues[i] = cmp.Or(scope[name], fn.Upvalues[i])
	}
	return fn, nil
}
