package installer

import (
	"encoding/json"

	"github.com/wicklua/wick/bindings/internal/rocks"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// toolModule is for scripts/tools/install.lua alone. Its results are JSON.
func toolModule() vm.Module {
	return sig.Module{Name: "wick.installer", Funcs: []sig.Func{
		onStore("list", func(_ *sig.Call, store rocks.Store, _ []string) (listing, error) {
			installed, err := store.List()
			return listing{store.Folder, installed, rocks.Known()}, err
		}),
		onStore("install", func(c *sig.Call, store rocks.Store, sources []string) (rocks.Outcome, error) {
			return store.Install(c.Host.Context(), sources...)
		}),
		onStore("remove", func(c *sig.Call, store rocks.Store, names []string) ([]string, error) {
			return names, store.Remove(c.Host.Context(), names...)
		}),
	}}.Build()
}

type listing struct {
	Folder    string
	Installed []rocks.Rock
	Known     []string
}

func onStore[R any](name string, do func(*sig.Call, rocks.Store, []string) (R, error)) sig.Func {
	return sig.Function(name, "words:...", "Serves wick install.", func(c *sig.Call) error {
		if err := c.Host.Permit(machine.Files | machine.Processes | machine.Environment); err != nil {
			return err
		}
		folder, err := rocks.Home()
		if err != nil {
			return err
		}
		var words []string
		for _, word := range c.Rest() {
			words = append(words, word.String())
		}
		result, err := do(c, rocks.Store{Folder: folder, ReadSpec: readSpec}, words)
		if err != nil {
			return err
		}
		text, err := json.Marshal(result)
		if err != nil {
			return err
		}
		return c.ReturnString(string(text))
	})
}
