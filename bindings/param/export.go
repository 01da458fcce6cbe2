package param

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/machine"
)

//go:embed lua/*.lua
var sources embed.FS

// exportFuncs are written in Lua, as nn's layers are. Each file of the folder
// lua gets what those before it returned, and the last returns the functions.
func exportFuncs() []sig.Func {
	var chunks []*machine.Chunk
	for _, file := range []string{"rules", "foreign", "trace", "export"} {
		source, err := sources.ReadFile("lua/" + file + ".lua")
		if err != nil {
			panic(err) // the files are part of the binary
		}
		chunks = append(chunks, machine.Embedded("param/"+file+".lua", string(source)))
	}
	declare := func(name, params, doc string) sig.Func {
		return sig.Function(name, params, doc, func(c *sig.Call) error {
			parts := []machine.Value{c.Wrap(c.L, newNetView(new(param.Net))).Value()}
			for _, chunk := range chunks {
				parts = append(parts, chunk.Call(c.L, parts...))
			}
			arguments := []machine.Value{machine.String(name)}
			for i := range strings.Fields(params) {
				arguments = append(arguments, c.Value(i))
			}
			results := luacall.All(c.L, parts[len(parts)-1], arguments...)
			if !results[0].Truth() {
				return errors.New(results[1].Text())
			}
			if n, ok := luat.Unwrap[*netView](results[1]); ok {
				net, err := reread(c.Env, n.net)
				if err != nil {
					return err
				}
				results[1] = c.Wrap(c.L, newNetView(net)).Value()
			}
			return c.Return(results[1:]...)
		})
	}
	return []sig.Func{
		declare("fromNN", "model:table inputs:"+sizesKind,
			"Returns an nn model, in evaluation mode, as a param.Net, and the largest difference between their outputs. inputs is the size of one sample, or a list of them."),
		declare("export", "model:table path:string inputs:"+sizesKind,
			"Writes what fromNN makes to a .onnx file, or to a .param file with a .bin beside it, and returns the same."),
		declare("parameters", "model:table",
			"Returns an nn model's weights and running statistics under the names, and in the shapes, that PyTorch gives them."),
	}
}

// reread returns a net as it would come from its files. No script holds its
// weights, so a run need not look through them for changes.
func reread(env *work.Env, n *param.Net) (*param.Net, error) {
	var graph, weights bytes.Buffer
	if err := cmp.Or(n.WriteText(env, &graph), n.WriteWeights(env, &weights)); err != nil {
		return nil, err
	}
	fresh, err := param.ParseGraph(env, graph.Bytes())
	if err != nil {
		return nil, err
	}
	return fresh, fresh.ParseWeights(env, weights.Bytes())
}
