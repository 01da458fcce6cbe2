package hdf5

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

var samples = []string{"testdata/earliest.h5", "testdata/latest.h5"}

func copyOf(t *testing.T, path string) string {
	duplicate := filepath.Join(t.TempDir(), filepath.Base(path))
	Succeed(t, os.WriteFile(duplicate, Must(os.ReadFile(path)), 0o666))
	return duplicate
}

func fails(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func TestSamples(t *testing.T) {
	for _, path := range samples {
		f := Must(Open(nil, path, ReadOnly))
		defer f.Close()
		for _, name := range []string{"grid", "packed", "growing", "compact"} {
			same(t, name, Must(f.Read(nil, name)).Tensor, counting(4, 6))
		}
		for name, want := range map[string]tensor.Type{"train/labels": tensor.Int, "alias/wide": tensor.Int, "flags": tensor.Byte, "compact": tensor.Char} {
			if got := Must(f.Read(nil, name)).Tensor.Type(); got != want {
				t.Errorf("%s is %v, want %v", name, got, want)
			}
		}
		if got := Must(f.Read(nil, "words")).Strings; !slices.Equal(got, []string{"a", "bc", "", "def"}) {
			t.Errorf("got %q", got)
		}
		if got := Must(f.Read(nil, "title")); !slices.Equal(got.Strings, []string{"café"}) || len(got.Shape) != 0 {
			t.Errorf("got %v", got)
		}
		for name, want := range map[string]string{
			"records": "compound", "external": "external link", "ragged": "variable-length", "scaled": "scaleoffset",
			"outside": "external files", "virtual": "virtual",
		} {
			_, err := f.Read(nil, "/refused/"+name)
			fails(t, err, errors.ErrUnsupported, want)
		}
		_, err := f.Read(nil, "refused/huge")
		fails(t, err, tensor.ErrRange, "9223372036854775808")
		_, err = f.ReadBox(nil, "grid", Box{[]int{0, 5}, []int{1, 2}})
		fails(t, err, tensor.ErrRange, "6 to 7 in dimension 2, which has 6")
		_, err = f.Stat(nil, "train/none")
		fails(t, err, fs.ErrNotExist, path+": train/none: no such child 'none'")
	}
}

// inMemory opens bytes, and counts how many are read.
type inMemory struct {
	io.ReaderAt
	sync.Mutex
	read int
}

func (m *inMemory) ReadAt(p []byte, offset int64) (int, error) {
	m.Lock()
	defer m.Unlock()
	m.read += len(p)
	return m.ReaderAt.ReadAt(p, offset)
}

func (m *inMemory) open(data []byte) (f *File, err error) {
	m.ReaderAt, f = bytes.NewReader(data), new(File)
	return f, catch(func() { f.state = load(nil, m, int64(len(data))) })
}

// readAll reads what it can of a file, and returns the first damage that it met.
func readAll(data []byte, credulous bool) (damage *DamageError) {
	note := func(_ any, err error) {
		if damage == nil {
			damage, _ = errors.AsType[*DamageError](err)
		}
	}
	f, err := new(inMemory).open(data)
	if note(nil, err); err != nil {
		return damage
	}
	f.state.credulous = credulous
	env := &work.Env{Threads: 1, Reserve: func(bytes int64) error {
		if bytes > 1<<17 {
			return errors.New("too much")
		}
		return nil
	}}
	for paths, done := []string{""}, 0; done < min(len(paths), 100); done++ {
		path := paths[done]
		note(f.Read(env, path))
		attributes, err := f.Attributes(env, path)
		note(nil, err)
		for _, name := range attributes {
			note(f.ReadAttribute(env, path, name))
		}
		names, err := f.List(env, path)
		note(nil, err)
		for _, name := range names {
			paths = append(paths, path+"/"+name)
		}
	}
	return damage
}

func TestDamageIsPlaced(t *testing.T) {
	data := Must(os.ReadFile("testdata/latest.h5"))
	if damage := readAll(data, false); damage != nil {
		t.Fatal(damage)
	}
	for _, mark := range strings.Fields("OHDR FRHP FHDB BTHD BTLF FAHD FADB EAHD EAIB EADB") {
		at, changed := bytes.Index(data, []byte(mark)), slices.Clone(data)
		changed[at+12] ^= 1
		if damage := readAll(changed, false); damage == nil || damage.Offset != int64(at) {
			t.Errorf("%s at %d: got %v", mark, at, damage)
		}
	}
	f := Must(new(inMemory).open(data))
	j := job{f.state, nil}
	at := j.find(j.lookup("packed").dataset, []int{1, 0}).address
	data[at+5]++
	fails(t, readAll(data, false), nil, fmt.Sprintf("damaged at byte %d: a chunk has a wrong checksum", at))
	fails(t, readAll(data[:3000], false), nil, "damaged at byte 3000: the file is truncated")
}

func FuzzRead(f *testing.F) {
	for _, path := range append(samples, "testdata/recycled.h5") {
		f.Add(Must(os.ReadFile(path)))
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _ = readAll(data, true) })
}

