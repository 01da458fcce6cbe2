package t7

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/wicklua/wick/core/elem"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

var formats = map[string]Format{
	"binary":     {},
	"ascii":      {ASCII: true},
	"long32":     {Long32: true},
	"big-endian": {BigEndian: true},
	"both":       {BigEndian: true, Long32: true},
}

func containers() *elem.Registry {
	var registry elem.Registry
	registry.Add(tds.HashType())
	registry.Add(tds.VecType())
	registry.Add(tds.AtomicCounterType())
	return &registry
}

func list(values ...elem.Value) *Table {
	table := new(Table)
	for i, value := range values {
		table.Pairs = append(table.Pairs, Pair{elem.Number(float64(i + 1)), value})
	}
	return table
}

// samples returns a value of every kind, and then one table of them all.
func samples() []elem.Value {
	matrix := tensor.From([]float64{0.1, -2, math.Inf(1), 1e-310, 5, 6}, 2, 3)
	hash, vec, counter := new(tds.Hash), new(tds.Vec), new(tds.AtomicCounter)
	counter.Set(7)
	Must(0, errors.Join(
		hash.Set(nil, elem.String("self"), elem.Ref(hash)), hash.Set(nil, elem.Ref(matrix), elem.Ref(vec)),
		vec.Set(nil, 1, elem.Ref(counter))))
	values := []elem.Value{
		elem.Ref(matrix), elem.Ref(Must(matrix.Transpose(0, 1))), elem.Ref(matrix.Storage()),
		elem.Number(math.Pi), elem.Bool(true), elem.Bool(false), elem.String(""), elem.String("\n 1\x00"),
		elem.String(strings.Repeat("long", 70)), elem.Ref(hash), elem.Ref(vec), elem.Ref(counter),
		elem.Ref(tensor.Empty(tensor.Float)), elem.Ref(new(tds.Hash)),
		elem.Ref(&Instance{Class: "nn.Thing", Version: 2, Fields: list(elem.Ref(matrix))}),
	}
	for _, tag := range []Tag{TagOldestFunction, TagOlderFunction, TagFunction} {
		values = append(values, elem.Ref(&Function{Tag: tag, Bytecode: "\x1bLJ", Upvalues: list(elem.Number(1))}))
	}
	for typ := range tensor.NumTypes {
		values = append(values, elem.Ref(Must(tensor.Convert(nil, tensor.From([]int16{10, -3, 32}), typ))))
	}
	all := list(values...)
	all.Pairs = append(all.Pairs, Pair{elem.Ref(all), elem.Ref(all)})
	return append(values, elem.Value{}, elem.Ref(all))
}

