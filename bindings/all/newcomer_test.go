package all_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

func TestAProgramsOwnFileComesBeforeANewModule(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"dataset", "param", "graph"} {
		for source, want := range map[string]string{
			"return {load = 'own ' .. ...}":                       "own " + name,
			"-- require 'NAME' loads this\nreturn {load = 'own'}": "own",
			"return {load = 'own', usage = [[require 'NAME']]}":   "own",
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

func TestAScriptIsNotTheModuleOfItsName(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("dataset.lua", []byte("package.path = './?.lua' return type(require('dataset').load)"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := likeTheCommand(t, vm.Options{}).RunFile(t.Context(), "dataset.lua")
	if err != nil || fmt.Sprint(got) != "[function]" {
		t.Errorf("got %v (%v), want the built-in module", got, err)
	}
}

func TestAMissingGlobalOfPenlightsGetsAdvice(t *testing.T) {
	m := likeTheCommand(t, vm.Options{Deny: host.Files})
	for source, want := range map[string]bool{"path.join('a')": true, "lapp ''": true, "pth.join('a')": false} {
		if _, err := m.Eval(t.Context(), source); strings.Contains(all.Advice(err), "wick install penlight") != want {
			t.Errorf("%v got the advice %q", err, all.Advice(err))
		}
	}
}
