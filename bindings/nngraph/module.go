// Package nngraph is the Lua modules nngraph and graph: networks of any shape
// that has no cycle, and the directed graphs beneath them.
//
// All of it is Lua, in the folder lua. Checkpoints hold the graphs themselves,
// and scripts walk them, so the fields of nodes and the order of every walk are
// Torch7's. The order decides where each weight lies in getParameters.
package nngraph

import (
	"embed"
	"sync"

	"github.com/wicklua/wick/bindings/internal/scripted"
	"github.com/wicklua/wick/vm"
)

// Modules returns nngraph and graph, for vm.Options. They need the
// modules torch and nn. Requiring either also sets the global of its name.
func Modules() []vm.Module { return folder().Modules() }

//go:embed lua
var sources embed.FS

var folder = sync.OnceValue(func() *scripted.Folder {
	// Loading a saved graph must not change what calling a layer does, as
	// requiring nngraph does. So the classes are modules apart.
	return scripted.New(sources, map[string]string{
		"graph.Graph": "graph.classes", "graph.Node": "graph.classes", "graph.Edge": "graph.classes",
		"nngraph.": "nngraph.node", "nn.ModuleFromCriterion": "nngraph.node", "nn.gModule": "nngraph.gmodule",
	})
})
