package debuglib

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// stack returns the stack of the coroutine that is the first argument, or else
// the running one, and the position of the next argument.
func stack(L *lua.LState) (*engine.Strand, int) {
	if c, ok := L.Get(1).(*engine.Coroutine); ok {
		return engine.Of(L).Stack(c), 2
	}
	return engine.StrandOf(L), 1
}

func traceback(L *lua.LState) int {
	s, n := stack(L)
	message, isText := args.Text(L.Get(n))
	if !isText && L.GetTop() >= n {
		return args.Return(L, L.Get(n))
	}
	if isText {
		message += "\n"
	}
	level := 0
	if s == engine.StrandOf(L) {
		level = 1
	}
	return args.Return(L, lua.LString(message+s.Trace(max(args.OptInt(L, n+1, level), 0)).String()))
}

func getinfo(L *lua.LState) int {
	s, n := stack(L)
	var site engine.Site
	fn, isFunction := L.Get(n).(*lua.LFunction)
	if !isFunction {
		if !lua.LVCanConvToString(L.Get(n)) {
			args.Error(L, n, "function or level expected")
		}
		frame, ok := s.Level(args.Int(L, n))
		if !ok {
			return args.Return(L, lua.LNil)
		}
		fn, site = frame.Function(), frame.Site()
	}
	info := L.CreateTable(0, 8)
	for _, option := range args.OptString(L, n+1, "flnSu") {
		switch option {
		case 'S':
			describeSource(info, fn)
		case 'l':
			line := site.Position().Line
			if line == 0 {
				line = -1
			}
			info.RawSetString("currentline", lua.LNumber(line))
		case 'n':
			name := site.Name()
			info.RawSetString("namewhat", lua.LString(name.Kind))
			if name.Kind != "" {
				info.RawSetString("name", lua.LString(name.Name))
			}
		case 'u':
			describeParameters(info, fn)
		case 'f':
			info.RawSetString("func", fn)
		case 'L':
			info.RawSetString("activelines", activeLines(L, fn))
		default:
			args.Error(L, n+1, "invalid option")
		}
	}
	return args.Return(L, info)
}

func describeSource(info *lua.LTable, fn *lua.LFunction) {
	source, short, what, first, last := "=[C]", "[C]", "C", -1, -1
	if proto := fn.Proto; !fn.IsG {
		source, short, what, first, last = "="+proto.SourceName, proto.SourceName, "Lua", proto.LineDefined, proto.LastLineDefined
		if origin := bytecode.OriginOf(proto); origin != nil {
			source = origin.Chunk
		}
		if first == 0 {
			what = "main"
		}
	}
	info.RawSetString("source", lua.LString(source))
	info.RawSetString("short_src", lua.LString(short))
	info.RawSetString("what", lua.LString(what))
	info.RawSetString("linedefined", lua.LNumber(first))
	info.RawSetString("lastlinedefined", lua.LNumber(last))
}

func describeParameters(info *lua.LTable, fn *lua.LFunction) {
	upvalues, parameters, vararg := 0, 0, true
	if !fn.IsG {
		upvalues, parameters, vararg = len(fn.Upvalues), int(fn.Proto.NumParameters), fn.Proto.IsVarArg != 0
	}
	info.RawSetString("nups", lua.LNumber(upvalues))
	info.RawSetString("nparams", lua.LNumber(parameters))
	info.RawSetString("isvararg", lua.LBool(vararg))
}

func activeLines(L *lua.LState, fn *lua.LFunction) lua.LValue {
	if fn.IsG {
		return lua.LNil
	}
	lines := L.CreateTable(0, 0)
	for _, line := range fn.Proto.DbgSourcePositions {
		lines.RawSetInt(line, lua.LTrue)
	}
	return lines
}

// local finds the variable that the arguments name. Its name is "" if there is none.
func local(L *lua.LState) (frame engine.Frame, register int, name string) {
	s, n := stack(L)
	frame, ok := s.Level(args.Int(L, n))
	if !ok {
		args.Error(L, n, "level out of range")
	}
	left := args.Int(L, n+1)
	for register, name := range frame.Locals() {
		// Of the compiler's own variables, Lua shows only those of loops.
		if !strings.HasPrefix(name, "(") || strings.HasPrefix(name, "(for ") {
			if left--; left == 0 {
				return frame, register, name
			}
		}
	}
	return frame, 0, ""
}

func getlocal(L *lua.LState) int {
	if fn, ok := L.Get(1).(*lua.LFunction); ok {
		if n := args.Int(L, 2); !fn.IsG && 1 <= n && n <= int(fn.Proto.NumParameters) {
			return args.Return(L, lua.LString(fn.Proto.DbgLocals[n-1].Name))
		}
	} else if frame, register, name := local(L); name != "" {
		return args.Return(L, lua.LString(name), frame.Register(register))
	}
	return args.Return(L, lua.LNil)
}

func setlocal(L *lua.LState) int {
	_, n := stack(L)
	value := args.Any(L, n+2)
	frame, register, name := local(L)
	if name == "" {
		return args.Return(L, lua.LNil)
	}
	frame.SetRegister(register, value)
	return args.Return(L, lua.LString(name))
}
