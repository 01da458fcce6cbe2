package command

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestToolsTakeTheOptionsThatTheirErrorsName(t *testing.T) {
	s := newShell(t)
	s.write("years.csv", "country,2023\nNO,1\n")
	s.fails(1, "give --header as true or false", "convert", "years.csv", "a.jsonl")
	s.output("convert", "--header", "years.csv", "a.jsonl", "--types", "2023=decimal(9,2),country=string")
	s.contains(s.read("a.jsonl"), `{"country": "NO", "2023": 1.00}`)
	s.contains(s.output("inspect", "years.csv", "--header", "false", "--fields=field_2"), "2 records, 1 field")
	s.write("a.txt", "x y\n1 2\n")
	s.output("convert", "--format", "csv", "--separator", " ", "--out-separator", "tab", "a.txt", "a.csv")
	s.contains(s.read("a.csv"), "x\ty\n1\t2\n")
	s.contains(s.output("convert", "--help"), "--verbatim")
	s.write("a.param", tinyModel)
	s.fails(1, "--skip does not apply", "inspect", "--skip", "1", "a.param")
}

func TestToolsSayWhatTheyPassedOverOrChanged(t *testing.T) {
	s := newShell(t)
	s.write("a.csv", "Report,\n\nhandle,n\n@bob,1\n,\nx,2\n-5,3\n")
	s.contains(s.output("inspect", "a.csv"), "Note: passed over line 1 above the table", "Note: passed over the empty line 5.")
	s.contains(s.output("convert", "a.csv", "b.csv"), `field "handle" got an apostrophe in rows 1, 3`, "--verbatim")
	s.contains(s.output("inspect", "b.csv"), `field "handle" lost an apostrophe in lines 2, 4`)
	if said := s.output("convert", "--verbatim", "a.csv", "b.csv"); strings.Contains(said+s.read("b.csv"), "apostrophe") || strings.Contains(s.read("b.csv"), "'") {
		t.Errorf("said %s, and wrote %s", said, s.read("b.csv"))
	}
	s.output("-e", `require('dataset').new{{'image', {'\137PNG'}}, {'hash', {'18446744073709551615'}, type = 'uint64'}}:save('a.t7')`)
	s.output("convert", "a.t7", "a.parquet")
	for _, name := range []string{"a.t7", "a.parquet"} {
		s.contains(s.output("inspect", name), "image  binary", "hash   uint64", `{"image": "iVBORw==", "hash": 18446744073709551615}`)
	}
	s.contains(s.output("convert", "a.parquet", "a.jsonl"), `field "image" is binary, and was written as base64`)
}

func TestConvertStreamsThroughPipesAndSparesItsParts(t *testing.T) {
	s := newShell(t)
	s.output("-e", "paths.mkdir 'in/k=1'")
	s.write("in/k=1/a.csv", "x\n0.5\n")
	stream := s.run("convert", "in", "-")
	second := s.command("convert", "-", "-", "--to", "jsonl")
	second.Stdin, second.Stdout, second.Stderr = strings.NewReader(stream.stdout), nil, nil
	if got, err := second.Output(); err != nil || string(got) != `{"x": 0.5, "k": 1}`+"\n" || stream.stderr != "Wrote standard output: 1 record.\n" {
		t.Errorf("got %s: %v, after %q", got, err, stream.stderr)
	}
	s.fails(1, "will not be overwritten", "convert", "in", "in/k=1/a.csv")
	s.fails(1, "will not be overwritten", "convert", "in/*/*.csv", "in/k=1/a.csv")
	s.contains(s.run("-e", "require('dataset').writer 'open.csv'").stderr, `"open.csv" was not finished`)
	s.hasNoTemporaryFile()
}

// python runs a script with the Python that has the given modules, or skips the test.
func python(t *testing.T, modules string, arguments ...string) string {
	t.Helper()
	program := cmp.Or(os.Getenv("WICK_PYTHON"), "python3")
	if exec.Command(program, "-c", "import importlib.util as u; exit(not all(map(u.find_spec, '"+modules+"'.split())))").Run() != nil {
		t.Skipf("set WICK_PYTHON to a Python that has %s", modules)
	}
	output, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestPyarrowSeesWhatWentIn(t *testing.T) {
	python(t, "pyarrow pandas", "testdata/columnar.py", binary)
}

func TestConvertSaysHowArraysChanged(t *testing.T) {
	s := newShell(t)
	python(t, "numpy", "-c", `import sys, numpy as np
np.savez(sys.argv[1], w=np.ones(2), on=np.array(True), none=np.zeros((0, 3)), z=np.ones(1, complex),
	classes=np.array([["cat", "é🕯"]], ">U3"), raw=np.array([b"ab", b""]), objects=np.array(["a"], object))`, filepath.Join(s.folder, "a.npz"))
	s.prints("2\té🕯\tab\ttrue\n", "-e", "t = torch.load 'a.npz' print(t.w:sum(), t.classes[1][2], t.raw[1], t.absent == nil)")
	s.fails(1, `array "z": wrong element type`, "-e", "print(torch.load('a.npz').z)")
	s.contains(s.output("convert", "a.npz", "a.safetensors"), "3 tensors", "Left out: classes, raw.", `"objects" was left out`,
		`array "on" was bool, and is now uint8; it had no dimensions`, `array "none" had the shape [0 3], and now has [0]`)
	s.output("convert", "a.npz", "a.t7")
	s.prints("cat\n", "-e", "print(torch.load('a.t7').classes[1][1])")
	s.contains(s.output("inspect", "a.npz"), `"cat"`, `Note: array "z" was left out`)
}
