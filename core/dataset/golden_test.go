package dataset_test

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/blob"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	. "github.com/wicklua/wick/core/internal/testkit"
)

// recorded is a tensor that Caffe2 gave, or its error.
type recorded struct {
	Name, Dtype, Error string
	Shape              []int
	Data               []json.RawMessage
}

func (r recorded) column() dataset.Column {
	texts := make([]string, len(r.Data))
	for i, raw := range r.Data {
		if json.Unmarshal(raw, &texts[i]) != nil {
			texts[i] = string(raw)
		}
	}
	typ := map[string]dataset.Type{
		"uint8": dataset.Byte, "int8": dataset.Char, "int16": dataset.Short, "uint16": dataset.Int, "int32": dataset.Int,
		"int64": dataset.Long, "float16": dataset.Half, "float32": dataset.Float, "float64": dataset.Double,
		"bool": dataset.Bool, "string": dataset.String,
	}[r.Dtype]
	flat := Must(Strings(texts...).Convert(nil, typ, nil))
	if len(r.Shape) < 2 {
		return flat
	}
	return Must(dataset.FromBytes(typ, flat.Bytes(), r.Shape[0], r.Shape[1:]...))
}

func build(fields []recorded) (*dataset.Dataset, error) {
	var names []string
	var columns []dataset.Column
	for i, field := range fields {
		if field.Name == "" {
			field.Name = fmt.Sprint("f", i)
		}
		names, columns = append(names, field.Name), append(columns, field.column())
	}
	return dataset.New(nil, names, columns)
}

func golden(t *testing.T, name string, into any) {
	t.Helper()
	if err := json.Unmarshal(Must(os.ReadFile("testdata/caffe2/"+name+".json")), into); err != nil {
		t.Fatal(err)
	}
}

func matchColumn(t *testing.T, label string, got dataset.Column, want recorded) {
	t.Helper()
	if want.Dtype == "" { // Caffe2 left an empty output untyped
		if !slices.Equal(append([]int{got.Len()}, got.Shape()...), want.Shape) {
			t.Errorf("%s: got %s, want the shape %v", label, DescribeColumn(got), want.Shape)
		}
	} else if got, want := DescribeColumn(got), DescribeColumn(want.column()); got != want {
		t.Errorf("%s: got %s, want %s", label, got, want)
	}
}

func match(t *testing.T, label string, got *dataset.Dataset, want []recorded) {
	t.Helper()
	if got.Schema().Len() != len(want) {
		t.Fatalf("%s: got %s, want %d fields", label, Describe(got), len(want))
	}
	for i, column := range got.Columns() {
		matchColumn(t, label, column, want[i])
	}
}

type reading struct {
	Size    *int `json:"batch_size"`
	Enforce bool `json:"enforce_batch_size"`
	Loop    bool `json:"loop_over"`
	Indices []int64
	Steps   []struct {
		Batch   []recorded
		Offsets []int
		Error   string
	}
}

func (r reading) check(t *testing.T, d *dataset.Dataset, random bool) {
	t.Helper()
	cursor, size := d.Cursor(), 1
	if r.Size != nil {
		size = *r.Size
	}
	if random {
		var err error
		if cursor, err = d.CursorOver(r.Indices); (err != nil) != (r.Steps[0].Error != "") {
			t.Fatalf("indices %v: error %v, want %q", r.Indices, err, r.Steps[0].Error)
		} else if err != nil {
			return
		}
	}
	for i, step := range r.Steps {
		label := fmt.Sprintf("step %d of %d, enforce %v, loop %v, over %v", i, size, r.Enforce, r.Loop, r.Indices)
		batch := Must(cursor.Read(nil, size, dataset.Batching{Enforce: r.Enforce, Loop: r.Loop}))
		if r.Enforce && r.Loop && len(r.Indices) < size { // Caffe2's defect was a short batch
			if batch.Len() != 0 {
				t.Errorf("%s: got %s, want nothing", label, Describe(batch))
			}
		} else {
			match(t, label, batch, step.Batch)
		}
		for j, column := range batch.Columns() {
			if want := d.Columns()[j]; column.String() != want.String() {
				t.Errorf("%s: field %d became %v from %v", label, j, column, want)
			}
		}
		if got := cursor.Offsets(); !slices.Equal(got, step.Offsets) {
			t.Errorf("%s: offsets %v, want %v", label, got, step.Offsets)
		}
	}
}

