package debuglib

import (
	"fmt"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// commands is Lua 5.1's own debug.debug, which sees only globals. Package repl puts the debugger in its place.
func commands(L *machine.Thread) int {
	problems, stdin := L.Runtime().Stderr(), L.Field(L.Require("io"), "stdin")
	for {
		fmt.Fprint(problems, "lua_debug> ")
		line, ok := L.CallFirst(L.Field(stdin, "read"), stdin).AsString()
		if !ok || strings.TrimSpace(line) == "cont" {
			return 0
		}
		chunk, err := L.Load(line, "=(debug command)")
		if err == nil {
			L.Push(chunk.Value())
			err = L.Try(0, 0)
		}
		if L.Check(L.Runtime().Interrupted()); err != nil {
			fmt.Fprintln(problems, err)
		}
	}
}
