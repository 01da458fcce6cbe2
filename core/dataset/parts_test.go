package dataset_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	. "github.com/wicklua/wick/core/internal/testkit"
)

// folderOf saves JSON Lines under each name, in the format of that name, but for CSV, which it takes as it is.
func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if extension := filepath.Ext(name); extension == ".parquet" || extension == ".arrow" || extension == ".t7" {
			save(t, path, Must(Must(Read(allFormats[4], []byte(text), Masked)).WithoutIdleMasks(nil)))
		} else if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func loadJSON(t *testing.T, source dataset.Source) string {
	t.Helper()
	source.Mask, source.PruneMasks = Masked.Mask, true
	d, err := allFormats.Load(nil, source)
	if err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(jsonOf(t, d), "\n", "")
}

func TestFoldersBecomeFields(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"year=2023/city=a%2Fb/0.parquet": `{"v": 1}`, "year=2024/city=007/0.csv": "v\n2\n", "year=2024/city=x/0.t7": `{"v": 3}`,
		"year=2024/_SUCCESS": "", "year=2024/city=x/.0.t7.crc": "", "_temporary/0/0.parquet": `{"v": 9}`,
	})
	const want = `{"v": 1, "year": 2023, "city": "a/b"}{"v": 2, "year": 2024, "city": "007"}{"v": 3, "year": 2024, "city": "x"}`
	for _, path := range []string{"", "*", "*/*/*", "year=*/city=*/0.*"} {
		if got := loadJSON(t, dataset.Source{Path: filepath.Join(folder, path)}); got != want {
			t.Errorf("%q: got %s", path, got)
		}
	}
	for _, c := range []struct {
		path    string
		options dataset.ReadOptions
		want    string
	}{
		{"year=2023", dataset.ReadOptions{}, `{"v": 1, "city": "a/b"}`},
		{"", dataset.ReadOptions{Fields: []string{"year"}, Types: map[string]dataset.Type{"year": dataset.String}}, `{"year": "2023"}{"year": "2024"}{"year": "2024"}`},
		{"", dataset.ReadOptions{Fields: []string{"month"}}, `"month"`},
	} {
		if got := loadJSON(t, dataset.Source{Path: filepath.Join(folder, c.path), ReadOptions: c.options}); !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestPartsAreReconciled(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{`{"x": null}`, `{"x": {"y": ["z"]}}`, `{"x": null}{"x": {"y": ["z"]}}`},
		{`{"x": []}`, `{"x": [["k", 1]]}`, `{"x": []}{"x": [["k", 1]]}`},
		{`{"x": 1}`, `{"x": 0.5, "y": true}`, `{"x": 1.0, "y": null}{"x": 0.5, "y": true}`},
		{`{"x": [{"a": 1}]}`, `{"x": [{"b": 2, "a": 3}]}`, `{"x": [{"a": 1, "b": null}]}{"x": [{"a": 3, "b": 2}]}`},
		{`{"x": 9007199254740993}`, `{"x": 0.5}`, `field "x", row 1: "9007199254740993" would be rounded`},
		{`{"x": {"y": 1}}`, `{"x": {"y": "1"}}`, `b.EXT: field "x:y" is String here, but Long in FOLDER/a.EXT`},
		{`{"x": [1]}`, `{"x": 1}`, `b.EXT: field "x" is Long here, but a list in FOLDER/a.EXT`},
	} {
		for _, extension := range []string{"parquet", "arrow", "jsonl", "t7"} {
			folder := folderOf(t, map[string]string{"a." + extension: c.a, "b." + extension: c.b})
			want := strings.NewReplacer("EXT", extension, "FOLDER/", folder+string(filepath.Separator)).Replace(c.want)
			if got := loadJSON(t, dataset.Source{Path: folder}); !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", extension, got, want)
			}
		}
	}
	folder := folderOf(t, map[string]string{"a.csv": "n,s,e\n,NA,\n", "b.csv": "", "c.csv": "n,s,e\n1,x,\n"})
	if got := loadJSON(t, dataset.Source{Path: folder}); got != `{"n": null, "s": "NA", "e": null}{"n": 1, "s": "x", "e": null}` {
		t.Errorf("got %s", got)
	}
	each(t, binaryFormats, func(t *testing.T, format dataset.Format) {
		folder := t.TempDir()
		for name, unit := range map[string]string{"a": "ms", "b": "us"} {
			save(t, filepath.Join(folder, name+"."+format.Extensions[0]), Must(dataset.New(nil, []string{"at"}, []dataset.Column{typed("timestamp["+unit+"]", "1970-01-01 00:00:01")})))
		}
		if got := Describe(Must(allFormats.Load(nil, dataset.Source{Path: folder}))); got != "at timestamp[us] [1000000 1000000]" {
			t.Errorf("got %s", got)
		}
	})
}

