package companion

import (
	"fmt"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// Colors returns the ANSI codes: red is plain, Red is bold and _red is the background.
func Colors(L *machine.Thread) *machine.Table {
	codes := machine.NewTable(0, 25)
	codes.SetString("none", machine.String("\x1b[0m"))
	for i, name := range []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"} {
		codes.SetString(name, machine.String(fmt.Sprintf("\x1b[0;3%dm", i)))
		codes.SetString(strings.ToUpper(name[:1])+name[1:], machine.String(fmt.Sprintf("\x1b[1;3%dm", i)))
		codes.SetString("_"+name, machine.String(fmt.Sprintf("\x1b[4%dm", i)))
	}
	return codes
}