type sorting struct {
	Key      *int `json:"sort_by_field_idx"`
	Size     *int `json:"batch_size"`
	Window   *int `json:"shuffle_size"`
	Indices  []int64
	Portable bool
	Error    string
}

// check compares a portable result exactly, and any other as a set.
func (s sorting) check(t *testing.T, d *dataset.Dataset) {
	t.Helper()
	or1 := func(n *int) int { return *cmp.Or(n, new(1)) }
	var key string
	switch i := or1(s.Key); {
	case i >= 0:
		key = d.Schema().Field(i).Name
	case i < -1:
		key = "no such field"
	}
	got, err := d.SortAndShuffle(nil, rand.New(rand.NewPCG(1, 2)), key, or1(s.Size), or1(s.Window))
	if (err != nil) != (s.Error != "") {
		t.Fatalf("sort by %q: error %v, want %q", key, err, s.Error)
	}
	if err == nil && (s.Portable && !slices.Equal(got, s.Indices) || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(s.Indices)))) {
		t.Errorf("sort by %q in batches of %d: got %v, want %v", key, or1(s.Size), got, s.Indices)
	}
}

type outcome struct {
	Result []recorded
	Error  string
}

type goldenCase struct {
	Fields  []recorded
	Records int
	Next    []reading                 `json:"read_next"`
	Random  []reading                 `json:"read_random"`
	Offsets struct{ Matrix recorded } `json:"compute_offset"`
	Sorts   []sorting                 `json:"sort_and_shuffle"`
	Trim    []struct {
		Multiple int `json:"multiple_of"`
		Result   []recorded
	}
	Pack struct {
		Records    []outcome
		Unpack     outcome
		Prototypes outcome `json:"unpack_with_prototypes"`
	}
}

func goldenDataset(t *testing.T, name string) *dataset.Dataset {
	var c goldenCase
	golden(t, name, &c)
	return Must(build(c.Fields))
}

func TestGoldenDatasets(t *testing.T) {
	for _, name := range strings.Fields("flat one_list nested_lists map empty_lists strings no_records") {
		t.Run(name, func(t *testing.T) {
			var c goldenCase
			golden(t, name, &c)
			d := Must(build(c.Fields))
			if d.Len() != c.Records {
				t.Errorf("%d records, want %d", d.Len(), c.Records)
			}
			for _, r := range c.Next {
				r.check(t, d, false)
			}
			for _, r := range c.Random {
				r.check(t, d, true)
			}
			for _, s := range c.Sorts {
				s.check(t, d)
			}
			matchColumn(t, "offsets", Must(d.Offsets(nil)), c.Offsets.Matrix)
			for _, trim := range c.Trim {
				trimmed := d.Snapshot()
				if err := trimmed.Trim(trim.Multiple); err != nil {
					t.Fatal(err)
				}
				match(t, "trim", trimmed, trim.Result)
			}
			records := Must(d.Pack(nil))
			for i, want := range c.Pack.Records {
				match(t, "packed record", records[i], want.Result)
			}
			if whole, err := dataset.Concat(nil, records...); (err != nil) != (c.Pack.Unpack.Error != "") {
				t.Errorf("unpack: error %v, want %q", err, c.Pack.Unpack.Error)
			} else if err == nil {
				match(t, "unpack", whole, c.Pack.Unpack.Result)
			}
			match(t, "prototypes", Must(dataset.Concat(nil, append(records, Must(d.Slice(0, 0)))...)), c.Pack.Prototypes.Result)
		})
	}
}

func TestGoldenInvalid(t *testing.T) {
	var g struct {
		Orders []struct {
			Fields []string
			OK     bool
		} `json:"field_orders"`
		Datasets []struct {
			Why    string
			Fields []recorded
		}
	}
	golden(t, "invalid", &g)
	for _, order := range g.Orders {
		want := order.OK && !slices.Equal(order.Fields, []string{"a", "a"}) // a defect let that pass
		if _, err := dataset.NewSchema(order.Fields...); (err == nil) != want {
			t.Errorf("%q: error %v", order.Fields, err)
		}
	}
	for _, c := range g.Datasets {
		// Caffe2 misread a top-level list, and passed a negative length.
		if _, err := build(c.Fields); (err == nil) != strings.HasPrefix(c.Why, "top-level list") {
			t.Errorf("%s: error %v", c.Why, err)
		}
	}
}

