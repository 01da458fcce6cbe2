package dataset_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/arrow"
	"github.com/wicklua/wick/core/dataset/csv"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	"github.com/wicklua/wick/core/dataset/jsonl"
	"github.com/wicklua/wick/core/dataset/parquet"
	"github.com/wicklua/wick/core/dataset/t7file"
	. "github.com/wicklua/wick/core/internal/testkit"
)

var (
	binaryFormats = dataset.Formats{t7file.Format(), parquet.Format(), arrow.Format(), arrow.StreamFormat()}
	allFormats    = append(slices.Clip(binaryFormats), jsonl.Format(), csv.Format(), csv.TabFormat())
)

func each(t *testing.T, formats dataset.Formats, test func(*testing.T, dataset.Format)) {
	for _, format := range formats {
		t.Run(format.Extensions[0], func(t *testing.T) { test(t, format) })
	}
}

func jsonOf(t *testing.T, d *dataset.Dataset) string { return string(Write(t, jsonl.Format(), d)) }

const withNulls = `{"n": 1, "s": "x", "xs": [[1, null], null, []], "p": {"a": true, "m": [["k", 0.5]]}}
{"n": null, "s": null, "xs": null, "p": null}
{"n": 9007199254740993, "s": "", "xs": [], "p": {"a": null, "m": [["l", null]]}}
`

func nullable() *dataset.Dataset {
	return Must(Must(Read(jsonl.Format(), []byte(withNulls), Masked)).WithoutIdleMasks(nil))
}

func TestRoundTrip(t *testing.T) {
	each(t, binaryFormats, func(t *testing.T, format dataset.Format) {
		random := rand.New(rand.NewPCG(1, 1))
		for i := range 60 {
			d := Must(Random(random, i+1).Slice(1, i+1))
			got, err := Read(format, Write(t, format, d), dataset.ReadOptions{})
			if err != nil || Describe(got) != Describe(d) {
				t.Fatalf("error %v\n got %s\nwant %s", err, Describe(got), Describe(d))
			}
		}
		if got := jsonOf(t, Must(Read(format, Write(t, format, nullable()), Masked))); got != withNulls {
			t.Errorf("the nulls came back as\n%s", got)
		}
	})
}

func TestUnconventionalNamesSurvive(t *testing.T) {
	withNames := func(names []string) (*dataset.Dataset, error) {
		return dataset.New(nil, names, slices.Repeat([]dataset.Column{dataset.FromSlice([]int32{1, 1})}, len(names)))
	}
	schemas := []string{
		"lengths values", "id lengths a b", "x:lengths x", "x:lengths y x:values", "x:lengths x:values x:_evicted_values",
		"a a:b", "a:b a", "a:b c a:d", "a::b :c d:", "x:lengths x:lengths:y", "x:lengths x:values:lengths x:values", "",
		"x:lengths x:a x:values:b:lengths x:values:b:c", "x:lengths x:y:lengths x:y:lengths:z", "a:lengths k:v lengths a:b c",
	}
	random, parts := rand.New(rand.NewPCG(2, 2)), []string{"a", "a", "keys", "values", "lengths", "lengths"}
	for len(schemas) < 200 {
		var names []string
		for path := []string{}; len(names) < 5; names = append(names, strings.Join(path, ":")) {
			path = path[:max(len(path)-random.IntN(3), 0)] // each name starts as the one before it did
			for range 1 + random.IntN(2) {
				path = append(path, parts[random.IntN(len(parts))])
			}
		}
		if _, err := withNames(names); err == nil {
			schemas = append(schemas, strings.Join(names, " "))
		}
	}
	each(t, binaryFormats, func(t *testing.T, format dataset.Format) {
		for _, names := range schemas {
			d := Must(withNames(strings.Fields(names)))
			file := Write(t, format, d)
			if got, err := Read(format, file, dataset.ReadOptions{}); err != nil || Describe(got) != Describe(d) {
				t.Errorf("%s came back as %s: %v", names, Describe(got), err)
			}
			masked, err := Read(format, file, Masked)
			if err != nil || Describe(Must(masked.WithoutIdleMasks(nil))) != Describe(d) {
				t.Errorf("%s came back, with masks, as %s: %v", names, Describe(masked), err)
			}
		}
	})
}

func TestOptionsUseTheSavedNamesOfListsAndStructs(t *testing.T) {
	each(t, dataset.Formats{parquet.Format(), arrow.Format()}, func(t *testing.T, format dataset.Format) {
		one, null := dataset.FromSlice([]int32{1}), Must(dataset.FromBytes(dataset.Bool, []byte{0}, 1))
		file := Write(t, format, Must(dataset.New(nil,
			[]string{"x:lengths", "x:p:a", "x:y.mask", "x:y:lengths", "x:y:values"},
			[]dataset.Column{one, one, null, dataset.FromSlice([]int32{0}), dataset.FromSlice([]int32{})})))
		_, err := Read(format, file, dataset.ReadOptions{})
		if got, ok := errors.AsType[*dataset.NullError](err); !ok || got.Field != "x:y" {
			t.Errorf("error %v, want a null in x:y", err)
		}
		d, err := Read(format, file, dataset.ReadOptions{Mask: []string{"x:p", "x:y"}})
		want := []string{"x:lengths", "x:p.mask", "x:p:a", "x:p:a.mask", "x:y.mask", "x:y:lengths", "x:y:values", "x:y:values.mask"}
		if err != nil || !slices.Equal(d.Schema().Names(), want) {
			t.Errorf("got %s: %v", Describe(d), err)
		}
	})
}

