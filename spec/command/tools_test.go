package command

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const tinyModel = "7767517\n2 2\nInput in 0 1 a\nReLU r 1 1 a b 0=0.5\n"

// described is the part of what inspect --json prints that the tests look at.
type described struct {
	Kind    string
	Tensors int
	Records int
	Loads   bool
	Layers  []struct{ Type string }
	First   []json.RawMessage
	Root    struct {
		Type     string
		Children []struct{ Name string }
	}
}

func (s *shell) describe(path string) (d described) {
	s.Helper()
	if got := s.run("inspect", "--json", path); json.Unmarshal([]byte(got.stdout), &d) != nil {
		s.Fatalf("inspect --json %s: %v", path, got)
	}
	return d
}

func TestInspectShowsATree(t *testing.T) {
	s := newShell(t)
	s.output("-e", `
		local x = torch.FloatTensor(2, 3)
		local t = {net = require('nn').Identity(), row = x[1], x = x, [2] = 'b\27', f = function() os.exit(9) end}
		t.net.output, t.net.gradInput, t.net._type, t.self = x, nil, nil, t
		torch.save('a.t7', t)
		torch.save('odd.t7', {['"\255\n'] = 0/0, ['é'] = 1/0})`)
	s.prints(`table, 6 entries
├─ 2: "b\027"
├─ f: function
├─ net: nn.Identity, 1 entry
│  └─ output: torch.FloatTensor 2x3, 24 B, the same as x
├─ row: torch.FloatTensor 3, 12 B
├─ self: table, the same as the root
└─ x: torch.FloatTensor 2x3, 24 B

2 tensors, 24 B
`, "inspect", "a.t7")
	if got := s.describe("odd.t7").Root.Children; len(got) != 2 || got[0].Name != "\"\u00ff\n" || got[1].Name != "é" {
		t.Errorf("the names are %q", got)
	}
}

func TestInspectJudgesAModel(t *testing.T) {
	s := newShell(t)
	s.write("good.param", tinyModel)
	s.write("bad.param", strings.Replace(tinyModel, "ReLU", "Mystery", 1))
	s.contains(s.output("inspect", "good.param"), "ReLU", "No problems.")
	got := s.run("inspect", "bad.param")
	if s.contains(got.stdout, "Mystery", "would not load"); got.status != 1 || s.describe("bad.param").Loads {
		t.Error(got)
	}
}

func TestInspectShowsADataset(t *testing.T) {
	s := newShell(t)
	s.write("a.csv", "id,name\n"+strings.Repeat("1,x\n", 6)+",y\n")
	want := "7 records, 2 fields\n  id    long, 1 null\n  name  string\n\n" + strings.Repeat(`{"id": 1, "name": "x"}`+"\n", 5) + "... 2 more\n"
	s.prints(want, "inspect", "a.csv")
	s.output("convert", "a.csv", "a.t7")
	s.prints(want, "inspect", "a.t7")
}

func TestConvertNamesAndNestsTensors(t *testing.T) {
	s := newShell(t)
	s.output("-e", "torch.save('a.t7', {layers = {{weight = torch.IntTensor{1, 2}}}, epoch = 3})")
	for _, middle := range []string{"b.npz", "b.safetensors"} {
		s.prints("Wrote "+middle+": 1 tensor.\nLeft out: epoch.\n", "convert", "a.t7", middle)
		s.output("convert", middle, "c.t7")
		s.prints("2\t2\n", "-e", "print(torch.load('"+middle+"')['layers.1.weight'][2], torch.load('c.t7').layers[1].weight[2])")
	}
	s.output("-e", "torch.save('clash.npz', {a = torch.ones(1), ['a.b'] = torch.ones(2)})")
	s.output("convert", "clash.npz", "c.t7")
	s.prints("1\t2\n", "-e", "t = torch.load 'c.t7' print(t.a:sum(), t['a.b']:sum())")
}

func TestConvertLeavesListsOutOfCSV(t *testing.T) {
	s := newShell(t)
	s.write("a.jsonl", `{"id": 1, "tags": ["x"], "at": {"x": 2}}`)
	s.contains(s.output("convert", "a.jsonl", "a.csv"), "Left out: tags")
	if got := strings.Fields(s.read("a.csv")); !slices.Equal(got, []string{"id,at:x", "1,2"}) {
		t.Errorf("the file holds %q", got)
	}
}

func TestToolsRefuseClearly(t *testing.T) {
	s := newShell(t)
	s.write("a.param", tinyModel)
	s.write("cut.t7", "\x03\x00\x00\x00\x01\x00")
	if err := os.Link(filepath.Join(s.folder, "a.param"), filepath.Join(s.folder, "same.param.bin")); err != nil {
		t.Fatal(err)
	}
	s.fails(1, "will not be overwritten", "convert", "a.param", "./a.param")
	s.fails(1, "will not be overwritten", "convert", "a.param", "same.param.bin")
	s.fails(1, "cannot convert an ncnn model to a dataset", "convert", "a.param", "a.csv")
	s.fails(1, "gives no format", "convert", "a.param", "a.xyz")
	s.fails(1, "truncated", "inspect", "cut.t7")
	s.fails(1, "absent.t7", "inspect", "absent.t7")
	s.fails(2, "Usage: wick convert", "convert", "a.param")
	s.fails(2, "unknown option --xml", "inspect", "--xml", "a.param")
	s.contains(s.output("inspect", "--help"), "Usage: wick inspect")
}

func TestToolsOnSampleObjects(t *testing.T) {
	s := newShell(t)
	for _, file := range shared(t, "t7/*.t7") {
		d := s.describe(file)
		if text := s.output("inspect", file); d.Kind != "objects" || text == "" {
			t.Errorf("%s is %+v", file, d)
		}
		s.output("convert", file, "a.npz")
		s.output("convert", "a.npz", "a.t7")
		if got := s.describe("a.t7").Tensors; got < d.Tensors {
			t.Errorf("%s had %d tensors, and %d came back", file, d.Tensors, got)
		}
	}
}

func TestToolsOnSampleModels(t *testing.T) {
	s := newShell(t)
	for _, file := range shared(t, "param/corpus/*.param*") {
		s.output("convert", file, "a.param.bin")
		s.output("convert", "a.param.bin", "a.param")
		before, after := s.describe(file), s.describe("a.param")
		if len(before.Layers) == 0 || len(after.Layers) != len(before.Layers) {
			t.Errorf("%s had %d layers, and %d came back", file, len(before.Layers), len(after.Layers))
		}
		if got := s.run("inspect", file); (got.status == 0) != before.Loads || got.stderr != "" {
			t.Errorf("%s: %v", file, got)
		}
	}
}

func TestToolsOnSampleDatasets(t *testing.T) {
	s := newShell(t)
	for _, file := range samples(t, "core/dataset/testdata/pyarrow/*.*[tlws]") {
		want := s.output("inspect", file)
		for _, other := range []string{"a.parquet", "a.arrow", "a.t7"} {
			s.output("convert", file, other)
			s.prints(want, "inspect", other)
		}
	}
}
