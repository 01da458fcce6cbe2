package docs

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/docs/internal/reference"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

var update = flag.Bool("update", false, "rewrite the reference pages")

func TestReference(t *testing.T) {
	m, err := vm.New(vm.Options{Modules: all.Modules()})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	var modules []string
	for _, module := range all.Modules() {
		modules = append(modules, module.Name)
	}
	var manual *reference.Manual
	if err := m.Machine().Do(t.Context(), func(L *machine.Thread) error {
		libraries := []string{"_G", "bit", "coroutine", "debug", "io", "math", "os", "package", "string", "table"}
		manual = reference.New(L, libraries, modules)
		return nil
	}); err != nil {
		t.Fatal(err)
	}

	if *update {
		write(t, manual.Pages)
		return
	}
	if len(manual.Undocumented) > 0 {
		t.Errorf("these functions have no help: %v", manual.Undocumented)
	}
	if files, _ := os.ReadDir("reference"); len(files) != len(manual.Pages) {
		t.Errorf("there are %d pages, want %d: run go generate ./docs", len(files), len(manual.Pages))
	}
	for name, want := range manual.Pages {
		if got, _ := os.ReadFile(filepath.Join("reference", name)); string(got) != want {
			t.Errorf("reference/%s is stale: run go generate ./docs", name)
		}
	}
}

func write(t *testing.T, pages map[string]string) {
	if err := os.RemoveAll("reference"); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir("reference", 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range pages {
		if err := os.WriteFile(filepath.Join("reference", name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