func TestGoldenOperators(t *testing.T) {
	var g struct {
		Append []struct {
			A, B, Result recorded
			Error        string
		}
		Atomic []struct {
			A, B, After []recorded
			Error       string
		} `json:"atomic_append"`
		Collect []struct {
			Limit        int `json:"num_to_collect"`
			Inputs       []recorded
			Size, Concat recorded
			Error        string
		}
		Next     []reading `json:"read_next_one_list"`
		Random   []reading `json:"read_random_one_list"`
		Sorts    []sorting `json:"sort_one_list"`
		FlatSort []sorting `json:"sort_flat"`
	}
	golden(t, "other_ops", &g)
	isScalar := func(r recorded) bool { return len(r.Shape) == 0 } // which no tensor or column can be
	for _, c := range g.Append {
		if isScalar(c.B) {
			continue
		}
		a := Must(build([]recorded{c.A}))
		if err := a.Append(nil, Must(build([]recorded{c.B}))); (err != nil) != (c.Error != "") {
			t.Errorf("append: error %v, want %q", err, c.Error)
		} else if err == nil {
			match(t, "append", a, []recorded{c.Result})
		}
	}
	for _, c := range g.Atomic {
		a := Must(build(c.A))
		b, err := build(c.B)
		if err != nil { // Caffe2's operator ignored the counts, and left their check to its caller
			continue
		}
		if err := a.Append(nil, b); (err != nil) != (c.Error != "") {
			t.Errorf("atomic append: error %v, want %q", err, c.Error)
		}
		match(t, "atomic append", a, c.After)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range g.Collect {
		vectors := []*dataset.TensorVector{{}}
		if c.Error != "" {
			if dataset.Collect(nil, random, c.Limit, vectors, []dataset.Column{Strings()}) == nil {
				t.Errorf("collected %d", c.Limit)
			}
			continue
		}
		for _, input := range c.Inputs {
			if err := dataset.Collect(nil, random, c.Limit, vectors, []dataset.Column{input.column()}); err != nil {
				t.Fatal(err)
			}
		}
		matchColumn(t, "size", dataset.FromSlice([]int32{int32(vectors[0].Len())}), c.Size)
		if whole, err := vectors[0].Concat(nil); (err != nil) != (c.Concat.Error != "") && !slices.ContainsFunc(c.Inputs, isScalar) {
			t.Errorf("concat: error %v, want %q", err, c.Concat.Error)
		} else if c.Concat.Error == "" {
			matchColumn(t, "concat", whole, c.Concat)
		}
	}
	d := goldenDataset(t, "one_list")
	for _, r := range g.Next {
		r.check(t, d, false)
	}
	for _, r := range g.Random {
		r.check(t, d, true)
	}
	for _, s := range g.Sorts {
		s.check(t, d)
	}
	for _, s := range g.FlatSort {
		s.check(t, goldenDataset(t, "flat"))
	}
}

func TestGoldenBlobs(t *testing.T) {
	var g struct {
		Blobs []struct {
			Kind, Hex string
			Name      string `json:"blob_name"`
			Value     recorded
			Fields    []string
			Offsets   []int
		}
	}
	golden(t, "blobs", &g)
	for _, c := range g.Blobs {
		want := blob.Blob{Name: c.Name}
		got, err := blob.Unmarshal(nil, Must(hex.DecodeString(c.Hex)))
		switch c.Kind {
		case "tensor":
			want.Tensor = &blob.Tensor{Dims: c.Value.Shape, Values: c.Value.column(), Uint16: c.Value.Dtype == "uint16"}
		case "cursor":
			want.Cursor = &blob.Cursor{Fields: c.Fields, Offsets: c.Offsets}
		default: // Caffe2 saved nothing of these
			if err == nil {
				t.Errorf("%s was read", c.Kind)
			}
			continue
		}
		if slices.Contains(c.Fields, "first name") { // which Caffe2 read back as two
			if _, err := want.Marshal(nil); err == nil {
				t.Error("a name with a space was written")
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range []blob.Blob{want, got} {
			if written := hex.EncodeToString(Must(b.Marshal(nil))); written != c.Hex {
				t.Errorf("%+v: got %s, want %s", c.Value, written, c.Hex)
			}
		}
	}
}
