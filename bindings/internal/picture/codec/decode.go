package codec

import (
	"cmp"
	"fmt"

	"github.com/wicklua/wick/bindings/internal/picture"
	"github.com/wicklua/wick/bindings/internal/picture/internal/jpeg"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Decode returns the picture in data as a Byte, Float or Double tensor. A byte
// is the upper half of a level of 16 bits.
//
// If channels is 3 the picture is RGB, and if it is 1 it is grey; alpha is
// dropped. Any other number leaves it as it is stored. It has three dimensions
// but, as in Torch7, only two if it was turned from colour to grey.
func Decode(env *work.Env, data []byte, typ tensor.Type, channels int) (*tensor.Tensor, error) {
	if typ != tensor.Byte && typ != tensor.Float && typ != tensor.Double {
		return nil, fmt.Errorf("a picture is a Byte, Float or Double tensor, not a %s", typ.TensorName())
	}
	header, err := DecodeHeader(data)
	if err != nil {
		return nil, err
	}
	t, err := decodeLevels(env, header, data)
	if err != nil {
		return nil, err
	}
	if channels != 1 && channels != 3 {
		return normalize(env, t, typ)
	}
	if header.Format == JPEG && header.Channels == 4 {
		applyBlack(tensor.Data[uint8](t))
	}
	if header.Channels < 3 {
		t, err = t.Narrow(0, 0, 1)
		if err == nil {
			t, err = t.Expand(channels, header.Height, header.Width)
		}
	} else {
		t, err = t.Narrow(0, 0, 3)
	}
	if err == nil {
		t, err = normalize(env, t, typ)
	}
	if err != nil || t.Size(0) == channels {
		return t, err
	}
	grey := tensor.Empty(typ)
	if err := picture.Luma(env, grey, t); err != nil {
		return nil, err
	}
	return grey.Select(0, 0)
}

// densest is the most pixels that one byte of each format can stand for. A
// header that promises more is refused before any memory is taken.
var densest = [...]int{PNG: 1032 * 8, JPEG: 64 * 8 * 4, PPM: 1, PGM: 1}

// decodeLevels returns the stored levels: a Byte tensor, or an Int one for 16 bits.
func decodeLevels(env *work.Env, header Header, data []byte) (*tensor.Tensor, error) {
	if header.Height > MaxPixels/header.Width {
		return nil, fmt.Errorf("%d by %d pixels is too large: the limit is %d in all", header.Width, header.Height, MaxPixels)
	}
	if header.Width*header.Height/densest[header.Format] > len(data) {
		return nil, fmt.Errorf("bad %s: %d bytes cannot hold %d by %d pixels", header.Format, len(data), header.Width, header.Height)
	}
	typ := tensor.Byte
	if header.Bits == 16 {
		typ = tensor.Int
	}
	t, err := tensor.New(env, typ, header.Channels, header.Height, header.Width)
	if err != nil {
		return nil, err
	}
	switch {
	case header.Format == JPEG:
		err = jpeg.Decode(env, tensor.Data[uint8](t), data)
	case header.Format == PNG:
		err = decodePNG(env, t, header, data)
	case header.Bits == 16:
		err = decodePNM(env, tensor.Data[int32](t), data, 0xffff)
	default:
		err = decodePNM(env, tensor.Data[uint8](t), data, 0xff)
	}
	if err != nil {
		return nil, fmt.Errorf("bad %s: %w", header.Format, err)
	}
	return t, nil
}

func jpegHeader(data []byte) (Header, error) {
	h, err := jpeg.ReadHeader(data)
	return Header{Channels: h.Channels, Height: h.Height, Width: h.Width, Bits: 8}, err
}

// applyBlack turns the first three planes of CMYK into RGB.
func applyBlack(planes []uint8) {
	pixels := len(planes) / 4
	for c := range 3 {
		plane := planes[c*pixels:]
		for i, black := range planes[3*pixels:] {
			plane[i] = uint8((int(plane[i])*int(black) + 127) / 255)
		}
	}
}

// normalize turns stored levels into a contiguous picture.
func normalize(env *work.Env, levels *tensor.Tensor, typ tensor.Type) (*tensor.Tensor, error) {
	if levels.Type() == typ {
		return tensor.Contiguous(env, levels)
	}
	if typ == tensor.Byte {
		stored := tensor.Data[int32](levels)
		for i := range stored {
			stored[i] >>= 8
		}
		return tensor.Convert(env, levels, typ)
	}
	highest := 255.0
	if levels.Type() == tensor.Int {
		highest = 65535
	}
	t, err := tensor.New(env, typ, levels.Sizes()...)
	// Each band is divided while it is still in the cache.
	height, band := levels.Size(1), max(1<<14/levels.Size(2), 1)
	for y := 0; y < height && err == nil; y += band {
		to, toErr := t.Narrow(1, y, min(band, height-y))
		from, fromErr := levels.Narrow(1, y, min(band, height-y))
		if err = cmp.Or(toErr, fromErr, env.Err()); err == nil {
			err = cmp.Or(tensor.Copy(env, to, from), tensor.MulScalar(env, to, to, tensor.Number(1/highest)))
		}
	}
	return t, err
}