func TestShardsGetOneSchema(t *testing.T) {
	folder := folderOf(t, map[string]string{"k=1/a.parquet": `{"x": 1}`, "k=b/a.jsonl": `{"x": 0.5, "y": [1]}`})
	for index := range 2 {
		source := dataset.Source{Path: folder, ReadOptions: Masked, PruneMasks: true}
		for batch, err := range Must(allFormats.Scan(nil, source, 0, dataset.Shard{Index: index, Count: 2})) {
			if got := Describe(Must(Must(batch, err).Slice(0, 0))); got != "x Double []; k String[]; y.mask Bool []; y:lengths Int []; y:values Long []" {
				t.Errorf("shard %d has %s", index, got)
			}
		}
	}
}

func TestWriterGivesWhatSaveDoes(t *testing.T) {
	flat := Must(nullable().Select(nil, "n", "s"))
	each(t, allFormats, func(t *testing.T, format dataset.Format) {
		path, d := filepath.Join(t.TempDir(), "a."+format.Extensions[0]), nullable()
		if format.Extensions[0] == "csv" || format.Extensions[0] == "tsv" {
			d = flat
		}
		w := Must(allFormats.Create(nil, path, "", dataset.WriteOptions{}))
		for _, cut := range [][2]int{{0, 0}, {0, 1}, {1, 1}, {1, 3}} {
			if err := w.Write(Must(d.Slice(cut[0], cut[1]))); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := os.Stat(path); err == nil || w.Close() != nil || w.Write(d) == nil {
			t.Fatal("the file did not appear just when it was closed")
		}
		want := strings.ReplaceAll(jsonOf(t, d), "\n", "")
		w = Must(allFormats.Create(nil, path, "", dataset.WriteOptions{}))
		if err := w.Write(flat); err != nil || !w.Abort() || w.Close() == nil {
			t.Fatalf("aborting: %v", err)
		}
		if got := loadJSON(t, dataset.Source{Path: path}); got != want || len(Must(os.ReadDir(filepath.Dir(path)))) != 1 {
			t.Errorf("got %s", got)
		}
	})
}

func TestWriterHoldsBatchesToTheFirst(t *testing.T) {
	first := Must(dataset.New(nil, []string{"x"}, []dataset.Column{typed("float", "0.5")}))
	each(t, binaryFormats, func(t *testing.T, format dataset.Format) {
		for text, fits := range map[string]bool{`{"x": 2}`: true, `{"x": 16777217}`: false, `{"x": 0.1}`: false, `{"x": "2"}`: false, `{"x": null}`: false, `{"x": 2, "y": 1}`: false} {
			w := Must(allFormats.Pipe(nil, io.Discard, format.Extensions[0], dataset.WriteOptions{}))
			later := Must(Must(Read(allFormats[4], []byte(text), Masked)).WithoutIdleMasks(nil))
			if err := errors.Join(w.Write(first), w.Write(later), w.Close()); (err == nil) != fits {
				t.Errorf("%s: error %v", text, err)
			}
		}
	})
}

// A worker must be able to answer a batch before the next is sent.
func TestPipesReadNothingAhead(t *testing.T) {
	var pipe bytes.Buffer
	w := Must(allFormats.Pipe(nil, &pipe, "", dataset.WriteOptions{}))
	sent, err := 1, w.Write(nullable())
	for batch, failure := range Must(allFormats.Scan(nil, dataset.Source{Path: "-", Stdin: &pipe, ReadOptions: Masked}, 0, dataset.Shard{})) {
		switch {
		case err != nil || sent < 3 && failure != nil:
			t.Fatal(err, failure)
		case failure != nil:
			err = failure
		case jsonOf(t, batch) != withNulls:
			t.Fatalf("got %s", jsonOf(t, batch))
		case sent < 3:
			sent, err = sent+1, w.Write(nullable())
		}
	}
	if w.Abort(); sent != 3 || err == nil || !strings.Contains(err.Error(), "standard input: record batch 4: truncated") {
		t.Errorf("after %d batches and no end: %v", sent, err)
	}
}
