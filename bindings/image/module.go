// Package image is the Lua module image: Torch7's functions for loading, saving,
// transforming and showing pictures.
//
// Those that loop over pixels are packages bindings/internal/picture and its codec. Those that
// take tables of options, or are a few tensor operations, are in the folder lua.
// They reach Go through the functions whose names start with an underscore.
package image

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module image, for vm.Options. It needs the modules torch,
// xlua and dok. Requiring it also sets the global image.
func Module() vm.Module { return module() }

//go:embed lua/*.lua
var sources embed.FS

// topics lists each file of the folder lua with the names that it defines.
var topics = []struct{ file, names string }{
	{"files", "supported_filetypes"},
	{"affine", "affinetransform"},
	{"kernels", "gaussian gaussian1D laplacian convolve gaussianpyramid lcn erode dilate"},
	{"colormaps", "colormap jetColormap y2jet"},
	{"drawing", "drawText drawRect"},
	{"display", "minmax toDisplayTensor display"},
}

var module = sync.OnceValue(func() vm.Module {
	declared := sig.Module{
		Name: "image", Global: true, Requires: []string{"torch", "xlua", "dok"},
		Funcs: slices.Concat(fileFuncs(), geometryFuncs(), colorFuncs(), drawingFuncs()),
	}
	for _, topic := range topics {
		source, err := sources.ReadFile("lua/" + topic.file + ".lua")
		if err != nil {
			panic(err) // the files are part of the binary
		}
		chunk := machine.Embedded("image/"+topic.file+".lua", string(source))
		declared.Lazy = append(declared.Lazy, sig.Lazy{Names: strings.Fields(topic.names), Chunk: chunk})
	}
	return declared.Build()
})
