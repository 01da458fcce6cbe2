package baselib

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
	"github.com/wicklua/wick/vm/machine"
)

func baseLoad(L *machine.Thread) int {
	source, isText := L.Get(1).ToText()
	name := source
	if !isText {
		var err error
		if source, err = gather(L, L.CheckFunction(1)); err != nil {
			return loadFailed(L, err)
		}
		name = "=(load)"
	}
	return load(L, source, L.OptString(2, name), 3)
}

// gather joins the strings that reader returns, up to an empty one or nil.
func gather(L *machine.Thread, reader *machine.Function) (string, error) {
	source := args.Builder{L: L}
	for {
		L.Push(reader.Value())
		if err := L.Try(0, 1); err != nil {
			return "", err
		}
		result := L.Get(-1)
		L.Pop(1)
		piece, isText := result.ToText()
		if !isText && !result.IsNil() {
			return "", errors.New("reader function must return a string")
		}
		if piece == "" {
			return source.String(), nil
		}
		source.Add(piece)
	}
}

// load returns what load does. The arguments mode and env start at position n.
func load(L *machine.Thread, source, name string, n int) int {
	kind := "t"
	if machine.IsDump(source) {
		kind = "b"
	}
	if !strings.Contains(L.OptString(n, kind), kind) {
		return loadFailed(L, errors.New("attempt to load chunk with wrong mode"))
	}
	fn, err := L.Load(source, name)
	if err != nil {
		return loadFailed(L, err)
	}
	if env, ok := L.Get(n + 1).AsTable(); ok {
		L.SetEnvOf(fn.Value(), env)
	}
	return L.Return(fn.Value())
}

func loadFailed(L *machine.Thread, err error) int {
	L.Check(L.Runtime().Interrupted())
	if failure, ok := errors.AsType[*machine.Failure](err); ok {
		return L.Return(machine.Nil, failure.Value)
	}
	return L.Return(machine.Nil, machine.String(err.Error()))
}

func baseLoadfile(L *machine.Thread) int {
	source, name, err := readChunk(L)
	if err != nil {
		return loadFailed(L, err)
	}
	return load(L, source, name, 2)
}

func baseDofile(L *machine.Thread) int {
	source, name, err := readChunk(L)
	L.Check(err)
	fn, err := L.Load(source, name)
	if err != nil {
		L.Raise(machine.Bare(err))
	}
	L.Push(fn.Value())
	return L.CallThen(0, machine.MultRet, nil)
}

// readChunk reads the file that the first argument names, or standard input.
func readChunk(L *machine.Thread) (source, name string, err error) {
	if !L.Get(1).IsNil() {
		path := L.CheckString(1)
		source, err = system.ReadSource(L, path)
		return source, "@" + path, err
	}
	// Only the io library knows what it has read ahead.
	stdin := L.Field(L.Field(L.Runtime().Loaded().Value(), "io"), "stdin")
	L.Push(L.Field(stdin, "read"))
	L.Push(stdin)
	L.Push(machine.String("*a"))
	L.Call(2, 2)
	text, problem := L.Get(-2), L.Get(-1)
	L.Pop(2)
	if text.IsNil() {
		return "", "", fmt.Errorf("cannot read stdin: %s", problem)
	}
	return text.Text(), "=stdin", nil
}

// target returns the function that getfenv or setfenv is asked about, or nil for level 0.
func target(L *machine.Thread) *machine.Function {
	if fn, ok := L.Get(1).AsFunction(); ok {
		return fn
	}
	level := L.OptInt(1, 1)
	if level == 0 {
		return nil
	}
	frame, ok := L.Level(level)
	if !ok {
		L.ArgError(1, "invalid level")
	}
	return frame.Function()
}

func baseGetfenv(L *machine.Thread) int {
	if fn := target(L); fn != nil && !fn.IsNative() {
		return L.Return(L.EnvOf(fn.Value()).Value())
	}
	return L.Return(L.Env().Value())
}

func baseSetfenv(L *machine.Thread) int {
	env, fn := L.CheckTable(2), target(L)
	if fn == nil {
		L.SetEnvOf(L.Value(), env)
		return 0
	}
	if fn.IsNative() {
		L.Errorf("'setfenv' cannot change environment of given object")
	}
	L.SetEnvOf(fn.Value(), env)
	return L.Return(fn.Value())
}
