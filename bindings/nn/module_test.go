package nn

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/vm"
)

func newVM(t testing.TB) *vm.VM {
	t.Helper()
	return luatest.Start(t, vm.Options{Modules: []vm.Module{torch.Module(), Module()}, Stdout: t.Output()}, "")
}

func TestEachTopicLoadsAloneAndDefinesItsNames(t *testing.T) {
	var listed []string
	for _, topic := range topics {
		listed = append(listed, strings.Fields(topic.names)...)
		luatest.Eval(t, newVM(t), `require 'nn'
			assert(next(nn) == nil, 'a topic was loaded early')
			for name in ([[`+topic.names+`]]):gmatch('%w+') do assert(nn[name], name .. ' is not defined') end`)
	}
	luatest.Eval(t, newVM(t), `require 'nn'
		for name in pairs(nn) do assert((' `+strings.Join(listed, " ")+` '):find(' ' .. name .. ' '), name .. ' is not listed') end`)

	manual, err := os.ReadFile("../../docs/nn.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.DeleteFunc(listed, func(name string) bool { return name == "Module" || name == "Container" || name == "Criterion" }) {
		if !strings.Contains(string(manual), "`"+name+"`") && !strings.Contains(string(manual), "`nn."+name) {
			t.Errorf("the manual does not have nn.%s", name)
		}
	}
}
