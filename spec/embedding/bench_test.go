package embedding_test

import (
	"testing"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/vm"
)

// BenchmarkNew times making a VM, using torch in it and closing it.
func BenchmarkNew(b *testing.B) {
	for _, c := range []struct {
		name    string
		modules []vm.Module
	}{{"torch", []vm.Module{torch.Module()}}, {"all", all.Modules()}} {
		b.Run("modules="+c.name, func(b *testing.B) {
			for b.Loop() {
				m, err := vm.New(vm.Options{Modules: c.modules})
				if err != nil {
					b.Fatal(err)
				}
				if _, err := m.Eval(b.Context(), "return require('torch').ones(2):sum()"); err != nil {
					b.Fatal(err)
				}
				m.Close()
			}
		})
	}
}