func encode(t testing.TB, format Format, v elem.Value) []byte {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(nil, &out)
	w.Format = format
	if err := errors.Join(NewEncoder(w, containers()).WriteValue(v), w.Flush()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func decode(data []byte) (elem.Value, error) {
	return Decode(nil, "test.t7", bytes.NewReader(data), containers())
}

// Equal encodings mean equal contents and equal sharing.
func TestRoundTrip(t *testing.T) {
	for name, format := range formats {
		for _, value := range samples() {
			r := NewReader(nil, name, iotest.OneByteReader(bytes.NewReader(encode(t, format, value))))
			r.Format = format
			got, err := NewDecoder(r, containers()).ReadValue()
			if err != nil || !bytes.Equal(encode(t, Format{}, got), encode(t, Format{}, value)) {
				t.Errorf("%s: %v came back as %v, %v", name, value, got, err)
			}
		}
	}
}

func TestSharingSurvives(t *testing.T) {
	values := samples()
	all := Must(decode(encode(t, Format{}, values[len(values)-1]))).Object().(*Table)
	matrix := all.Get(elem.Number(1)).Object().(*tensor.Tensor)
	view := all.Get(elem.Number(2)).Object().(*tensor.Tensor)
	if matrix.Storage() != view.Storage() || !view.HasSize(3, 2) || all.Get(elem.Ref(all)).Object() != all {
		t.Error("a shared storage or a cycle was lost")
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	for name, format := range formats {
		for _, value := range samples() {
			data := encode(t, format, value)
			for n := range len(data) {
				if format.ASCII && n == len(data)-1 {
					continue // a newline after raw bytes carries nothing
				}
				_, err := decode(data[:n])
				if placed, ok := errors.AsType[*Error](err); !ok || placed.Name != "test.t7" || !format.Long32 && !errors.Is(err, ErrTruncated) {
					t.Fatalf("%s: %d of the %d bytes of %v gave %v", name, n, len(data), value, err)
				}
			}
		}
	}
}

func TestCorruptInput(t *testing.T) {
	const floatTensor, floatStorage = "4 1 3 V_1 17 torch.FloatTensor ", "4 2 3 V_1 18 torch.FloatStorage "
	for text, want := range map[string]string{
		"3 1 1 9":                            "9 is not a type of value",
		"2 -1":                               "a length of -1",
		"3 1 2000000000":                     "does not fit",
		"1 x":                                `found "x"`,
		"4 1 3 V_x":                          "not a class version",
		"4 1 3 V_1 1 A 7":                    `class "A" writes its own layout`,
		"8 1 1 x 1 5":                        "a table of upvalues expected",
		floatStorage + "9000000000000000000": "does not fit",
		floatTensor + "65":                   "65 dimensions",
		floatTensor + "1 2 1 1 0":            "outside its storage",
		floatTensor + "1 2 1 1 1 5":          "storage of a torch.FloatTensor is a number",
		floatTensor + "1 3 1 1 " + floatStorage + "2 0 0":                   "outside its storage",
		floatTensor + "1 2 -1 2 " + floatStorage + "2 0 0":                  "outside its storage",
		floatTensor + "1 2 1 0 " + floatStorage + "2 0 0":                   "outside its storage",
		floatTensor + "1 5 4611686018427387904 1 " + floatStorage + "2 0 0": "outside its storage",
		floatTensor + "0 1 4 2 3 V_1 16 torch.IntStorage 0":                 "expected a torch.FloatStorage",
		"4 1 3 V_0 8 tds.Hash 1 0 1 1":                                      "hash index is nil",
	} {
		_, err := decode([]byte(strings.NewReplacer(" ", "\n", "_", " ").Replace(text + " ")))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "test.t7: offset ") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAMissingLastNewlineIsNamed(t *testing.T) {
	if _, err := decode([]byte("1\n35")); !errors.Is(err, ErrTruncated) || !strings.Contains(err.Error(), "no newline follows the last number, 35") {
		t.Errorf("got %v", err)
	}
}

func TestDepthLimit(t *testing.T) {
	var text strings.Builder
	chain := list()
	for i := range MaxDepth + 1 {
		fmt.Fprintf(&text, "3\n%d\n1\n5\n1\n", i+1)
		chain = list(elem.Ref(chain))
	}
	if _, err := decode([]byte(text.String())); !errors.Is(err, ErrTooDeep) {
		t.Errorf("reading gave %v", err)
	}
	if err := Encode(nil, new(bytes.Buffer), nil, elem.Ref(chain)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("writing gave %v", err)
	}
}

func TestAllowance(t *testing.T) {
	big := elem.Ref(Must(tensor.New(nil, tensor.Float, 100_000)))
	refusal := errors.New("no memory")
	tight := &work.Env{Reserve: func(int64) error { return refusal }}
	if _, err := Decode(tight, "", bytes.NewReader(encode(t, Format{}, big)), nil); !errors.Is(err, refusal) {
		t.Errorf("with no memory, got %v", err)
	}
	stopped := &work.Env{Stop: func() error { return context.Canceled }}
	if _, err := Decode(stopped, "", bytes.NewReader(encode(t, Format{}, big)), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("reading when stopped gave %v", err)
	}
	if err := Encode(stopped, new(bytes.Buffer), nil, big); !errors.Is(err, context.Canceled) {
		t.Errorf("writing when stopped gave %v", err)
	}
}

func TestPublicFiles(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/t7/*.t7")
	if len(paths) == 0 {
		t.Skip("no shared files")
	}
	for _, path := range paths {
		value, err := Load(nil, path, containers())
		if err != nil {
			t.Error(err)
		} else if !bytes.Equal(encode(t, Format{}, value), Must(os.ReadFile(path))) {
			t.Errorf("%s does not save as it was", path)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, format := range formats {
		for _, value := range samples() {
			f.Add(encode(f, format, value))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := decode(data)
		if err != nil {
			return
		}
		var first bytes.Buffer
		if err := Encode(nil, &first, containers(), value); err != nil {
			t.Fatal(err)
		}
		again, err := decode(first.Bytes())
		if err != nil || !bytes.Equal(encode(t, Format{}, again), first.Bytes()) {
			t.Errorf("what was loaded does not save and load the same: %v", err)
		}
	})
}
