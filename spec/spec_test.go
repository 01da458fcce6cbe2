// Package spec runs the behaviour tests that are written in Lua. Each file in
// a folder below this one is a subtest, and each of its cases a subtest of that.
package spec

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/vm"
)

func TestSpecs(t *testing.T) {
	files, err := filepath.Glob("*/*.lua")
	if err != nil || len(files) == 0 {
		t.Fatalf("no specs: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.ToSlash(file), ".lua"), func(t *testing.T) {
			t.Parallel()
			run(t, file)
		})
	}
}

func run(t *testing.T, file string) {
	cases := 0
	harness := vm.Module{Name: "harness", Open: func(L *lua.LState) int {
		module := L.NewTable()
		module.RawSetString("folder", lua.LString(t.TempDir()))
		module.RawSetString("report", L.NewFunction(func(L *lua.LState) int {
			cases++
			name, outcome, detail := L.CheckString(1), L.CheckString(2), L.OptString(3, "")
			t.Run(name, func(t *testing.T) {
				switch outcome {
				case "failed":
					t.Error(detail)
				case "skipped":
					t.Skip(detail)
				}
			})
			return 0
		}))
		L.Push(module)
		return 1
	}}
	m, err := vm.New(vm.Options{
		Modules: append(all.Modules(), harness),
		FS:      os.DirFS("."),
		Stdin:   strings.NewReader(""),
		Stdout:  t.Output(),
		Stderr:  t.Output(),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()

	// The deadline only turns a hang into a failure with a Lua traceback.
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	if _, err = m.Eval(ctx, "require 'torch'"); err == nil {
		_, err = m.RunFile(ctx, file)
	}
	if failure, ok := errors.AsType[*vm.Error](err); ok {
		t.Fatalf("%v\n%s", err, failure.Traceback())
	}
	if err != nil || cases == 0 {
		t.Fatalf("%d cases ran, error %v", cases, err)
	}
}
