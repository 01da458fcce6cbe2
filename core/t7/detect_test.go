package t7

import (
	"bytes"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/elem"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

func TestDetectFormat(t *testing.T) {
	for name, format := range formats {
		for _, sample := range samples() {
			// With nothing after it, a lone 4-byte long is also half of an 8-byte one.
			value := elem.Ref(list(sample, elem.String("end")))
			if sample.IsNil() {
				value = sample
			}
			got, err := decode(encode(t, format, value))
			if err != nil || !bytes.Equal(encode(t, Format{}, got), encode(t, Format{}, value)) {
				t.Errorf("%s: %v was not recognised: %v", name, sample, err)
			}
		}
	}
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	values := samples()
	text := encode(t, Format{ASCII: true}, values[len(values)-1])
	crlf := bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	for name, variant := range map[string][]byte{
		"CRLF":       crlf,
		"BOM":        append([]byte(byteOrderMark), text...),
		"both":       append([]byte(byteOrderMark), crlf...),
		"blank tail": append(text[:len(text):len(text)], "\n\n"...),
	} {
		got, err := decode(variant)
		if err != nil || !bytes.Equal(encode(t, Format{ASCII: true}, got), text) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for data, want := range map[string]string{
		"\x80\x02\x8a\nl\xfc":                      "pickle",
		"PK\x03\x04\x14\x00":                       "zip",
		"\x93NUMPY\x01\x00":                        ".npy",
		"\x40\x00\x00\x00\x00\x00\x00\x00{\"w\":":  "safetensors",
		"version https://git-lfs.github.com/spec/": "Git LFS",
		"hello, world":                             `starts with "hello, world"`,
	} {
		if _, err := decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
}

func TestCUDAClassesLoadOnTheCPU(t *testing.T) {
	for class, want := range map[string]tensor.Type{"Cuda": tensor.Float, "CudaLong": tensor.Long, "CudaHalf": tensor.Half} {
		var file bytes.Buffer
		w := NewWriter(nil, &file)
		w.Format.ASCII = true
		for i, part := range []struct{ kind, body string }{{"Tensor", "1\n2\n1\n1\n"}, {"Storage", "2\n3 4\n"}} {
			Must(0, w.WriteHead(TagObject, int32(i+1)))
			Must(0, w.WriteClass("torch."+class+part.kind, 1))
			Must(w.Write([]byte(part.body)))
		}
		Must(0, w.Flush())
		got := Must(decode(file.Bytes())).Object().(*tensor.Tensor)
		if got.Type() != want || Must(got.At(1)).Float() != 4 {
			t.Errorf("a %sTensor became a %s", class, got.TypeName())
		}
	}
}
