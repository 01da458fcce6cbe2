package debuglib

import (
	"github.com/wicklua/wick/vm/machine"
)

// thread returns the coroutine that is the first argument, or else the running
// one, and the position of the next argument.
func thread(L *machine.Thread) (*machine.Thread, int) {
	if co := L.Get(1).Thread(); co != nil {
		return co, 2
	}
	return L, 1
}

func traceback(L *machine.Thread) int {
	s, n := thread(L)
	message, isText := L.Get(n).ToText()
	if !isText && L.Top() >= n {
		return L.Return(L.Get(n))
	}
	if isText {
		message += "\n"
	}
	level := 0
	if s == L {
		level = 1
	}
	return L.Return(machine.String(message + s.Trace(max(L.OptInt(n+1, level), 0)).String()))
}

func getinfo(L *machine.Thread) int {
	s, n := thread(L)
	var site machine.Site
	fn, isFunction := L.Get(n).AsFunction()
	if !isFunction {
		if !L.Get(n).IsText() {
			L.ArgError(n, "function or level expected")
		}
		frame, ok := s.Level(L.CheckInt(n))
		if !ok {
			return L.Return(machine.Nil)
		}
		fn, site = frame.Function(), frame.Site()
	}
	info := machine.NewTable(0, 8)
	for _, option := range L.OptString(n+1, "flnSu") {
		switch option {
		case 'S':
			describeSource(info, fn)
		case 'l':
			line := site.Position().Line
			if line == 0 {
				line = -1
			}
			info.SetString("currentline", machine.Int(line))
		case 'n':
			name := site.Name()
			info.SetString("namewhat", machine.String(name.Kind))
			if name.Kind != "" {
				info.SetString("name", machine.String(name.Name))
			}
		case 'u':
			describeParameters(info, fn)
		case 'f':
			info.SetString("func", fn.Value())
		case 'L':
			info.SetString("activelines", activeLines(fn))
		default:
			L.ArgError(n+1, "invalid option")
		}
	}
	return L.Return(info.Value())
}

func describeSource(info *machine.Table, fn *machine.Function) {
	source, short, what, first, last := "=[C]", "[C]", "C", -1, -1
	if proto := fn.Proto(); !fn.IsNative() {
		source, short, what, first, last = proto.Chunk.Name, proto.Chunk.File, "Lua", proto.Line, proto.LastLine
		if first == 0 {
			what = "main"
		}
	}
	info.SetString("source", machine.String(source))
	info.SetString("short_src", machine.String(short))
	info.SetString("what", machine.String(what))
	info.SetString("linedefined", machine.Int(first))
	info.SetString("lastlinedefined", machine.Int(last))
}

func describeParameters(info *machine.Table, fn *machine.Function) {
	upvalues, parameters, vararg := 0, 0, true
	if !fn.IsNative() {
		upvalues, parameters, vararg = len(fn.Upvalues()), fn.Proto().Params, fn.Proto().IsVararg
	}
	info.SetString("nups", machine.Int(upvalues))
	info.SetString("nparams", machine.Int(parameters))
	info.SetString("isvararg", machine.Bool(vararg))
}

func activeLines(fn *machine.Function) machine.Value {
	if fn.IsNative() {
		return machine.Nil
	}
	lines := machine.NewTable(0, 0)
	for _, i := range fn.Proto().Code {
		lines.SetInt(int(i.Line), machine.True)
	}
	return lines.Value()
}

// local finds the variable that the arguments name, or returns nil. A negative number names an extra argument.
func local(L *machine.Thread) *machine.Variable {
	s, n := thread(L)
	frame, ok := s.Level(L.CheckInt(n))
	if !ok {
		L.ArgError(n, "level out of range")
	}
	variables, i := frame.Locals(), L.CheckInt(n+1)
	if i < 0 {
		variables, i = frame.Varargs(), -i
	}
	if i < 1 || i > len(variables) {
		return nil
	}
	return &variables[i-1]
}

func getlocal(L *machine.Thread) int {
	_, at := thread(L)
	if fn := L.Get(at).Function(); fn != nil {
		if n := L.CheckInt(at + 1); !fn.IsNative() && 1 <= n && n <= fn.Proto().Params {
			return L.Return(machine.String(fn.Proto().Locals[n-1].Name))
		}
	} else if v := local(L); v != nil {
		return L.Return(machine.String(v.Name), v.Get())
	}
	return L.Return(machine.Nil)
}

func setlocal(L *machine.Thread) int {
	_, n := thread(L)
	value, v := L.CheckAny(n+2), local(L)
	if v == nil {
		return L.Return(machine.Nil)
	}
	v.Set(value)
	return L.Return(machine.String(v.Name))
}