func TestNullPolicies(t *testing.T) {
	each(t, dataset.Formats{parquet.Format(), arrow.Format(), jsonl.Format()}, func(t *testing.T, format dataset.Format) {
		file := Write(t, format, nullable())
		for _, want := range []dataset.NullError{{Field: "n", Row: 1}, {Field: "xs", Row: 1}, {Field: "p:a", Row: 1}} {
			_, err := Read(format, file, dataset.ReadOptions{Fields: []string{want.Field}})
			if got, ok := errors.AsType[*dataset.NullError](err); !ok || *got != want {
				t.Errorf("error %v, want %v", err, &want)
			}
		}
		d, err := Read(format, file, dataset.ReadOptions{
			Fields: []string{"xs", "s", "n"}, Mask: []string{"s"}, Types: map[string]dataset.Type{"xs": dataset.Char},
			Fill: map[string]dataset.Fill{"": {Number: -1, Text: "?"}, "n": {Number: 7}},
		})
		const want = `xs:lengths Int [3 0 0]; xs:values:lengths Int [2 0 0]; xs:values:values Char [1 -1]; ` +
			`s String["x" "?" ""]; s.mask Bool [true false true]; n Long [1 7 9007199254740993]`
		if err != nil || Describe(d) != want {
			t.Errorf("got %s: %v", Describe(d), err)
		}
	})
}

func TestSamplesGiveTheirRecords(t *testing.T) {
	for _, path := range Must(filepath.Glob("testdata/pyarrow/*.*[tswl]")) {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		d, err := allFormats.Load(nil, dataset.Source{Path: path, ReadOptions: Masked})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := jsonOf(t, d), string(Must(os.ReadFile("testdata/pyarrow/"+name+".jsonl"))); got != want {
			t.Errorf("%s:\n%swant\n%s", path, got, want)
		}
		if emb, err := d.Column("emb"); err == nil && emb.String() != "Float[3]" {
			t.Errorf("%s: emb is %v", path, emb)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	each(t, binaryFormats, func(t *testing.T, format dataset.Format) {
		file := Write(t, format, nullable())
		for n := range file {
			if _, err := Read(format, file[:n], Masked); err == nil {
				t.Fatalf("the first %d of %d bytes were read", n, len(file))
			}
		}
		// Any outcome will do but a panic, a hang, or memory that was not asked for.
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for i := range file {
			damaged := bytes.Clone(file)
			damaged[i] ^= []byte{0x7f, 0xff, 0x10}[i%3]
			_, _ = Read(format, damaged, Masked)
		}
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / uint64(len(file)); each > 1<<19 {
			t.Errorf("reading a damaged file of %d bytes allocated %d on average", len(file), each)
		}
	})
}

func save(t *testing.T, path string, d *dataset.Dataset) {
	t.Helper()
	if err := allFormats.Save(nil, path, "", d, dataset.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
}

func TestScanSharesOutPartFiles(t *testing.T) {
	folder, d := t.TempDir(), counting(30)
	for i, extension := range []string{"parquet", "csv.gz", "jsonl"} {
		save(t, filepath.Join(folder, fmt.Sprintf("part-%d.%s", i, extension)), Must(d.Slice(10*i, 10*i+10)))
	}
	if err := os.WriteFile(filepath.Join(folder, "_SUCCESS"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{folder, filepath.Join(folder, "*")} {
		for count := 1; count <= 5; count++ {
			var all []int64
			for index := range count {
				short := 0
				for batch, err := range Must(allFormats.Scan(nil, dataset.Source{Path: path}, 4, dataset.Shard{Index: index, Count: count})) {
					if err != nil || short > 0 {
						t.Fatalf("error %v, after a batch that was %d short", err, short)
					}
					all, short = append(all, ids(batch)...), 4-batch.Len()
				}
			}
			if slices.Sort(all); !slices.Equal(all, ids(d)) {
				t.Errorf("%d shards gave %v", count, all)
			}
		}
	}
	head := Must(allFormats.Load(nil, dataset.Source{Path: folder, ReadOptions: dataset.ReadOptions{Limit: 12}}))
	if !slices.Equal(ids(head), ids(d)[:12]) {
		t.Errorf("a limit of 12 gave %v", ids(head))
	}
}

func TestScanHoldsLittleOfAFile(t *testing.T) {
	const records, each = 24000, 1000
	d := Must(dataset.New(nil, []string{"text"}, []dataset.Column{Strings(slices.Repeat([]string{strings.Repeat("x", each)}, records)...)}))
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, extension := range []string{"t7", "parquet", "arrow", "jsonl", "csv"} {
		path := filepath.Join(t.TempDir(), "large."+extension)
		save(t, path, d)
		base, most, seen := live(), 0, 0
		for batch, err := range Must(allFormats.Scan(nil, dataset.Source{Path: path}, 1000, dataset.Shard{})) {
			if err != nil {
				t.Fatal(err)
			}
			if seen += batch.Len(); seen%8000 == 0 {
				most = max(most, live()-base)
			}
		}
		if seen != records || most > records*each*2/3 {
			t.Errorf("%s: %d records took %d bytes", extension, seen, most)
		}
	}
}
