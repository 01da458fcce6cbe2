package all_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wicklua/wick/vm"
)

func TestAProgramsOwnFileComesBeforeANewModule(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"dataset", "param"} {
		for source, want := range map[string]string{
			"return {load = 'own ' .. ...}":                          "own " + name,
			"-- require 'NAME' loads this\nreturn {load = 'own'}":    "own",
			"local m = require('NAME')\nerror 'a script, no module'": "function",
			"return {": "error loading module",
		} {
			if err := os.WriteFile(name+".lua", []byte(strings.ReplaceAll(source, "NAME", name)), 0o600); err != nil {
				t.Fatal(err)
			}
			got, err := likeTheCommand(t, vm.Options{}).Eval(t.Context(), "package.path = '?.lua' return tostring(require('"+name+"').load)")
			if !strings.Contains(fmt.Sprint(got, err), want) {
				t.Errorf("with %q as %s.lua: got %v (%v), want %s", source, name, got, err, want)
			}
		}
	}
}
