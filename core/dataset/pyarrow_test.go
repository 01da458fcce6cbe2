package dataset_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	. "github.com/wicklua/wick/core/internal/testkit"
)

// TestPyarrow has pyarrow read what is written here, and then write it again
// with each of its codecs and encodings.
func TestPyarrow(t *testing.T) {
	python := cmp.Or(os.Getenv("WICK_PYTHON"), "python3")
	if exec.Command(python, "-c", "import importlib.util as u; exit(not u.find_spec('pyarrow'))").Run() != nil {
		t.Skip("no pyarrow: set WICK_PYTHON to a Python that has it")
	}
	folder := t.TempDir()
	wide := new(dataset.Dataset)
	for i := range 100 { // enough for several pages and blocks of differences
		text := strings.NewReplacer(`"n": 1`, fmt.Sprint(`"n": `, i*i*i-500), `"x"`, fmt.Sprintf(`"item %d"`, i/3)).Replace(withNulls)
		if err := wide.Append(nil, Must(Read(allFormats[4], []byte(text), Masked))); err != nil {
			t.Fatal(err)
		}
	}
	var names []string
	var columns []dataset.Column
	for typ := range dataset.String {
		column := Must(dataset.FromSlice([]uint8{1, 0, 0, 1, 1, 1, 0, 0}).Convert(nil, typ, nil))
		names, columns = append(names, typ.String()), append(columns, Must(dataset.FromBytes(typ, column.Bytes(), 2, 2, 2)))
	}
	samples := map[string]*dataset.Dataset{"nulls": wide, "types": Must(dataset.New(nil, names, columns))}
	for name, d := range samples {
		for _, extension := range []string{".jsonl", ".parquet", ".arrow", ".arrows"} {
			save(t, filepath.Join(folder, name+extension), d)
		}
	}
	if output, err := exec.Command(python, "testdata/rewrite.py", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name, d := range samples {
		paths := Must(filepath.Glob(filepath.Join(folder, name+"-*")))
		if len(paths) < 10 {
			t.Fatalf("pyarrow wrote only %q", paths)
		}
		for _, path := range paths {
			got, err := allFormats.Load(nil, dataset.Source{Path: path, ReadOptions: Masked})
			if err != nil {
				t.Fatal(err)
			}
			if got, want := Must(got.WithoutIdleMasks(nil)), Must(d.WithoutIdleMasks(nil)); Describe(got) != Describe(want) {
				t.Errorf("%s:\n got %.300s\nwant %.300s", path, Describe(got), Describe(want))
			}
		}
	}
	const want = `{"u16": 65535, "u32": 4294967295, "u64": 18446744073709551615, "time": "2017-07-14T02:40:00.000000000", ` +
		`"day": "1970-01-04", "price": -12.34, "id": "YWI=", "nothing": null, "lengths": 7, "fixed": [1, 2]}` + "\n"
	for _, path := range Must(filepath.Glob(filepath.Join(folder, "foreign*"))) {
		if got := jsonOf(t, Must(allFormats.Load(nil, dataset.Source{Path: path, ReadOptions: Masked}))); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}
