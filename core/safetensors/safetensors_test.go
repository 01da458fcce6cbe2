package safetensors

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/internal/rawarray/arraytest"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

func file(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...)
}

func member(name, dtype, shape string, start, end int) string {
	return fmt.Sprintf(`%q:{"dtype":%q,"shape":%s,"data_offsets":[%d,%d]}`, name, dtype, shape, start, end)
}

func read(env *work.Env, data []byte) (File, error) {
	return Read(env, bytes.NewReader(data), int64(len(data)))
}

func written(t testing.TB, content File) []byte {
	var out bytes.Buffer
	if err := Write(nil, &out, content); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func checkRoundTrip(t *testing.T, want File) {
	got, err := read(nil, written(t, want))
	same := func(a, b *tensor.Tensor) bool { return arraytest.Describe(a) == arraytest.Describe(b) }
	if err != nil || !maps.Equal(got.Metadata, want.Metadata) || !maps.EqualFunc(got.Tensors, want.Tensors, same) {
		t.Errorf("%v came back as %v, error %v", want, got, err)
	}
}

func TestRoundTrip(t *testing.T) {
	checkRoundTrip(t, File{})
	checkRoundTrip(t, File{Tensors: arraytest.Samples(t), Metadata: map[string]string{"format": "pt", "\"é\n": "<"}})
}

func TestDTypes(t *testing.T) {
	for _, c := range []struct{ dtype, shape, data, want string }{
		{"BOOL", "[3]", "\x00\x01\x07", "Byte[3] 0 1 1"},
		{"U16", "[]", "\xfe\xff", "Int[1] 65534"},
		{"U32", "[1,1]", "\xfe\xff\xff\xff", "Long[1 1] 4294967294"},
		{"U64", "[1]", "\xff\xff\xff\xff\xff\xff\xff\x7f", "Long[1] 9223372036854775807"},
		{"BF16", "[3]", "\x80\x3f\x49\xc0\x80\x7f", "Float[3] 1 -3.140625 +Inf"},
		{"F8_E5M2", "[3]", "\x3c\xfb\x7c", "Half[3] 1 -57344 +Inf"},
		{"F8_E4M3", "[5]", "\x38\xfe\x01\x08\x7f", "Float[5] 1 -448 0.001953125 0.015625 NaN"},
		{"F64", "[3,0]", "", "Double[]"},
	} {
		data := file("{"+member("x", c.dtype, c.shape, 0, len(c.data))+"}  ", c.data)
		content, err := read(nil, data)
		if err != nil || !IsFile(data) {
			t.Fatalf("%s: recognized: %v, error %v", c.dtype, IsFile(data), err)
		}
		if got := arraytest.Describe(content.Tensors["x"]); got != c.want {
			t.Errorf("%s gave %s, want %s", c.dtype, got, c.want)
		}
	}
}

func TestPythonReadsWhatIsWritten(t *testing.T) {
	dir, data := t.TempDir(), written(t, File{Tensors: arraytest.Samples(t), Metadata: map[string]string{"format": "pt"}})
	if err := os.WriteFile(filepath.Join(dir, "x"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	arraytest.Python(t, dir, `
import json
data = open('x', 'rb').read()
start = 8 + int.from_bytes(data[:8], 'little')
header = json.loads(data[8:start])
assert header.pop('__metadata__') == {'format': 'pt'} and header.pop('empty')['shape'] == [0] and len(header) == 8
for name, h in header.items():
    dtype = np.dtype('<%s%d' % (h['dtype'][0].lower(), int(h['dtype'][1:]) // 8))
    low, high = (start + n for n in h['data_offsets'])
    assert low % dtype.itemsize == 0, name
    assert np.frombuffer(data[low:high], dtype).reshape(h['shape']).tolist() == [[0, 2, 4], [1, 3, 5]], name
`)
}

func TestRefusals(t *testing.T) {
	a := member("a", "U8", "[2]", 0, 2)
	for want, data := range map[string][]byte{
		"not a safetensors file":   []byte("version https://git-lfs.github.com/spec/v1"),
		"not a JSON object":        file("{"+a, "ab"),
		"comes twice":              file("{"+a+","+a+"}", "ab"),
		"starts at byte 1":         file("{"+a+","+member("b", "U8", "[1]", 1, 2)+"}", "ab"),
		"starts at byte 3":         file("{"+a+","+member("b", "U8", "[1]", 3, 4)+"}", "abcd"),
		"1 bytes follow":           file("{"+a+"}", "abc"),
		"takes 8 bytes":            file("{"+member("a", "F32", "[2]", 0, 2)+"}", "ab"),
		"larger than any file":     file("{"+member("a", "U8", "[4294967296,4294967296]", 0, 0)+"}", ""),
		"needs 1000000000 bytes":   file("{"+member("a", "U8", "[1000000000]", 0, 1e9)+"}", "ab"),
		`the dtype "C64"`:          file("{"+member("a", "C64", "[0]", 0, 0)+"}", ""),
		"needs a shape":            file(`{"a":null}`, ""),
		`"__metadata__" in the he`: file(`{"__metadata__":{"a":1}}`, ""),
	} {
		if _, err := read(arraytest.Proportionate(t, 16*len(data)), data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	for _, name := range []string{metadataKey, "\xff"} {
		if Write(nil, io.Discard, File{Tensors: map[string]*tensor.Tensor{name: tensor.Empty(tensor.Int)}}) == nil {
			t.Errorf("wrote a tensor called %q", name)
		}
	}
}

func TestANumberSavedByTorchIsNotMistaken(t *testing.T) {
	if IsFile([]byte("\x01\x00\x00\x00\x00\x00\x00\x00{\"\x31\x41")) {
		t.Error("recognized")
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	arraytest.CheckPrefixes(t, written(t, File{Tensors: arraytest.Samples(t)}), func(data []byte) error {
		_, err := read(nil, data)
		return err
	})
}

func FuzzRead(f *testing.F) {
	f.Add(file(`{"__metadata__":{"a":"b"},`+member("a", "BF16", "[1,2]", 1, 5)+","+member("b", "BOOL", "[]", 0, 1)+"}", "abcde"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if content, err := read(arraytest.Proportionate(t, 16*len(data)), data); err == nil {
			checkRoundTrip(t, content)
		}
	})
}
