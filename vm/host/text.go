package host

import (
	"errors"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/number"
)

// FormatNumber returns a number as Lua prints it, which is C's "%.14g".
func FormatNumber(f float64) string { return number.Format(f) }

// ParseNumber reads a number as tonumber does.
func ParseNumber(s string) (float64, bool) { return number.Parse(s) }

// ToString returns a value as tostring does, through __tostring if it has one.
func ToString(L *lua.LState, v lua.LValue) string {
	if method := L.GetMetaField(v, "__tostring"); method != lua.LNil {
		L.Push(method)
		L.Push(v)
		if v = callForOne(L, 1); !lua.LVCanConvToString(v) {
			Raise(L, errors.New("'__tostring' must return a string"))
		}
	}
	if n, ok := v.(lua.LNumber); ok {
		return number.Format(float64(n))
	}
	if fn, ok := v.(*lua.LFunction); ok && fn.IsG {
		return fmt.Sprintf("function: builtin: %p", fn) // By this word, Penlight knows LuaJIT's os.execute.
	}
	return v.String()
}
