// Package datatest is what the tests of datasets and their formats share.
package datatest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// Strings returns a column of strings.
func Strings(texts ...string) dataset.Column {
	return dataset.FromStrings(testkit.Must(utf8buf.Of(nil, texts...)))
}

// Describe spells the names, types, shapes and values of a dataset.
func Describe(d *dataset.Dataset) string {
	var lines []string
	for i, column := range d.Columns() {
		lines = append(lines, d.Schema().Field(i).Name+" "+DescribeColumn(column))
	}
	return strings.Join(lines, "; ")
}

// DescribeColumn spells the type, shape and values of a column.
func DescribeColumn(column dataset.Column) string {
	values := make([]string, column.Len()*column.Width())
	for i := range values {
		values[i] = string(column.AppendText(nil, i))
	}
	if column.Type() == dataset.String {
		return fmt.Sprintf("%v%q", column, values)
	}
	if column.Width() == 0 {
		return fmt.Sprint(column, "*", column.Len())
	}
	return fmt.Sprint(column, values)
}

// Write returns the bytes of d in a format.
func Write(t testing.TB, format dataset.Format, d *dataset.Dataset) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := format.Write(nil, &file, d, dataset.WriteOptions{}); err != nil {
		t.Fatalf("writing %s: %v", Describe(d), err)
	}
	return file.Bytes()
}

// ErrLarge is the refusal of the allowance that Read works within.
var ErrLarge = errors.New("too large for a test")

// Read returns the dataset in the bytes of a file. It gives up on a file that
// expands to more than 64 MiB.
func Read(format dataset.Format, file []byte, options dataset.ReadOptions) (*dataset.Dataset, error) {
	return read(format, dataset.File{ReaderAt: bytes.NewReader(file), Size: int64(len(file))}, options)
}

func read(format dataset.Format, file dataset.File, options dataset.ReadOptions) (*dataset.Dataset, error) {
	left := int64(64 << 20)
	env := &work.Env{Reserve: func(bytes int64) error {
		if left -= bytes; left < 0 {
			return ErrLarge
		}
		return nil
	}}
	whole := new(dataset.Dataset)
	err := format.Read(env, file, options, func(chunk *dataset.Dataset) error { return whole.Append(env, chunk) })
	return whole, err
}

// Masked is the options that allow nulls anywhere.
var Masked = dataset.ReadOptions{Mask: []string{""}}

// Fuzz reads any bytes in a format, and checks that what it gives can be written
// and read again.
func Fuzz(f *testing.F, format dataset.Format, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		options := dataset.ReadOptions{Fill: map[string]dataset.Fill{"": {}}}
		if len(file)%2 == 0 {
			options = Masked
		}
		if format.Pipes {
			_, _ = read(format, dataset.File{Pipe: bytes.NewReader(file)}, options)
		}
		d, err := Read(format, file, options)
		var written bytes.Buffer
		if err != nil || d.Len() > 1<<12 || format.Write(nil, &written, d, dataset.WriteOptions{}) != nil {
			return
		}
		again, err := Read(format, written.Bytes(), optionsToReread(d))
		if !errors.Is(err, ErrLarge) && (err != nil || again.Len() != d.Len()) {
			t.Fatalf("%s was written as %q, and came back as %s: %v", Describe(d), written.Bytes(), Describe(again), err)
		}
	})
}

// optionsToReread names the types of a dataset that has only strings. In CSV all
// its cells may need quotes, and then quotes no longer tell text from numbers.
func optionsToReread(d *dataset.Dataset) dataset.ReadOptions {
	options := dataset.ReadOptions{Mask: Masked.Mask, Types: map[string]dataset.Type{}}
	masks := d.Masks()
	for i, column := range d.Columns() {
		if _, isMask := masks[d.Schema().Field(i).Name]; isMask {
			continue
		}
		if column.Sort() != (dataset.Sort{Type: dataset.String}) {
			return Masked
		}
		options.Types[d.Schema().Field(i).Name] = dataset.String
	}
	return options
}

// Random returns records of a random nesting, with every type and with inner shapes.
func Random(random *rand.Rand, records int) *dataset.Dataset {
	g := generator{Rand: random}
	for i := range 1 + random.IntN(4) {
		g.field(fmt.Sprint("f", i), records, 0)
	}
	return testkit.Must(dataset.New(nil, g.names, g.columns))
}

type generator struct {
	*rand.Rand
	names   []string
	columns []dataset.Column
}

func (g *generator) add(name string, column dataset.Column) {
	g.names, g.columns = append(g.names, name), append(g.columns, column)
}

func (g *generator) field(name string, items, depth int) {
	kind := g.IntN(7)
	if depth == 3 || kind < 3 {
		g.add(name, g.leaf(items))
		return
	}
	members := [][]string{{":values"}, {":values:keys", ":values:values"}, {":p", ":q"}, {":a", ":b"}}[kind-3]
	if kind < 6 {
		lengths := make([]int32, items)
		items = 0
		for i := range lengths {
			lengths[i] = g.Int32N(4)
			items += int(lengths[i])
		}
		g.add(name+":lengths", dataset.FromSlice(lengths))
	}
	for _, member := range members {
		g.field(name+member, items, depth+1)
	}
}

func (g *generator) leaf(items int) dataset.Column {
	typ := dataset.Type(g.IntN(int(dataset.String) + 1))
	if typ == dataset.String {
		texts := make([]string, items)
		for i := range texts {
			texts[i] = []string{"", "a", "naïve", "日本\n🕯", "=1+\"2\","}[g.IntN(5)]
		}
		return Strings(texts...)
	}
	shape, width := [][]int{nil, nil, {3}, {2, 1}}[g.IntN(4)], 1
	for _, size := range shape {
		width *= size
	}
	data := make([]byte, items*width*typ.Size())
	for i := range data {
		if data[i] = byte(g.Uint32()); typ == dataset.Bool {
			data[i] &= 1
		}
	}
	return testkit.Must(dataset.FromBytes(typ, data, items, shape...))
}
