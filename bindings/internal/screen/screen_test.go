package screen

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestDetect(t *testing.T) {
	for variables, want := range map[string]Protocol{
		"TERM=xterm-256color": Characters, "TERM=xterm-kitty": Kitty, "TERM=xterm-ghostty": Kitty, "TERM=dumb": None,
		"TERM_PROGRAM=iTerm.app": ITerm, "LC_TERMINAL=iTerm2": ITerm, "LC_TERMINAL=iTerm2 TERM=screen": Characters,
		"TERM=xterm-kitty WICK_PICTURES=text": Characters, "WICK_PICTURES=file": None,
	} {
		got := Detect(func(name string) string {
			_, value, _ := strings.Cut(" "+variables, " "+name+"=")
			value, _, _ = strings.Cut(value, " ")
			return value
		})
		if got.Protocol != want {
			t.Errorf("%s has protocol %d", variables, got.Protocol)
		}
	}
}

func TestBlocks(t *testing.T) {
	m := &image.NRGBA{Pix: []uint8{255, 0, 0, 255, 0, 0, 255, 255, 128, 128, 128, 255}, Stride: 4, Rect: image.Rect(0, 0, 1, 3)}
	for palette, want := range map[Palette]string{
		TrueColor: "\x1b[0;38;2;255;0;0;48;2;0;0;255m▀\x1b[0m|\x1b[0;38;2;128;128;128m▀\x1b[0m",
		Colors256: "\x1b[0;38;5;196;48;5;21m▀\x1b[0m|\x1b[0;38;5;244m▀\x1b[0m",
		NoColor:   "░|▒",
	} {
		if got := strings.Join(Bitmap{Image: m, Zoom: 1}.Cells(9, 9).lines(palette), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWriting(t *testing.T) {
	g := NewGrid(9, 1)
	g.Write(0, 0, "e\u0301\x1b\u202e\t日本語", color.NRGBA{})
	if got := g.String(); got != "é\ufffd\ufffd 日本" {
		t.Errorf("%q", got)
	}
}

func TestPixelsArrive(t *testing.T) {
	m := image.NewGray(image.Rect(0, 0, 100, 72))
	_, _ = rand.NewChaCha8([32]byte{}).Read(m.Pix)
	for protocol, payload := range map[Protocol]string{Kitty: "\x1b_G[^;]*;([^\x1b]{0,1000}[^\x1b]*)\x1b\\\\", ITerm: "\x1b]1337;File=[^:]*:(.*)\a"} {
		d, data := Terminal{Protocol: protocol}.draw(Bitmap{Image: m, Zoom: 1}, 80, 24, 0), ""
		for _, match := range regexp.MustCompile(payload).FindAllStringSubmatch(d[0], -1) {
			if data += match[1]; protocol == Kitty && len(match[1]) > 4096 {
				t.Errorf("a chunk has %d bytes", len(match[1]))
			}
		}
		got, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
		if err != nil || len(d) != 6 || color.GrayModel.Convert(got.At(199, 143)) != m.At(99, 71) {
			t.Errorf("protocol %d: %d rows, %v", protocol, len(d), err)
		}
	}
}

// word is a picture that says itself.
type word string

func (w word) Cells(columns, _ int) *Grid  { return captionOf(string(w), columns) }
func (w word) Pixels(_, _ int) image.Image { return image.NewGray(image.Rect(0, 0, len(w), 1)) }

func newBoard(protocol Protocol) (b *Board, out, notes *bytes.Buffer) {
	out, notes = &bytes.Buffer{}, &bytes.Buffer{}
	return &Board{Terminal: Terminal{Protocol: protocol, Size: func() (int, int) { return 80, 24 }}, Out: out, Notes: notes}, out, notes
}

func TestAQuickProgramPrintsOnlyTheLastState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, out, _ := newBoard(Characters)
		b.Post("a", word("untitled"))
		b.Post("b", word("second"))
		b.Post("a", word("first"))
		b.Settle()
		time.Sleep(time.Minute)
		b.Settle()
		if got := strings.ReplaceAll(out.String(), freshLine(80), ""); got != "first\nsecond\n" {
			t.Errorf("%q", got)
		}
	})
}

func TestASlowProgramGetsAPane(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, out, _ := newBoard(Characters)
		for epoch := range 100 {
			b.Post("loss", word(fmt.Sprint("epoch ", epoch)))
			time.Sleep(patience / 10)
		}
		time.Sleep(time.Minute)
		b.Settle()
		pane, printed, _ := strings.Cut(out.String(), "\x1b[r")
		if drawings := strings.Count(pane, "\x1b[14;1Hepoch"); drawings < 9 || drawings > 11 || strings.Contains(pane, "\n") {
			t.Errorf("%d drawings in %q", drawings, pane)
		}
		if strings.Count(pane, "\x1b[1;12r") != 1 || !strings.Contains(pane, "epoch 99") || !strings.HasSuffix(printed, "\x1b[Kepoch 99\n") {
			t.Errorf("%q", out)
		}
	})
}

func TestTooManyPicturesAreAllPrinted(t *testing.T) {
	b, out, _ := newBoard(Characters)
	for i := range 3 * maxPosted {
		b.Post(fmt.Sprint(i), word("picture"))
	}
	if b.Settle(); strings.Count(out.String(), "picture\n") != 3*maxPosted {
		t.Errorf("%q", out)
	}
}

func TestWithNoTerminalOneFileIsKeptUpToDate(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	synctest.Test(t, func(t *testing.T) {
		b, out, notes := newBoard(None)
		b.Post("loss", word("a"))
		time.Sleep(time.Second)
		b.Post("loss", word("abc"))
		b.Settle()
		path := strings.TrimSuffix(strings.TrimPrefix(notes.String(), "loss is in "), "\n")
		data, _ := os.ReadFile(path)
		if config, err := png.DecodeConfig(bytes.NewReader(data)); config.Width != 3 || out.Len() > 0 || filepath.Base(path) != "loss.png" {
			t.Errorf("%q: %v", notes, err)
		}
	})
}

func TestFailuresAreNoted(t *testing.T) {
	b, _, notes := newBoard(None)
	b.MayWrite = func() error { return errors.New("files are denied") }
	b.Print("loss", word("a"))
	b.Defer("a.png", func() error { return errors.New("superseded") })
	b.Defer("a.png", func() error { return errors.New("the disk is full") })
	b.Settle()
	if want := "loss was not shown: there is no terminal, and files are denied\na picture was not saved: the disk is full\n"; notes.String() != want {
		t.Errorf("%q", notes)
	}
}
