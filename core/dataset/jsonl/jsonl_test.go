package jsonl_test

import (
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	"github.com/wicklua/wick/core/dataset/jsonl"
	. "github.com/wicklua/wick/core/internal/testkit"
)

type options = dataset.ReadOptions

func types(field string, typ dataset.Type) options {
	return options{Types: map[string]dataset.Type{field: typ}}
}

var cases = []struct {
	text    string
	options options
	want    string
}{
	{"\ufeff{\"a\": 1, \"b\": \"\\ud83d\\udd6f\"}\r\n\r\n {\"b\":\"\",\"a\":-9007199254740993}", options{}, `a Long [1 -9007199254740993]; b String["🕯" ""]`},
	{`{"a": [1, 2.5, NaN, -Infinity, 1e2]}`, options{}, `a:lengths Int [5]; a:values Double [1.0 2.5 NaN -Infinity 100.0]`},
	{`{"a": []}` + "\n" + `{"a": [{"b": true}]}`, options{}, `a:lengths Int [0 1]; a:values:b Bool [true]`},
	{`{"m": [["k", [1]], ["l", []]]}`, options{}, `m:values:keys String["k" "l"]; m:values:values:lengths Int [1 0]`},
	{`{"m": [[1, 2.5], [3, 4]]}`, options{}, `m:values:lengths Int [2 2]; m:values:values Double [1.0 2.5 3.0 4.0]`},
	{`{"p": {"lengths": 3}}`, options{}, `p:lengths Long [3]`},
	{`{"a": 1}` + "\n" + `{"b": 2}`, options{}, `field "a" is null in row 2`},
	{`{"a": [[1], [2]]}` + "\n" + `{"a": [[], [null]]}`, options{}, `field "a:values:values" is null in row 2`},
	{`{"a": 1}` + "\n" + `{"a": "x"}`, options{}, `field "a" is a number in row 1, but a string in row 2`},
	{`{"a": 1.50}` + "\n" + `{"a": "x"}`, types("a", dataset.String), `a String["1.50" "x"]`},
	{`{"a": 1, "b": 2}` + "\n" + `{"a": [], "b": 3}`, options{Fields: []string{"b"}}, `b Long [2 3]`},
	{`{"a": [1]}` + "\n" + `{"a": [2, 300]}`, types("a", dataset.Byte), `field "a:values", row 2: "300" does not fit`},
	{`{"a": 18446744073709551615}`, options{}, "an integer in row 1 that a Double would round"},
	{`{"a": [9007199254740993, 2.0]}`, types("a", dataset.Long), "[9007199254740993 2]"},
	{`{"a": [1], "a:b": 2}`, options{}, `a:values Long [1]; a:b Long [2]`},
	{`{"p": {"a": 1}}`, types("p:b", dataset.Int), `the option types names ["p:b"]`},
	{`{"a": [9007199254740993, 0.5]}`, types("a", dataset.Double), "would be rounded"},
	{`{"a": 16777217}`, types("a", dataset.Float), "would be rounded"},
	{`{"a": 1, "a": 2}`, options{}, `line 1: field "a" appears twice`},
	{`{"a": 1}` + "\n" + `{"é": 01}`, options{}, `line 2: column 8: expected ',' or '}'`},
	{`{"a": [1,]}`, options{}, `expected a value`},
	{`{"a": "\q"}`, options{}, `valid escapes`},
	{`[{"a": 1}]`, options{}, "one whole object on each line"},
	{"{\n\"a\": 1}", options{}, "one whole object on each line"},
	{`{"a": ` + strings.Repeat("[", 1000), options{}, "nested more than 64 deep"},
}

func TestAFieldKeepsItsNameBesideLongerOnes(t *testing.T) {
	const text = `{"name:en": "a", "name": "b"}` + "\n"
	if got := string(Write(t, jsonl.Format(), Must(Read(jsonl.Format(), []byte(text), options{})))); got != text {
		t.Errorf("wrote %q", got)
	}
}

func TestRead(t *testing.T) {
	for _, c := range cases {
		d, err := Read(jsonl.Format(), []byte(c.text), c.options)
		got := Describe(d)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.80s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestNotesTellWhatChanged(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "\ud83d"}`: "surrogate pair", `{"a": 0.12345678901234567890}`: "more digits", `{"a": 1e999}`: "more digits", `{"a": {}, "b": 1}`: "left out",
		`{"a": "\uFFFD", "b": [0.100000000000000006, 0.30000000000000004, Infinity]}`: "",
	} {
		var notes []string
		Must(Read(jsonl.Format(), []byte(text), options{Notes: func(note string) { notes = append(notes, note) }}))
		if len(notes) != min(len(want), 1) || !strings.Contains(strings.Join(notes, ""), want) {
			t.Errorf("%s: the notes are %q", text, notes)
		}
	}
}

func TestWriteEscapesControlsAndRefusesOtherBytes(t *testing.T) {
	d := Must(dataset.New(nil, []string{"s", "x"}, []dataset.Column{Strings("\x1b[2J\u009b\"é"), dataset.FromSlice([]float32{0.1})}))
	if got := string(Write(t, jsonl.Format(), d)); got != `{"s": "\u001b[2J\u009b\"é", "x": 0.1}`+"\n" {
		t.Errorf("got %s", got)
	}
	d = Must(dataset.New(nil, []string{"s"}, []dataset.Column{Strings("", "\xff")}))
	if err := jsonl.Format().Write(nil, new(strings.Builder), d, dataset.WriteOptions{}); err == nil || !strings.HasPrefix(err.Error(), `row 2: "s"`) {
		t.Errorf("error %v", err)
	}
}

func FuzzRead(f *testing.F) {
	var seeds [][]byte
	for _, c := range cases {
		seeds = append(seeds, []byte(c.text))
	}
	Fuzz(f, jsonl.Format(), seeds...)
}
