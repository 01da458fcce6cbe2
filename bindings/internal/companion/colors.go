package companion

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Colors returns the ANSI codes: red is plain, Red is bold and _red is the background.
func Colors(L *lua.LState) *lua.LTable {
	codes := L.CreateTable(0, 25)
	codes.RawSetString("none", lua.LString("\x1b[0m"))
	for i, name := range []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"} {
		codes.RawSetString(name, lua.LString(fmt.Sprintf("\x1b[0;3%dm", i)))
		codes.RawSetString(strings.ToUpper(name[:1])+name[1:], lua.LString(fmt.Sprintf("\x1b[1;3%dm", i)))
		codes.RawSetString("_"+name, lua.LString(fmt.Sprintf("\x1b[4%dm", i)))
	}
	return codes
}
