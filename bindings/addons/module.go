// Package addons is the small Lua modules that stand for packages with C in
// them: nnx, inn, stn, display, lua-utf8 and csvigo's libcsvigo.
package addons

import (
	"embed"
	"sync"

	"github.com/wicklua/wick/bindings/internal/scripted"
	"github.com/wicklua/wick/vm"
)

// Modules returns them all, for vm.Options. They need the modules torch and nn.
func Modules() []vm.Module { return append(folder().Modules(), csvigo()) }

//go:embed lua
var sources embed.FS

var folder = sync.OnceValue(func() *scripted.Folder {
	return scripted.New(sources, map[string]string{
		"inn.":                              "inn",
		"nn.SpatialReSampling":              "nnx",
		"nn.BilinearSamplerBHWD":            "stn",
		"nn.AffineGridGeneratorBHWD":        "stn",
		"nn.AffineTransformMatrixGenerator": "stn",
	}, unicodeModule())
})
