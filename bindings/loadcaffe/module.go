// Package loadcaffe is the Lua module loadcaffe, which makes an nn model of a
// Caffe one. Package core/caffe reads the files, and loadcaffe.lua picks the layers.
package loadcaffe

import (
	_ "embed"
	"sync"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/caffe"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module loadcaffe, for vm.Options. It needs the modules
// torch and nn, and cudnn for that backend. Requiring it also sets the global loadcaffe.
func Module() vm.Module { return module() }

const chunkName = "loadcaffe.lua"

//go:embed loadcaffe.lua
var source string

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name: "loadcaffe", Global: true, Requires: []string{"nn"}, Classes: []sig.Class{readerClass()},
		Lazy: []sig.Lazy{{Names: []string{"load", "Unconverted"}, Chunk: machine.Embedded(chunkName, source)}},
	}.Build()
})

const readerName = "loadcaffe.Reader"

// A reader gives the layers of a model one at a time, and lets go of each.
type reader struct {
	caffe.Net
	layer caffe.Layer
}

func (*reader) TypeName() string { return readerName }

func readerClass() sig.Class {
	const self = "reader:" + readerName
	return companion.Behind(chunkName, "loadcaffe", sig.Class{
		Name: readerName, Doc: "Reads a model.",
		New: sig.One("prototxt:string caffemodel:string", companion.Needing(machine.Files, func(c *sig.Call) error {
			net, err := caffe.Load(c.Env, c.String(0), c.String(1))
			if err != nil {
				return err
			}
			return c.ReturnObject(&reader{Net: *net}, nil)
		})),
		Methods: []sig.Func{
			sig.Method("isOld", self, "Tells whether the layers are in the older format.", func(c *sig.Call, r *reader) error { return c.ReturnBool(r.Old) }),
			sig.Method("next", self, "Moves to the next layer, if there is one.", func(c *sig.Call, r *reader) error {
				if len(r.Layers) == 0 {
					return c.ReturnBool(false)
				}
				r.layer, r.Layers[0], r.Layers = r.Layers[0], caffe.Layer{}, r.Layers[1:]
				return c.ReturnBool(true)
			}),
			sig.Method("field", self+" path:string [i:index=1]", "Returns a value of one of the layer's fields, or nothing.",
				func(c *sig.Call, r *reader) error {
					if values, i := r.layer.Fields[c.String(1)], c.Int(2); 0 <= i && i < len(values) {
						return c.ReturnString(values[i])
					}
					return nil
				}),
			sig.Method("blob", self+" i:index", "Returns one of the layer's tensors, or nothing.", func(c *sig.Call, r *reader) error {
				if i := c.Int(1); 0 <= i && i < len(r.layer.Blobs) {
					return c.ReturnObject(r.layer.Blobs[i], nil)
				}
				return nil
			}),
		},
	})
}