func TestABoxReadsLittle(t *testing.T) {
	path, x := filepath.Join(t.TempDir(), "x.h5"), counting(5000, 100)
	f := Must(Open(nil, path, Create))
	Succeed(t, errors.Join(f.Write(nil, "plain", x, Options{}), f.Write(nil, "chunked", x, Options{Chunk: []int{1, 100}}), f.Close()))
	var m inMemory
	f = Must(m.open(Must(os.ReadFile(path))))
	var readers sync.WaitGroup
	for _, name := range []string{"plain", "chunked"} {
		readers.Go(func() {
			if got := doubles(Must(f.ReadBox(nil, name, Box{[]int{4000, 0}, []int{2, 100}})).Tensor); got[199] != 400199 {
				t.Errorf("%s: got %v", name, got)
			}
		})
	}
	if readers.Wait(); m.read > 12<<10 {
		t.Errorf("%d bytes were read", m.read)
	}
}

func TestNothingChangesBeforeAFlush(t *testing.T) {
	for _, mode := range []Mode{Create, Update} {
		path := copyOf(t, samples[1])
		before := Must(os.ReadFile(path))
		f, reader := Must(Open(nil, path, mode)), Must(Open(nil, path, ReadOnly))
		Succeed(t, f.Write(nil, "train/new", counting(3), Options{}))
		same(t, "the writer's own view", Must(f.Read(nil, "train/new")).Tensor, counting(3))
		_, err := reader.Read(nil, "train/new")
		fails(t, err, fs.ErrNotExist, "new")
		f.Discard()
		if !bytes.HasPrefix(Must(os.ReadFile(path)), before) || len(Must(os.ReadDir(filepath.Dir(path)))) != 1 {
			t.Errorf("mode %d left a trace", mode)
		}
		Succeed(t, reader.Close())
	}
}

func TestTwoWriters(t *testing.T) {
	path := copyOf(t, samples[0])
	a, b := Must(Open(nil, path, Update)), Must(Open(nil, path, Update))
	Succeed(t, a.Write(nil, "a", counting(2), Options{}))
	fails(t, b.Write(nil, "b", counting(3), Options{}), nil, "in use")
	Succeed(t, errors.Join(a.Flush(), b.Write(nil, "b", counting(3), Options{}), b.Close()))
	same(t, "a", Must(a.Read(nil, "a")).Tensor, counting(2))
	same(t, "b", Must(a.Read(nil, "b")).Tensor, counting(3))
	Succeed(t, a.Close())
	fails(t, a.MakeGroup(nil, "c"), fs.ErrClosed, "closed")
}

func TestRefusedChanges(t *testing.T) {
	f := Must(Open(nil, copyOf(t, samples[1]), Update))
	defer f.Close()
	fails(t, f.Write(nil, "grid", counting(1), Options{}), fs.ErrExist, "exists")
	fails(t, f.Write(nil, "grid/x", counting(1), Options{}), nil, "'grid' is not a group")
	fails(t, f.Write(nil, "x", counting(1), Options{Chunk: []int{1, 1}}), nil, "do not suit")
	fails(t, f.Append(nil, "grid", counting(1, 6)), nil, "only a chunked")
	fails(t, f.Append(nil, "packed", counting(1, 6)), nil, "at most 4 rows")
	fails(t, f.Append(nil, "growing", counting(1, 5)), nil, "[1 5]")
	fails(t, f.Append(nil, "growing", tensor.From([]float64{0, 0, 0, 0, 0, 1e5}, 1, 6)), nil, "int16, cannot hold")
}

// testdata/recycled.h5 has version 1 of the list of free space, and is never written again.
func TestSpaceIsUsedAgain(t *testing.T) {
	const turns = 150
	path := copyOf(t, "testdata/recycled.h5")
	reader := Must(Open(nil, path, ReadOnly))
	defer reader.Close()
	for i := 2; i < turns; i++ {
		f := Must(Open(nil, path, Update))
		row := tensor.From([]float64{float64(i)})
		Succeed(t, errors.Join(f.Write(nil, fmt.Sprint("items/", i), row, Options{}), f.Append(nil, "rows", row), f.Close()))
		if i%5 == 0 {
			same(t, "rows", Must(reader.Read(nil, "rows")).Tensor, counting(i+1))
		}
	}
	for i := 2; i < turns; i++ {
		same(t, "an item", Must(reader.Read(nil, fmt.Sprint("items/", i))).Tensor, tensor.From([]float64{float64(i)}))
	}
	if size := Must(os.Stat(path)).Size(); size > 1000*turns {
		t.Errorf("the file has grown to %d bytes", size)
	}
}
