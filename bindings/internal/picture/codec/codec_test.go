package codec

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/bindings/internal/picture"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// samples are picture.TestCard, as Pillow and GraphicsMagick saved it. Each has
// the checksum of the bytes that Torch7 loads from it, with libjpeg-turbo and libpng.
var samples = map[string]uint32{
	"411.jpg":              0xe6b1ca3e,
	"420-restarts.jpg":     0x6c470339,
	"422.jpg":              0x92e709fa,
	"440.jpg":              0x5ca29cef,
	"444.jpg":              0x48843116,
	"bilevel.png":          0x0e16cb91,
	"cmyk.jpg":             0x367d267e,
	"grey-alpha.png":       0xf07d4db6,
	"grey.jpg":             0x10f4472e,
	"grey16.png":           0x69a9a9bf,
	"palette.png":          0xab5492bf,
	"progressive.jpg":      0xffc79196,
	"rgb.jpg":              0xe055e3c1,
	"rgb16-interlaced.png": 0x690a6d36,
}

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func levels(t testing.TB, data []byte, channels int) []uint8 {
	t.Helper()
	decoded, err := Decode(nil, data, tensor.Byte, channels)
	if err != nil {
		t.Fatal(err)
	}
	return tensor.Data[uint8](decoded)
}

func encoded(t testing.TB, x *tensor.Tensor, how Encoding) []byte {
	var out bytes.Buffer
	if err := Encode(nil, &out, x, how); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestLevelsAreTorch7s(t *testing.T) {
	for name, want := range samples {
		got := levels(t, sample(t, name), 0)
		if crc32.ChecksumIEEE(got) != want {
			t.Errorf("%s has other levels", name)
		}
		if h, err := ReadHeader(nil, filepath.Join("testdata", name)); err != nil || h.Channels*h.Height*h.Width != len(got) {
			t.Errorf("%s has the header %v, %v", name, h, err)
		}
	}
}

func TestJPEGBytesAreTorch7s(t *testing.T) {
	x := tensor.From(levels(t, sample(t, "444.jpg"), 0), 3, 27, 35)
	for quality, want := range map[int]uint32{10: 0x934a5b1d, 75: 0x8d32bd05, 100: 0xaacd3aec} {
		if crc32.ChecksumIEEE(encoded(t, x, Encoding{Format: JPEG, Quality: quality})) != want {
			t.Errorf("other bytes at quality %d", quality)
		}
	}
}

func TestBlackInkDarkensRGB(t *testing.T) {
	data := sample(t, "cmyk.jpg")
	want, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range levels(t, data, 3)[:35*27] {
		if red, _, _, _ := want.At(i%35, i/35).RGBA(); max(int(got)-int(red>>8), int(red>>8)-int(got)) > 3 {
			t.Fatalf("pixel %d has red %d, want %d", i, got, red>>8)
		}
	}
}

func TestPaletteWithAlpha(t *testing.T) {
	m := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.NRGBA{1, 2, 3, 4}, color.NRGBA{5, 6, 7, 255}})
	m.Pix[1] = 1
	var file bytes.Buffer
	if err := png.Encode(&file, m); err != nil {
		t.Fatal(err)
	}
	if got := levels(t, file.Bytes(), 0); !slices.Equal(got, []uint8{1, 5, 2, 6, 3, 7, 4, 255}) {
		t.Error(got)
	}
}

func TestSixteenBits(t *testing.T) {
	x, err := Decode(nil, sample(t, "grey16.png"), tensor.Double, 1)
	if err != nil {
		t.Fatal(err)
	}
	if got := tensor.Data[float64](x)[1]; got != 1801*float64(1.0/65535) {
		t.Errorf("level 1801 became %v", got*65535)
	}
}

