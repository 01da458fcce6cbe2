package codec

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

func pngHeader(data []byte) (Header, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		// Programs written for Torch7 know this failure by these words.
		return Header{}, fmt.Errorf("%w (Error during init_io)", err)
	}
	// The decoder passes over unknown chunks, and does not tell grey with alpha from RGBA.
	const chunkAt, bitsAt, colorTypeAt = 12, 24, 25
	if string(data[chunkAt:][:4]) != "IHDR" {
		return Header{}, errors.New("the first chunk is not IHDR")
	}
	header := Header{Height: config.Height, Width: config.Width, Bits: max(int(data[bitsAt]), 8)}
	header.Channels = [...]int{0: 1, 2: 3, 3: 3, 4: 2, 6: 4}[data[colorTypeAt]]
	palette, _ := config.ColorModel.(color.Palette)
	for _, entry := range palette {
		if _, _, _, alpha := entry.RGBA(); alpha != 0xffff {
			header.Channels = 4
		}
	}
	return header, nil
}

func decodePNG(env *work.Env, t *tensor.Tensor, header Header, data []byte) error {
	// An interlaced picture is held twice.
	if err := env.Allow(header.Width*header.Height, header.Bits); err != nil {
		return err
	}
	decoded, err := png.Decode(stoppable{env: env, r: bytes.NewReader(data)})
	if err != nil {
		return err
	}
	var pixels []uint8
	switch m := decoded.(type) {
	case *image.Gray:
		pixels = m.Pix
	case *image.Gray16:
		pixels = m.Pix
	case *image.RGBA:
		pixels = m.Pix
	case *image.RGBA64:
		pixels = m.Pix
	case *image.NRGBA:
		pixels = m.Pix
	case *image.NRGBA64:
		pixels = m.Pix
	case *image.Paletted:
		lookUp(tensor.Data[uint8](t), m)
		return nil
	}
	count := header.Width * header.Height
	step := len(pixels) / count
	for c := range header.Channels {
		first := c
		if header.Channels == 2 {
			first = 3 * c // grey and alpha came as RGBA
		}
		if header.Bits == 8 {
			plane := tensor.Data[uint8](t)[c*count:][:count]
			for i := range plane {
				plane[i] = pixels[i*step+first]
			}
			continue
		}
		plane := tensor.Data[int32](t)[c*count:][:count]
		for i := range plane {
			plane[i] = int32(pixels[i*step+2*first])<<8 | int32(pixels[i*step+2*first+1])
		}
	}
	return nil
}

// lookUp fills three or four planes with the colours of a palette.
func lookUp(planes []uint8, m *image.Paletted) {
	var levels [4][256]uint8
	for i, entry := range m.Palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		levels[0][i], levels[1][i], levels[2][i], levels[3][i] = c.R, c.G, c.B, c.A
	}
	for c := range len(planes) / len(m.Pix) {
		plane := planes[c*len(m.Pix):]
		for i, index := range m.Pix {
			plane[i] = levels[c][index]
		}
	}
}

// stoppable ends a library's long decoding or encoding when the Env says so.
type stoppable struct {
	env *work.Env
	r   io.Reader
	w   io.Writer
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.env.Err(); err != nil {
		return 0, err
	}
	return s.r.Read(p)
}

func (s stoppable) Write(p []byte) (int, error) {
	if err := s.env.Err(); err != nil {
		return 0, err
	}
	return s.w.Write(p)
}
