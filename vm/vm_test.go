package vm_test

import (
	"reflect"
	"testing"

	"github.com/wicklua/wick/vm"
)

func TestCaughtErrorKeepsUpvaluesShared(t *testing.T) {
	m, err := vm.New(vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	got, err := m.Eval(t.Context(), `
		local n = 0
		local function bump() n = n + 1 end
		for i = 1, 3 do pcall(function() local function f() error("x") end f() end) bump() end
		return n, pcall(math.abs, -1)`)
	if want := []any{3.0, true, 1.0}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