// A file that lacks only its end marker is whole, and one cut anywhere else is an error.
func TestCutJPEGs(t *testing.T) {
	for _, name := range []string{"420-restarts.jpg", "progressive.jpg"} {
		data := sample(t, name)
		if !slices.Equal(levels(t, data[:len(data)-2], 0), levels(t, data, 0)) {
			t.Errorf("%s differs without its end marker", name)
		}
		for n := range len(data) - 2 {
			if _, err := Decode(nil, data[:n], tensor.Byte, 0); err == nil {
				t.Fatalf("%d of the %d bytes of %s were taken for a picture", n, len(data), name)
			}
		}
	}
}

func TestHeaderBeyondTheFirstPiece(t *testing.T) {
	data, path := sample(t, "grey.jpg"), filepath.Join(t.TempDir(), "long.jpg")
	comment := append([]byte{0xff, 0xfe, 0x80, 0x02}, make([]byte, 0x8000)...)
	if err := os.WriteFile(path, slices.Concat(data[:2], comment, data[2:]), 0o666); err != nil {
		t.Fatal(err)
	}
	if h, err := ReadHeader(nil, path); h != (Header{JPEG, 1, 27, 35, 8}) {
		t.Error(h, err)
	}
}

func TestAHollowFileTakesNoMemory(t *testing.T) {
	data := sample(t, "444.jpg")
	copy(data[bytes.Index(data, []byte{0xff, 0xc0})+5:], []byte{0x30, 0, 0x30, 0})
	env := &work.Env{Reserve: func(n int64) error { t.Errorf("%d bytes were asked for", n); return nil }}
	if _, err := Decode(env, data, tensor.Float, 3); err == nil || !strings.Contains(err.Error(), "cannot hold") {
		t.Error(err)
	}
}

func TestStopping(t *testing.T) {
	env := &work.Env{Stop: func() error { return context.Canceled }}
	for _, data := range [][]byte{sample(t, "444.jpg"), sample(t, "palette.png"), []byte("P2 1 1 1 1")} {
		if _, err := Decode(env, data, tensor.Byte, 0); !errors.Is(err, context.Canceled) {
			t.Errorf("%.4q: %v", data, err)
		}
	}
}

func decodeAnything(t *testing.T, data []byte) {
	env := &work.Env{Reserve: func(n int64) error {
		if n > 1<<22 {
			return errors.New("too much")
		}
		return nil
	}}
	DecodeColorimetry(data)
	x, err := Decode(env, data, tensor.Byte, 0)
	if h, _ := DecodeHeader(data); err == nil && !x.HasSize(h.Channels, h.Height, h.Width) {
		t.Errorf("the header is %v, and the picture %v", h, x.Sizes())
	}
}

func TestDamagedFiles(t *testing.T) {
	for name := range samples {
		random, whole := rand.New(rand.NewPCG(1, 2)), sample(t, name)
		for range 200 {
			data := slices.Clone(whole)
			data[random.IntN(len(data))] = byte(random.IntN(256))
			decodeAnything(t, data)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name))
	}
	f.Add([]byte("P3 # text\n1 2 300\n1 2 3 4 5 300"))
	f.Add([]byte("P5 2 1 255\nab"))
	f.Add(encoded(f, tensor.From([]uint8{1}, 1, 1), Encoding{Format: PNG, Colorimetry: Colorimetry{0.5, []byte("profile")}}))
	f.Fuzz(decodeAnything)
}

func BenchmarkDecode(b *testing.B) {
	card, err := picture.TestCard(nil, 500, 375)
	if err != nil {
		b.Fatal(err)
	}
	data := encoded(b, card, Encoding{Format: JPEG, Quality: 95})
	b.Run("impl=codec", func(b *testing.B) {
		for b.Loop() {
			if _, err := Decode(&work.Env{Threads: 1}, data, tensor.Byte, 3); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("impl=std", func(b *testing.B) {
		for b.Loop() {
			m, err := jpeg.Decode(bytes.NewReader(data))
			if err != nil {
				b.Fatal(err)
			}
			draw.Draw(image.NewRGBA(m.Bounds()), m.Bounds(), m, image.Point{}, draw.Src)
		}
	})
}
