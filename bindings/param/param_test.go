package param_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/wicklua/wick/bindings/param"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

func TestOptionsAreObeyed(t *testing.T) {
	m, err := vm.New(vm.Options{Modules: []vm.Module{torch.Module(), param.Module()}, Deny: host.Files, MaxAlloc: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	t.Chdir(t.TempDir())
	const prelude = "local param = require 'param'; local net = param.loadString('7767517 1 1\\nInput in 0 1 a'); "
	for call, want := range map[string]error{
		"param.load('m.param')":            fs.ErrPermission,
		"net:save('m.param')":              fs.ErrPermission,
		"param.parse(('0=1 '):rep(1e5))":   vm.ErrMemory,
		"param.loadString(('x'):rep(9e5))": vm.ErrMemory,

		"net.layers[1].params[9] = torch.ones(1e4):totable(); for i = 2, 200 do net.layers[i] = net.layers[1]:clone() end; net:text()": vm.ErrMemory,
		"net:add{type = 'Mine', weights = {torch.ones(1):expand(1e9)}}; net:clone()":                                                   vm.ErrMemory,
	} {
		if _, err := m.Eval(t.Context(), prelude+call); !errors.Is(err, want) {
			t.Errorf("%s: %v", call, err)
		}
	}
}
