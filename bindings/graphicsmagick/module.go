// Package graphicsmagick is the part of the Lua module graphicsmagick with which
// programs such as waifu2x read, resize and write pictures. It runs on the loops
// of the module image, and needs no GraphicsMagick.
package graphicsmagick

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/picture"
	"github.com/wicklua/wick/bindings/internal/picture/codec"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Modules returns graphicsmagick and graphicsmagick.Image, for vm.Options. They
// need the module image.
func Modules() []vm.Module {
	return []vm.Module{module(), {Name: "graphicsmagick.Image", Builtin: machine.Module{Open: func(L *machine.Thread) int {
		L.Push(class.Call(L))
		return 1
	}}}}
}

var (
	//go:embed image.lua
	source string
	class  = machine.Embedded("graphicsmagick/Image.lua", "return require('graphicsmagick').Image")
)

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "graphicsmagick", Requires: []string{"image"}, Funcs: []sig.Func{
		sig.Function("_read", "path:string", "", companion.Needing(machine.Files, func(c *sig.Call) error {
			data, err := codec.ReadFile(c.Env, c.String(0))
			return cmp.Or(err, c.ReturnString(string(data)))
		})),
		sig.Function("_write", "path:string contents:string", "", companion.Needing(machine.Files, func(c *sig.Call) error {
			_ = c.Host.Flush() // The file may be standard output.
			return atomicfile.Save(c.Env, c.String(0), func(w io.Writer) error {
				_, err := io.WriteString(w, c.String(1))
				return err
			})
		})),
		sig.Function("_decode", "contents:string", "", decode),
		sig.Function("_encode", "x:Tensor format:string quality:int fullChroma:bool deep:bool gamma:number profile:string", "", encode),
		sig.Function("_resize", "[*r:T] x:T width:int height:int filter:string blur:number", "", func(c *sig.Call) error {
			return picture.Resize(c.Env, c.Tensor(0), c.Tensor(1), c.Int(2), c.Int(3), c.String(4), c.Float(5))
		}),
	}, Lazy: []sig.Lazy{
		{Names: []string{"Image", "load", "save", "info"}, Chunk: machine.Embedded("graphicsmagick/image.lua", source)},
	}}.Build()
})

// decode returns a file's picture, format, bits, gamma and profile.
func decode(c *sig.Call) error {
	data := []byte(c.String(0))
	header, err := codec.DecodeHeader(data)
	if err != nil {
		return err
	}
	channels, color := 0, codec.DecodeColorimetry(data)
	if header.Format == codec.JPEG && header.Channels == 4 {
		channels, color.Profile = 3, nil // CMYK becomes RGB, which its profile does not describe.
	}
	return cmp.Or(c.ReturnObject(codec.Decode(c.Env, data, tensor.Float, channels)), c.ReturnString(header.Format.String()),
		c.ReturnInt(header.Bits), c.ReturnFloat(color.Gamma), c.ReturnString(string(color.Profile)))
}

func encode(c *sig.Call) error {
	how := codec.Encoding{
		Format: codec.FormatFor(c.String(1)), Quality: c.Int(2), FullChroma: c.Bool(3), Deep: c.Bool(4),
		Colorimetry: codec.Colorimetry{Gamma: c.Float(5), Profile: []byte(c.String(6))},
	}
	if how.Format == codec.Unknown {
		return fmt.Errorf("the format %q is not PNG, JPEG, PPM or PGM", c.String(1))
	}
	var contents strings.Builder
	if err := codec.Encode(c.Env, &contents, c.Tensor(0), how); err != nil {
		return err
	}
	return c.ReturnString(contents.String())
}
