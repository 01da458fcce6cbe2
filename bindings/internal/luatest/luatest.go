// Package luatest is what the tests of bindings have in common.
package luatest

import (
	"testing"

	"github.com/wicklua/wick/vm"
)

// Start returns a VM that has run setup, and closes with the test.
func Start(t testing.TB, options vm.Options, setup string) *vm.VM {
	t.Helper()
	m, err := vm.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	Eval(t, m, setup)
	return m
}

// Eval returns the results of source, and ends the test if that fails.
func Eval(t testing.TB, m *vm.VM, source string) []any {
	t.Helper()
	results, err := m.Eval(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return results
}
