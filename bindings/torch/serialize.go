package torch

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/tensor"
)

// registerTensors lets tensors and storages into containers, files and threads.
func registerTensors(_ *lua.LState, state *luat.State) {
	for typ := range tensor.NumTypes {
		state.Types.Add(t7.TensorType(typ))
		state.Types.Add(t7.StorageType(typ))
	}
}
