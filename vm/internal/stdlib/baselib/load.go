package baselib

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
)

func baseLoad(L *lua.LState) int {
	source, isText := args.Text(L.Get(1))
	name := source
	if !isText {
		var failure *engine.Failure
		if source, failure = gather(L, args.Function(L, 1)); failure != nil {
			return loadFailed(L, failure)
		}
		name = "=(load)"
	}
	return load(L, source, args.OptString(L, 2, name), 3)
}

// gather joins the strings that reader returns, up to an empty one or nil.
func gather(L *lua.LState, reader *lua.LFunction) (string, *engine.Failure) {
	source := args.Builder{L: L}
	for {
		L.Push(reader)
		if failure := engine.Of(L).Try(L, 0, 1); failure != nil {
			return "", failure
		}
		result := L.Get(-1)
		L.Pop(1)
		piece, isText := args.Text(result)
		if !isText && result != lua.LNil {
			return "", &engine.Failure{Value: lua.LString("reader function must return a string")}
		}
		if piece == "" {
			return source.String(), nil
		}
		source.Add(piece)
	}
}

// load returns what load does. The arguments mode and env start at position n.
func load(L *lua.LState, source, name string, n int) int {
	kind := "t"
	if compile.IsDump(source) {
		kind = "b"
	}
	if !strings.Contains(args.OptString(L, n, kind), kind) {
		return loadFailed(L, errors.New("attempt to load chunk with wrong mode"))
	}
	fn, err := engine.Load(L, source, name)
	if err != nil {
		return loadFailed(L, err)
	}
	if env, ok := L.Get(n + 1).(*lua.LTable); ok {
		fn.Env = env
	}
	return args.Return(L, fn)
}

func loadFailed(L *lua.LState, err error) int {
	args.Check(L, host.Of(L).Interrupted())
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		return args.Return(L, lua.LNil, failure.Value)
	}
	return args.Return(L, lua.LNil, lua.LString(err.Error()))
}

func baseLoadfile(L *lua.LState) int {
	source, name, err := readChunk(L)
	if err != nil {
		return loadFailed(L, err)
	}
	return load(L, source, name, 2)
}

func baseDofile(L *lua.LState) int {
	source, name, err := readChunk(L)
	args.Check(L, err)
	fn, err := engine.Load(L, source, name)
	if err != nil {
		engine.Rethrow(L, engine.Unloadable(err))
	}
	L.SetTop(0)
	L.Push(fn)
	L.Call(0, lua.MultRet)
	return L.GetTop()
}

// readChunk reads the file that the first argument names, or standard input.
func readChunk(L *lua.LState) (source, name string, err error) {
	if !args.Missing(L, 1) {
		path := args.String(L, 1)
		source, err = system.ReadSource(L, path)
		return source, "@" + path, err
	}
	// Only the io library knows what it has read ahead.
	stdin := L.GetField(L.GetField(L.GetField(L.G.Registry, "_LOADED"), "io"), "stdin")
	L.Push(L.GetField(stdin, "read"))
	L.Push(stdin)
	L.Push(lua.LString("*a"))
	L.Call(2, 2)
	text, problem := L.Get(-2), L.Get(-1)
	L.Pop(2)
	if text == lua.LNil {
		return "", "", fmt.Errorf("cannot read stdin: %s", problem)
	}
	return lua.LVAsString(text), "=stdin", nil
}

// target returns the function that getfenv or setfenv is asked about, or nil for level 0.
func target(L *lua.LState) *lua.LFunction {
	if fn, ok := L.Get(1).(*lua.LFunction); ok {
		return fn
	}
	level := args.OptInt(L, 1, 1)
	if level == 0 {
		return nil
	}
	frame, ok := engine.StrandOf(L).Level(level)
	if !ok {
		args.Error(L, 1, "invalid level")
	}
	return frame.Function()
}

func baseGetfenv(L *lua.LState) int {
	if fn := target(L); fn != nil && !fn.IsG {
		return args.Return(L, fn.Env)
	}
	return args.Return(L, L.Env)
}

func baseSetfenv(L *lua.LState) int {
	env, fn := args.Table(L, 2), target(L)
	if fn == nil {
		engine.StrandOf(L).SetEnv(env)
		return 0
	}
	if fn.IsG {
		args.Errorf(L, "'setfenv' cannot change environment of given object")
	}
	fn.Env = env
	return args.Return(L, fn)
}
