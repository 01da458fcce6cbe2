package dataset_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	"github.com/wicklua/wick/core/elem"
	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

func registry() *elem.Registry {
	var r elem.Registry
	for _, typ := range []elem.Type{dataset.DatasetType(), dataset.CursorType(), dataset.TensorVectorType(), utf8buf.BufferType()} {
		r.Add(typ)
	}
	return &r
}

// The fixtures were written once, and stand for the files that users have.
func TestVersion1StillLoads(t *testing.T) {
	const want = `x:lengths Int [2 0 1]; id Long [1 2 3]; x:word String["a" "" "é"]; pixels Byte[2] [1 2 3 4 5 6]`
	for _, extension := range []string{"t7", "parquet", "arrow"} {
		if got := Describe(Must(allFormats.Load(nil, dataset.Source{Path: "testdata/dataset-v1." + extension}))); got != want {
			t.Errorf("%s: got %s", extension, got)
		}
	}
	job := Must(t7.Load(nil, "testdata/job-v1.t7", registry())).Object().(*t7.Table)
	get := func(name string) elem.Object { return job.Get(elem.String(name)).Object() }
	cursor, sample := get("cursor").(*dataset.Cursor), get("sample").(*dataset.TensorVector)
	if cursor.Dataset() != get("ds") || Describe(cursor.Dataset()) != want {
		t.Errorf("the cursor is over %s", Describe(cursor.Dataset()))
	}
	if rest := ids(Must(cursor.Read(nil, 9, dataset.Batching{}))); len(rest) != 2 || rest[0] != 1 || rest[1] != 2 {
		t.Errorf("the cursor went on with %v", rest)
	}
	if got := DescribeColumn(Must(sample.Concat(nil))); got != "Float [0.5 1.5]" {
		t.Errorf("the sample is %s", got)
	}
	if text, _ := get("words").(*utf8buf.Buffer).Get(2); text != "é" {
		t.Errorf("the last word is %q", text)
	}
}

func TestVersion1NullsAndOddNamesStillLoad(t *testing.T) {
	const nulls = `{"n": 1, "lengths_": 3, "og": {"title": "=a"}, "xs": [[1, null], null], "p": {"a": true, "m": [["k", 0.5]]}}` +
		`{"n": null, "lengths_": 4, "og": {"title": null}, "xs": null, "p": null}`
	const odd = `{"values": [{"image": "iVBORw==", "box": [1.0, 2.0]}, {"image": "", "box": null}]}{"values": [{"image": "YQ==", "box": [5.0, 6.0]}]}`
	for name, want := range map[string]string{
		"nulls-v1.t7": nulls, "nulls-v1.parquet": nulls, "nulls-v1.arrow": nulls, "nulls-v1.arrows": nulls,
		"nulls-v1.csv":    `{"n": 1, "lengths_": 3, "og:title": "=a", "p:a": true}{"n": null, "lengths_": 4, "og:title": null, "p:a": null}`,
		"root-list-v1.t7": odd, "root-list-v1.parquet": odd, "root-list-v1.arrow": odd,
	} {
		if got := loadJSON(t, dataset.Source{Path: "testdata/" + name}); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestVersion2StillLoads(t *testing.T) {
	d := Must(allFormats.Load(nil, dataset.Source{Path: "testdata/dataset-v2.t7"}))
	const want = `{"lengths": 1, "at": "2024-03-01T00:00:00.000Z", "id": 1234567890123456789, "grade": "high", "x": [1.0, null, 3.0, 4.0]}` + "\n"
	if got := jsonOf(t, d); got != want || Must(d.Column("x")).String() != "Float[2x2]" {
		t.Errorf("got %s", got)
	}
	tree := d.Schema().Form()
	if grade := tree.Member("grade", 0); tree.Metadata.Get("note") != "kept" || !grade.Ordered || string(grade.Categories.Data()) != "lowhigh" {
		t.Errorf("the tree is %+v, with %+v", tree, grade)
	}
}

func FuzzSaved(f *testing.F) {
	f.Add(Must(os.ReadFile("testdata/job-v1.t7")))
	f.Add(Write(f, dataset.T7(), Random(rand.New(rand.NewPCG(4, 4)), 3)))
	f.Add(Write(f, dataset.T7(), nullable()))
	f.Add(Must(os.ReadFile("testdata/dataset-v2.t7")))
	env := &work.Env{Reserve: func(bytes int64) error {
		if bytes > 1<<24 {
			return ErrLarge
		}
		return nil
	}}
	f.Fuzz(func(t *testing.T, file []byte) {
		if d, err := Read(dataset.T7(), file, Masked); err == nil && d.Len() < 100 {
			for _, format := range allFormats { // whatever its tree claims
				_ = format.Write(env, io.Discard, d, dataset.WriteOptions{})
			}
		}
		value, _ := t7.Decode(env, "", bytes.NewReader(file), registry())
		job, ok := value.Object().(*t7.Table)
		if !ok {
			return
		}
		if cursor, ok := job.Get(elem.String("cursor")).Object().(*dataset.Cursor); ok {
			cursor.Offsets()
			if batch, err := cursor.Read(env, 2, dataset.Batching{}); err == nil && batch.Len() > 2 {
				t.Errorf("a batch of %d", batch.Len())
			}
		}
	})
}

func FuzzParquet(f *testing.F) { fuzzBinary(f, allFormats[1]) }

func FuzzArrow(f *testing.F) { fuzzBinary(f, allFormats[2], allFormats[3]) }

func fuzzBinary(f *testing.F, formats ...dataset.Format) {
	var seeds [][]byte
	for _, format := range formats {
		seeds = append(seeds, Write(f, format, nullable()), Write(f, format, logicals()), Write(f, format, Random(rand.New(rand.NewPCG(4, 4)), 3)))
	}
	// Files that pyarrow wrote reach the codecs and encodings that are only read here.
	for _, entry := range Must(os.ReadDir("testdata/foreign")) {
		seeds = append(seeds, Must(os.ReadFile("testdata/foreign/"+entry.Name())))
	}
	Fuzz(f, formats[0], seeds...)
}

func TestForeignFiles(t *testing.T) {
	const want = `{"n": 1, "s": "ab", "l": [true], "f": 0.5}
{"n": null, "s": "abc", "l": [], "f": 1.0}
{"n": 300, "s": null, "l": [false, null], "f": 2.0}
`
	all := Must(allFormats.Load(nil, dataset.Source{Path: "testdata/foreign", ReadOptions: Masked}))
	if got := jsonOf(t, all); got != want+want+want {
		t.Errorf("got\n%s", got)
	}
}
