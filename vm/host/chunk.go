package host

import (
	"errors"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/engine"
)

// Chunk is Lua source that ships inside a module. It is compiled when first
// called, once for the whole process, and is safe for concurrent use.
type Chunk struct {
	name, source string

	once  sync.Once
	proto *lua.FunctionProto
	err   error
}

// Embedded returns a chunk that errors and tracebacks will call name.
func Embedded(name, source string) *Chunk { return &Chunk{name: name, source: source} }

// Call runs the chunk with args as its "...", and returns its first result.
// It raises what the chunk raises.
func (c *Chunk) Call(L *lua.LState, args ...lua.LValue) lua.LValue {
	c.once.Do(func() { c.proto, c.err = engine.Compile(c.source, "="+c.name) })
	if c.err != nil {
		Raise(L, c.err)
	}
	L.Push(engine.Instantiate(L, c.proto))
	for _, arg := range args {
		L.Push(arg)
	}
	return callForOne(L, len(args))
}

// Instantiate returns a closure of a prototype, which may come from another VM.
// Its upvalues are new variables, all nil.
func Instantiate(L *lua.LState, proto *lua.FunctionProto) *lua.LFunction {
	return engine.Instantiate(L, proto)
}

// Dump returns a Lua function as string.dump does, without the values of its
// upvalues.
func Dump(fn *lua.LFunction) ([]byte, error) { return compile.Dump(fn.Proto) }

// Undump loads what [Dump] returned, and gives an error for any other bytes.
// The function's upvalues are nil, and in the same order as before.
func Undump(L *lua.LState, data []byte) (*lua.LFunction, error) {
	if !compile.IsDump(string(data)) {
		return nil, errors.New("not a dumped function")
	}
	return engine.Load(L, string(data), "")
}
