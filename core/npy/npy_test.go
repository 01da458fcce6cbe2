package npy

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/internal/rawarray/arraytest"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

func file(header, data string) []byte {
	return []byte(magic + "\x01\x00" + string([]byte{byte(len(header)), byte(len(header) >> 8)}) + header + data)
}

func dictionary(descriptor, shape string) string {
	return "{'descr': " + descriptor + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
}

func read(env *work.Env, data []byte) (*tensor.Tensor, error) {
	return Read(env, bytes.NewReader(data), int64(len(data)))
}

func readArchive(env *work.Env, data []byte) (map[string]*tensor.Tensor, error) {
	return ReadArchive(env, bytes.NewReader(data), int64(len(data)))
}

func archiveOf(t testing.TB, tensors map[string]*tensor.Tensor, compress bool) []byte {
	var out bytes.Buffer
	if err := WriteArchive(nil, &out, tensors, compress); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestReadsWhatNumPyWrites(t *testing.T) {
	dir := t.TempDir()
	arraytest.Python(t, dir, `
arrays = {'scalar': np.float32(2.5), 'empty': np.zeros((2, 0, 3)), 'bool': np.array([True, False]),
          'fortran': np.asfortranarray(np.arange(12, dtype='>i2').reshape(2, 3, 2)),
          'long': np.arange(200000, dtype='>u2'), 'a/b.c': np.array([np.inf, np.nan])}
for order in '<>':
    for code in 'u1 i1 i2 u2 i4 u4 i8'.split():
        arrays[order + code] = np.array([np.iinfo(code).min, np.iinfo(code).max], order + code)
    for code in 'u8 f2 f4 f8'.split():
        arrays[order + code] = np.array([[1.5], [258]]).astype(order + code)
np.savez('plain.npz', **arrays)
np.savez_compressed('packed.npz', **arrays)
np.savez('none.npz')
for major in 1, 2, 3:
    with open('%d.npy' % major, 'wb') as f:
        np.lib.format.write_array(f, np.arange(3.0), (major, 0))
`)
	want := map[string]string{
		"scalar": "Float[1] 2.5", "empty": "Double[]", "bool": "Byte[2] 1 0", "a/b.c": "Double[2] +Inf NaN",
		"fortran": "Short[2 3 2] 0 1 2 3 4 5 6 7 8 9 10 11",
		"u1":      "Byte[2] 0 255", "i1": "Char[2] -128 127", "i2": "Short[2] -32768 32767", "u2": "Int[2] 0 65535",
		"i4": "Int[2] -2147483648 2147483647", "u4": "Long[2] 0 4294967295",
		"i8": "Long[2] -9223372036854775808 9223372036854775807", "u8": "Long[2 1] 1 258",
		"f2": "Half[2 1] 1.5 258", "f4": "Float[2 1] 1.5 258", "f8": "Double[2 1] 1.5 258",
	}
	content := func(name string) []byte { return Must(os.ReadFile(filepath.Join(dir, name))) }
	for _, name := range []string{"plain.npz", "packed.npz"} {
		tensors := Must(readArchive(nil, content(name)))
		if len(tensors) != 28 || !IsArchive(content(name)) {
			t.Errorf("%s: %d arrays, recognized: %v", name, len(tensors), IsArchive(content(name)))
		}
		for i, n := range tensor.Data[int32](tensors["long"]) {
			if n != int32(uint16(i)) {
				t.Fatalf("%s: element %d of several pieces is %d", name, i, n)
			}
		}
		delete(tensors, "long")
		for key, x := range tensors {
			if got, want := arraytest.Describe(x), want[strings.TrimLeft(key, "<>")]; got != want || !x.IsContiguous() {
				t.Errorf("%s: %s is %s, want a contiguous %s", name, key, got, want)
			}
		}
	}
	if none := content("none.npz"); len(Must(readArchive(nil, none))) != 0 || !IsArchive(none) {
		t.Error("an archive without arrays was misread")
	}
	for _, name := range []string{"1.npy", "2.npy", "3.npy"} {
		if got := arraytest.Describe(Must(read(nil, content(name)))); got != "Double[3] 0 1 2" {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestNumPyReadsWhatIsWritten(t *testing.T) {
	dir, samples := t.TempDir(), arraytest.Samples(t)
	samples["größe.1"] = tensor.From([]int64{1<<62 + 1})
	var one bytes.Buffer
	err := errors.Join(Write(nil, &one, samples["Float"]),
		os.WriteFile(filepath.Join(dir, "one.npy"), one.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "plain.npz"), archiveOf(t, samples, false), 0o600),
		os.WriteFile(filepath.Join(dir, "packed.npz"), archiveOf(t, samples, true), 0o600))
	if err != nil || (one.Len()-6*4)%64 != 0 {
		t.Fatalf("%d bytes, %v", one.Len(), err)
	}
	arraytest.Python(t, dir, `
want = [[0, 2, 4], [1, 3, 5]]
assert np.load('one.npy', mmap_mode='r').tolist() == want
for z in np.load('plain.npz'), np.load('packed.npz'):
    assert len(z.files) == 10 and z['empty'].shape == (0,) and z['gr\xf6\xdfe.1'].tolist() == [2**62 + 1]
    for name, code in zip('Byte Char Short Int Long Half Float Double'.split(), 'u1 i1 i2 i4 i8 f2 f4 f8'.split()):
        assert z[name].dtype == code and z[name].tolist() == want, name
`)
}

func TestHeadersOfOtherWriters(t *testing.T) {
	for _, header := range []string{
		`{"shape":(1,2),"fortran_order":False,"descr":"|u1"}`,
		"{'descr': 'u1', 'fortran_order': True, 'shape': (1L, 2L,), }   \n",
	} {
		if got := arraytest.Describe(Must(read(nil, file(header, "\x01\x02")))); got != "Byte[1 2] 1 2" {
			t.Errorf("%s gave %s", header, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		data []byte
		want string
	}{
		{[]byte("a,b\n1,2\n3,4\n"), "not a .npy file"},
		{[]byte(magic + "\x04\x00"), "version 4.0"},
		{[]byte(magic + "\x02\x00\xff\xff\xff\xff"), "limit is 65535"},
		{file("{'descr': '<f4'}", ""), "corrupt header"},
		{file(dictionary("'<f4'", "(1,), 'shape': (2,)"), ""), "corrupt header"},
		{file(dictionary("'<f4'", "(99999999999999999999,)"), ""), "corrupt header"},
		{file(dictionary("'<f4'", "(-1, 0)"), ""), "negative size"},
		{file(dictionary("'<f4'", "(4294967296, 4294967296)"), ""), "larger than any file"},
		{file(dictionary("'<f4'", "(1000000000,)"), "abcd"), "needs 4000000000 bytes, and 4 are left"},
		{file(dictionary("'<f4'", "("+strings.Repeat("1,", 65)+")"), "abcd"), "65 dimensions"},
		{file(dictionary("'|O'", "(1,)"), ""), "pickled Python objects"},
		{file(dictionary("'<c8'", "(1,)"), ""), "complex"},
		{file(dictionary("[('x', '<f4')]", "(1,)"), ""), "records"},
		{file(dictionary("'>u8'", "()"), "\x80\x00\x00\x00\x00\x00\x00\x00"), "9223372036854775808 does not fit"},
	} {
		if _, err := read(arraytest.Proportionate(t, 100), c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: error %v, want %q", c.data, err, c.want)
		}
	}
}

func TestArchiveRefusals(t *testing.T) {
	array := file(dictionary("'|u1'", "(1,)"), "x")
	size := uint64(len(array))
	for want, header := range map[string]zip.FileHeader{
		"not a .npz file":   {Name: "archive/data.pkl"},
		"claims more bytes": {Name: "a.npy", Method: zip.Deflate, CompressedSize64: size, UncompressedSize64: 1 << 40},
		"checksum":          {Name: "a.npy", CRC32: 1, CompressedSize64: size, UncompressedSize64: size},
	} {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		Must(Must(archive.CreateRaw(&header)).Write(array))
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := readArchive(nil, out.Bytes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	arraytest.CheckPrefixes(t, file(dictionary("'<u2'", "(2,)"), "abcd"), func(data []byte) error {
		_, err := read(nil, data)
		return err
	})
	for _, compress := range []bool{false, true} {
		arraytest.CheckPrefixes(t, archiveOf(t, arraytest.Samples(t), compress), func(data []byte) error {
			_, err := readArchive(nil, data)
			return err
		})
	}
}

func TestCancellation(t *testing.T) {
	env := &work.Env{Stop: func() error { return context.Canceled }}
	_, err := readArchive(env, archiveOf(t, arraytest.Samples(t), true))
	for _, err := range []error{err, WriteArchive(env, io.Discard, arraytest.Samples(t), true)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("error %v", err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(file(dictionary("'>u2'", "(2, 1)"), "abcd"))
	f.Add(file("{'descr': '<f2', 'fortran_order': True, 'shape': (2, 2)}", "abcdefgh"))
	f.Fuzz(func(t *testing.T, data []byte) {
		x, err := read(arraytest.Proportionate(t, 2*len(data)), data)
		if err != nil {
			return
		}
		var out bytes.Buffer
		if err := Write(nil, &out, x); err != nil {
			t.Fatal(err)
		}
		if got, want := arraytest.Describe(Must(read(nil, out.Bytes()))), arraytest.Describe(x); got != want {
			t.Errorf("%s came back as %s", want, got)
		}
	})
}

func FuzzReadArchive(f *testing.F) {
	for _, compress := range []bool{false, true} {
		f.Add(archiveOf(f, map[string]*tensor.Tensor{"a": arraytest.Samples(f)["Short"]}, compress))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		IsArchive(data)
		tensors, _ := readArchive(arraytest.Proportionate(t, 2*maxInflation*len(data)), data)
		for name, x := range tensors {
			if err := x.Check(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}
