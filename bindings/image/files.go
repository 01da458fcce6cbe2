package image

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/picture"
	"github.com/wicklua/wick/bindings/internal/picture/codec"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

const decoding = " [depth:int] [type:'byte'|'float'|'double']"

func fileFuncs() []sig.Func {
	onFile := func(name, params, doc string, body func(*sig.Call) error) sig.Func {
		return sig.Function(name, "path:string"+params, doc, companion.Needing(machine.Files, body))
	}
	funcs := []sig.Func{
		onFile("load", decoding, "Reads a PNG, JPEG, PPM or PGM file as channels x height x width. "+
			"A depth of 1 makes it grey, and 3 RGB. Bytes go up to 255, and other levels up to 1.", load),
		onFile("save", " x:Tensor", "Writes a picture in the format that the path's extension names.", save(codec.Unknown)),
		onFile("getSize", "", "Returns a LongTensor of a file's channels, height and width, from its header.", getSize),
		sig.Function("decompress", "bytes:ByteTensor"+decoding, "Is load, for a file's contents.", decompress),
		sig.Function("decompressPNG", "bytes:ByteTensor"+decoding, "Is decompress.", decompress),
		sig.Function("decompressJPG", "bytes:ByteTensor"+decoding, "Is decompress.", decompress),
		sig.Function("compressPNG", "x:Tensor", "Returns the contents of a PNG file, as a ByteTensor.",
			func(c *sig.Call) error { return compress(c, codec.Encoding{Format: codec.PNG}) }),
		sig.Function("compressJPG", fmt.Sprintf("x:Tensor [quality:int=%d]", codec.DefaultQuality),
			"Returns the contents of a JPEG file, as a ByteTensor. The quality is from 0 to 100.",
			func(c *sig.Call) error { return compress(c, codec.Encoding{Format: codec.JPEG, Quality: c.Int(1)}) }),
		sig.Function("is_supported", "[extension:string]", "Tells whether save knows an extension, such as 'png'.",
			func(c *sig.Call) error { return c.ReturnBool(codec.FormatFor(c.String(0)) != codec.Unknown) }),
		sig.Function("lena", "", "Returns a generated test picture of 3 x 512 x 512.", testCard(512, 512, 3)),
		sig.Function("fabio", "", "Returns a generated grey test picture of 257 x 271.", testCard(271, 257, 1)),
	}
	for _, name := range []string{"PNG", "JPG", "PPM", "PGM"} {
		format := codec.FormatFor(name)
		funcs = append(funcs, onFile("save"+name, " x:Tensor", "Writes a "+format.String()+" file, whatever its name.", save(format)))
		if format != codec.PGM {
			funcs = append(funcs, onFile("load"+name, decoding, "Is load.", load),
				onFile("get"+name+"size", "", "Is getSize, but returns three numbers.", getSizes))
		}
	}
	return funcs
}

// wantedType returns the element type that the parameters of decoding ask for.
func wantedType(c *sig.Call) tensor.Type {
	switch c.String(2) {
	case "byte":
		return tensor.Byte
	case "float":
		return tensor.Float
	case "double":
		return tensor.Double
	}
	return c.Type
}

func load(c *sig.Call) error {
	return c.ReturnObject(codec.Load(c.Env, c.String(0), wantedType(c), c.Int(1)))
}

func decompress(c *sig.Call) error {
	contents, err := tensor.Contiguous(c.Env, c.Tensor(0))
	if err != nil {
		return err
	}
	return c.ReturnObject(codec.Decode(c.Env, tensor.Data[uint8](contents), wantedType(c), c.Int(1)))
}

func save(format codec.Format) func(*sig.Call) error {
	return func(c *sig.Call) error {
		path := c.String(0)
		how := codec.Encoding{Format: cmp.Or(format, codec.FormatFor(filepath.Ext(path))), Quality: codec.DefaultQuality}
		if how.Format == codec.Unknown {
			return fmt.Errorf("unknown image type: %s does not end in .png, .jpg, .jpeg, .ppm or .pgm", path)
		}
		_ = c.Host.Flush() // The file may be standard output.
		return codec.Save(c.Env, path, c.Tensor(1), how)
	}
}

func compress(c *sig.Call, how codec.Encoding) error {
	var contents bytes.Buffer
	if err := codec.Encode(c.Env, &contents, c.Tensor(0), how); err != nil {
		return err
	}
	return c.ReturnObject(tensor.From(contents.Bytes(), contents.Len()), nil)
}

func getSize(c *sig.Call) error {
	h, err := codec.ReadHeader(c.Env, c.String(0))
	return c.ReturnObject(tensor.From([]int64{int64(h.Channels), int64(h.Height), int64(h.Width)}, 3), err)
}

func getSizes(c *sig.Call) error {
	h, err := codec.ReadHeader(c.Env, c.String(0))
	if err != nil {
		return err
	}
	return cmp.Or(c.ReturnInt(h.Channels), c.ReturnInt(h.Height), c.ReturnInt(h.Width))
}

func testCard(width, height, channels int) func(*sig.Call) error {
	drawn := sync.OnceValues(func() (*tensor.Tensor, error) {
		card, err := picture.TestCard(nil, width, height)
		if err != nil || channels == 3 {
			return card, err
		}
		err = picture.Luma(nil, card, card)
		return card.Squeeze(), err
	})
	return func(c *sig.Call) error {
		card, err := drawn()
		if err == nil {
			card, err = tensor.Convert(c.Env, card, c.Type)
		}
		if err == nil && c.Type.IsFloat() {
			err = tensor.MulScalar(c.Env, card, card, tensor.Number(1.0/255))
		}
		return c.ReturnObject(card, err)
	}
}
