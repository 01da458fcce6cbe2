package sys

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func shellFunctions() []sig.Func {
	ls := func(name, command string) sig.Func {
		return sig.Function(name, "[names:string]", "Returns what '"+command+"' prints for names, which may hold wildcards.",
			companion.Needing(machine.Files, func(c *sig.Call) error { return capture(c, command+operands(c.String(0)), "*a") }))
	}
	return []sig.Func{
		sig.Function("execute", "command:string", "Runs a shell command, and returns its output and its errors, trimmed.",
			func(c *sig.Call) error { return capture(c, c.String(0), "*a") }),
		sig.Function("fexecute", "command:string [format:string='*a']",
			"Is sys.execute, but returns only what file:read takes of the output for format.",
			func(c *sig.Call) error { return capture(c, c.String(0), c.String(1)) }),
		ls("ls", "ls"), ls("ll", "ls -l"), ls("la", "ls -a"), ls("lla", "ls -la"),
	}
}

// capture goes through io.popen, which flushes the script's files first and
// knows how to stop a child.
func capture(c *sig.Call, command, format string) error {
	L := c.L
	pipe, problem := luacall.Pair(L, luacall.Member(L, "io", "popen"), machine.String(command+" 2>&1"))
	if pipe.IsNil() {
		return errors.New(problem.Text())
	}
	read := L.Field(pipe, "read")
	output := L.CallFirst(read, pipe, machine.String(format))
	L.CallFirst(read, pipe, machine.String("*a")) // The command must not meet a closed pipe.
	L.CallFirst(L.Field(pipe, "close"), pipe)
	if text, ok := output.AsString(); ok {
		output = machine.String(strings.Trim(text, " \t\n\v\f\r"))
	}
	return c.Return(output)
}

// operands turns the name of one file, or several names, options and
// wildcards, into words in which the shell finds nothing to run.
func operands(text string) string {
	if _, err := os.Lstat(text); err == nil {
		return " -- " + quote(text)
	}
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		matches, _ := filepath.Glob(word) // A malformed wildcard is a name, as in the shell.
		if matches == nil {
			matches = []string{word}
		}
		for _, match := range matches {
			line.WriteString(" " + quote(match))
		}
	}
	return line.String()
}

func quote(word string) string {
	if runtime.GOOS == "windows" {
		return `"` + strings.ReplaceAll(word, `"`, "") + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
