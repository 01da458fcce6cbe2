package caffe

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

func readBytes(data []byte) (*Net, error) {
	return readBinary(nil, bytes.NewReader(data), int64(len(data)))
}

func TestBothFormsHaveTheSameSettings(t *testing.T) {
	for _, name := range []string{"old", "new"} {
		binary := Must(readBytes(Must(os.ReadFile("testdata/" + name + ".caffemodel"))))
		text := Must(parseText(string(Must(os.ReadFile("testdata/" + name + ".prototxt")))))
		if len(binary.Layers) != len(text.Layers) || binary.Old != (name == "old") || text.Old != binary.Old {
			t.Fatalf("%s: got %v and %v", name, binary, text)
		}
		for i, layer := range text.Layers {
			for path := range layer.Fields {
				if strings.HasPrefix(path, "blobs") || strings.HasPrefix(path, "data_") || strings.HasPrefix(path, "input_") || strings.Contains(path, "filler") {
					delete(layer.Fields, path)
				}
			}
			if got := binary.Layers[i].Fields; !reflect.DeepEqual(got, layer.Fields) {
				t.Errorf("got %v, want %v", got, layer.Fields)
			}
		}
	}
}

func TestWeightsNeedNotBePacked(t *testing.T) {
	blob := "\x3a\x02\x08\x03" + "\x2d\x00\x00\x80\x3f" + "\x2a\x08\x00\x00\x00\x40\x00\x00\x40\x40"
	net := Must(readBytes([]byte("\xa2\x06\x15\x3a\x13" + blob)))
	if got := tensor.Data[float32](net.Layers[0].Blobs[0]); !slices.Equal(got, []float32{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	clean := string(Must(os.ReadFile("testdata/old.prototxt")))
	if got := Must(parseText("\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"))); !reflect.DeepEqual(got, Must(parseText(clean))) {
		t.Errorf("got %v", got)
	}
}

func TestErrorsSayWhere(t *testing.T) {
	model := string(Must(os.ReadFile("testdata/new.caffemodel")))
	stripped := string(Must(os.ReadFile("testdata/stripped.caffemodel")))
	for _, c := range []struct{ text, binary, want string }{
		{"", model[:100], "b: damaged, or not a .caffemodel: at byte 71: a field has"},
		{"", strings.Replace(model, "\x02\x01\x01\x02", "\x02\x01\x01\x03", 1), "the shape [2 1 1 3] have 16 bytes"},
		{"", "version https://git-lfs", "not a .caffemodel: at byte 0"},
		{"", "", "b: it has no layers"},
		{"", "\x12\x02\x0a\x00", "upgrade_net_proto_binary"},
		{"layer {\n name: }", stripped, `a: line 2: expected a value, found "}"`},
		{"layer { name: 'x'", stripped, "found the end"},
		{strings.Repeat("a{", 99), stripped, "less nesting"},
	} {
		t.Chdir(t.TempDir())
		Succeed(t, os.WriteFile("a", []byte(c.text), 0o666))
		Succeed(t, os.WriteFile("b", []byte(c.binary), 0o666))
		if _, err := Load(nil, "a", "b"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func seed(f *testing.F, pattern string) {
	for _, path := range Must(filepath.Glob(pattern)) {
		f.Add(Must(os.ReadFile(path)))
	}
}

func FuzzReadBinary(f *testing.F) {
	seed(f, "testdata/*.caffemodel")
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = readBytes(data) })
}

func FuzzParseText(f *testing.F) {
	seed(f, "testdata/*.prototxt")
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = parseText(string(data)) })
}
