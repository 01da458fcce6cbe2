package torch

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// maxThreads bounds the goroutines that one operation starts.
const maxThreads = 1024

func settingFunctions() []sig.Func {
	return []sig.Func{
		{Name: "setdefaulttensortype", Doc: "Chooses the type of torch.Tensor and torch.Storage, and of what torch.zeros and its kin make.",
			Forms: sig.One("name:string", func(c *sig.Call) error {
				typ, err := tensorType(c, c.String(0))
				if torch, ok := c.L.Require("torch").AsTable(); ok && err == nil {
					setDefaultType(c, torch, typ)
				}
				return err
			})},
		{Name: "getdefaulttensortype", Doc: "Returns the class name of torch.Tensor.",
			Forms: sig.One("", func(c *sig.Call) error { return c.ReturnString(c.DefaultType.TensorName()) })},
		{Name: "setnumthreads", Doc: "Sets how many cores a large operation may use. Results do not depend on it.",
			Forms: sig.One("n:int", func(c *sig.Call) error {
				c.Env.Threads = min(max(c.Int(0), 1), maxThreads)
				return nil
			})},
		{Name: "getnumthreads", Doc: "Returns how many cores a large operation may use.",
			Forms: sig.One("", func(c *sig.Call) error { return c.ReturnInt(c.Env.Workers()) })},
		{Name: "getnumcores", Doc: "Returns how many cores the process can run on.",
			Forms: sig.One("", func(c *sig.Call) error { return c.ReturnInt(runtime.NumCPU()) })},
		{Name: "setheaptracking", Doc: "Only sets torch._heaptracking: the collector always knows how large tensors are.",
			Forms: sig.One("enabled:bool", func(c *sig.Call) error {
				c.L.SetField(c.L.Require("torch"), "_heaptracking", c.Value(0))
				return nil
			})},
		{Name: "updateerrorhandlers", Doc: "Does nothing: errors need no setting up in a new thread.", Forms: sig.One("", doNothing)},
		{Name: "updatethreadlocals", Doc: "Does nothing: no setting is local to a system thread.", Forms: sig.One("", doNothing)},
	}
}

func setDefaultType(c *sig.Call, torch *machine.Table, typ tensor.Type) {
	torch.SetString("Tensor", luat.Constructor(c.Defined(c.L, typ.TensorName())))
	torch.SetString("Storage", luat.Constructor(c.Defined(c.L, typ.StorageName())))
	c.DefaultType = typ
}

// tensorType returns the element type of the tensor class called name, which
// may be one of the other names that cutorch gives.
func tensorType(c *sig.Call, name string) (tensor.Type, error) {
	class := c.Defined(c.L, name)
	for typ := range tensor.NumTypes {
		if name == typ.TensorName() || class != nil && class == c.Defined(c.L, typ.TensorName()) {
			return typ, nil
		}
	}
	switch {
	case class == nil && strings.HasPrefix(name, "torch.Cuda"):
		return 0, fmt.Errorf("%s needs require 'cutorch', which runs it on the CPU", name)
	case strings.HasPrefix(name, "torch.Cl"):
		return 0, fmt.Errorf("%s needs a GPU, and wick runs on the CPU", name)
	}
	return 0, fmt.Errorf("%q is not a tensor type, such as \"torch.FloatTensor\"", name)
}
