package vm_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/wicklua/wick/vm"
)

// TestMain fails the package if any test's VM leaves a goroutine after Close.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newVM(t testing.TB, options vm.Options) *vm.VM {
	t.Helper()
	m, err := vm.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	})
	return m
}

func set(t testing.TB, m *vm.VM, name string, value any) {
	t.Helper()
	if err := m.Set(name, value); err != nil {
		t.Fatal(err)
	}
}

func eval(t testing.TB, m *vm.VM, source string) []any {
	t.Helper()
	results, err := m.Eval(t.Context(), source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return results
}

// returns asserts the results of source.
func returns(t testing.TB, m *vm.VM, source string, want ...any) {
	t.Helper()
	if got := eval(t, m, source); !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n got %#v\nwant %#v", source, got, want)
	}
}

// fails asserts that source fails with the given text in its message.
func fails(t testing.TB, m *vm.VM, source, text string) {
	t.Helper()
	_ = failure(t, m, source, text)
}

// failure is fails, and returns the error.
func failure(t testing.TB, m *vm.VM, source, text string) *vm.Error {
	t.Helper()
	_, err := m.Eval(t.Context(), source)
	e, ok := errors.AsType[*vm.Error](err)
	if !ok || !strings.Contains(e.Message, text) {
		t.Fatalf("%.200s\n got %v\nwant an error with %q", source, err, text)
	}
	return e
}
