package codec

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"

	"github.com/wicklua/wick/bindings/internal/picture"
	"github.com/wicklua/wick/bindings/internal/picture/internal/jpeg"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// DefaultQuality is the quality at which Torch7 saves a JPEG.
const DefaultQuality = 75

// Encoding says how to write a picture.
type Encoding struct {
	Format Format
	// Quality is that of a JPEG, from 0 to 100.
	Quality int
	// FullChroma keeps a JPEG's colour at the full resolution, and not at half.
	FullChroma bool
	// Deep writes a PNG with 16 bits in each level.
	Deep bool
	// Colorimetry is recorded in a PNG.
	Colorimetry Colorimetry
}

// channelsOf lists the numbers of channels that each format holds.
var channelsOf = [...][]int{PNG: {1, 2, 3, 4}, JPEG: {1, 3}, PPM: {3}, PGM: {1}}

// Encode writes a picture. Bytes are written as they are. Other levels are
// limited to the range from 0 to 1 and, as in Torch7, rounded down.
func Encode(env *work.Env, w io.Writer, t *tensor.Tensor, how Encoding) error {
	width, height, err := picture.Size(t)
	if err != nil {
		return err
	}
	channels := t.Len() / (width * height)
	switch {
	case how.Format == Unknown:
		return ErrFormat
	case !slices.Contains(channelsOf[how.Format], channels):
		return fmt.Errorf("a %s cannot hold %d channels, only %v", how.Format, channels, channelsOf[how.Format])
	case how.Quality < 0 || how.Quality > 100:
		return errors.New("quality should be between 0 and 100")
	}
	w = stoppable{env: env, w: w}
	if how.Format == PNG {
		return encodePNG(env, w, t, channels, how)
	}
	pixels, err := interleave(env, t, []int{0, 1, 2}[:channels], false)
	if err != nil {
		return err
	}
	if how.Format == JPEG {
		return jpeg.Encode(env, w, pixels, jpeg.Header{Channels: channels, Height: height, Width: width}, how.Quality, !how.FullChroma)
	}
	if _, err = fmt.Fprintf(w, "P%d\n%d %d\n255\n", 5+channels/3, width, height); err == nil {
		_, err = w.Write(pixels)
	}
	return err
}

func encodePNG(env *work.Env, w io.Writer, t *tensor.Tensor, channels int, how Encoding) error {
	m, err := toImage(env, t, how.Deep)
	if err != nil {
		return err
	}
	if solid, ok := m.(interface{ Opaque() bool }); ok && channels%2 == 0 && solid.Opaque() {
		m = withAlpha{m}
	}
	return png.Encode(&splicer{w: w, before: pngHeaderLength, extra: how.Colorimetry.pngChunks()}, m)
}

// withAlpha keeps the PNG encoder from dropping an alpha channel that is all opaque.
type withAlpha struct{ image.Image }

func (withAlpha) Opaque() bool { return false }

// ToImage returns a picture of up to four channels as Go's image packages take it.
func ToImage(env *work.Env, t *tensor.Tensor) (image.Image, error) { return toImage(env, t, false) }

// opaque stands for a channel whose levels are all the highest.
const opaque = -1

func toImage(env *work.Env, t *tensor.Tensor, deep bool) (image.Image, error) {
	width, height, err := picture.Size(t)
	if err != nil {
		return nil, err
	}
	channels := t.Len() / (width * height)
	if channels > 4 {
		return nil, fmt.Errorf("a picture has up to 4 channels, not %d", channels)
	}
	pixels, err := interleave(env, t, [][]int{1: {0}, 2: {0, 0, 0, 1}, 3: {0, 1, 2, opaque}, 4: {0, 1, 2, 3}}[channels], deep)
	stride, bounds := len(pixels)/height, image.Rect(0, 0, width, height)
	switch {
	case err != nil:
		return nil, err
	case channels == 1 && deep:
		return &image.Gray16{Pix: pixels, Stride: stride, Rect: bounds}, nil
	case channels == 1:
		return &image.Gray{Pix: pixels, Stride: stride, Rect: bounds}, nil
	case deep:
		return &image.NRGBA64{Pix: pixels, Stride: stride, Rect: bounds}, nil
	case channels == 3:
		return &image.RGBA{Pix: pixels, Stride: stride, Rect: bounds}, nil
	}
	return &image.NRGBA{Pix: pixels, Stride: stride, Rect: bounds}, nil
}

// interleave returns the listed channels of each pixel in turn, in one byte
// each or, if deep is set, in two.
func interleave(env *work.Env, t *tensor.Tensor, channels []int, deep bool) (pixels []uint8, err error) {
	if t.Type() == tensor.Byte || t.Type() == tensor.Float || t.Type() == tensor.Double {
		t, err = tensor.Contiguous(env, t)
	} else {
		t, err = tensor.Convert(env, t, tensor.Double)
	}
	if err != nil {
		return nil, err
	}
	count, size, white := t.Size(t.Dim()-2)*t.Size(t.Dim()-1), 1, 0xff
	if deep {
		size, white = 2, 0xffff
	}
	step := size * len(channels)
	if pixels, err = work.Make[uint8](env, count*step); err != nil {
		return nil, err
	}
	return pixels, env.Split(count, 1<<13, func(lo, hi int) {
		levels := make([]uint16, hi-lo)
		for slot, c := range channels {
			readLevels(levels, t, c, c*count+lo, white)
			to := pixels[lo*step+slot*size:]
			for i, v := range levels {
				to[i*step] = uint8(v >> 8) // overwritten, unless deep is set
				to[i*step+size-1] = uint8(v)
			}
		}
	})
}

// readLevels fills levels, which go up to white, from channel c of t at an offset.
func readLevels(levels []uint16, t *tensor.Tensor, c, offset, white int) {
	switch {
	case c == opaque:
		for i := range levels {
			levels[i] = uint16(white)
		}
	case t.Type() == tensor.Byte:
		for i, v := range tensor.Data[uint8](t)[offset:][:len(levels)] {
			levels[i] = uint16(v) * uint16(white/0xff)
		}
	case t.Type() == tensor.Float:
		roundDown(levels, tensor.Data[float32](t)[offset:], white)
	default:
		roundDown(levels, tensor.Data[float64](t)[offset:], white)
	}
}

// roundDown forgives a double its last bits. Without that, a level that was
// divided by white on loading could be saved as the one below.
func roundDown[F float32 | float64](levels []uint16, fractions []F, white int) {
	scale := float64(white) * (1 + 1e-15)
	for i, v := range fractions[:len(levels)] {
		if levels[i] = 0; v >= 1 {
			levels[i] = uint16(white)
		} else if v > 0 {
			levels[i] = uint16(float64(v) * scale)
		}
	}
}
