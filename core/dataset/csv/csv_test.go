package csv_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/csv"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	. "github.com/wicklua/wick/core/internal/testkit"
)

func read(text string, options dataset.ReadOptions) string {
	d, err := Read(csv.Format(), []byte(text), options)
	if err != nil {
		return err.Error()
	}
	return Describe(d)
}

var sameTable = map[string]string{
	"plain":         "name,n,x\nana,1,1234.5\nbø,2,-0.25\n",
	"Windows":       "\ufeffname,n,x\r\nana,1,1234.5\r\nbø,2,-0.25",
	"old Mac":       "name,n,x\rana,1,1234.5\rbø,2,-0.25\r",
	"tabs":          "name\tn\tx\nana\t1\t1234.5\nbø\t2\t-2.5e-1\n",
	"European":      "name;n;x\nana;1;1.234,5\nbø;2;−0,25\n",
	"thousands":     "name,n,x\nana,1,\"1,234.5\"\nbø,2,-.25\n",
	"all quoted":    "\"name\",\"n\",\"x\"\n\"ana\",\"1\",\"1234.5\"\n\"bø\",\"2\",\"-0.25\"\n",
	"padded":        "name, n, x \nana, 1, 1234.5\n \"bø\", 2, -0.25 \n",
	"title":         "Sales report,,\n,,\nname,n,x\nana,1,1234.5\nbø,2,-0.25\n",
	"comments":      "# Exported: today, noon\n# Source: here\nname,n,x\nana,1,1234.5\nbø,2,-0.25\n",
	"hint":          "sep=|\nname|n|x\nana|1|1234.5\nbø|2|-0.25\n",
	"empty rows":    "\nname,n,x\n\nana,1,1234.5\n  \nbø,2,-0.25\n,,\n,,\n",
	"empty columns": "name,n,x,\nana,1,1234.5,\nbø,2,-0.25,,\n",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range sameTable {
		if got := read(text, dataset.ReadOptions{}); got != `name String["ana" "bø"]; n Long [1 2]; x Double [1234.5 -0.25]` {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTypesOptionsAndDoubts(t *testing.T) {
	type options = dataset.ReadOptions
	for _, c := range []struct {
		text    string
		options options
		want    string
	}{
		{"id,zip,ok\n9007199254740993,007,TRUE\n1,10,false\n", options{}, `id Long [9007199254740993 1]; zip String["007" "10"]; ok Bool [true false]`},
		{"a,b\n99999999999999999999,9007199254740993\n1,0.5\n", options{}, `a String["99999999999999999999" "1"]; b String["9007199254740993" "0.5"]`},
		{"a,b\n1_0,NaN\n0x1p1,-inf\n", options{}, `a String["1_0" "0x1p1"]; b Double [NaN -Infinity]`},
		{"a,b\n\"x\r\n\"\"y\"\"\",5\" nail\n", options{}, `a String["x\r\n\"y\""]; b String["5\" nail"]`},
		{"a\tb\n1,2\tx\n3\ty\n", options{}, `line 2: "1,2" in column "a" may be a number or a list`},
		{"a\tb\n1,2\tx\n3\ty\n", options{Decimal: ','}, `a Double [1.2 3.0]`},
		{"a\n\"1,2\"\n", options{}, `line 2: "1,2" in column "a" may be a number or a list`},
		{"a,n\n\"1,2\",3\n", options{}, `a String["1,2"]; n Long [3]`},
		{"a\n1\n(2.5)\n", options{}, `line 3: "(2.5)" in column "a" is not a plain number`},
		{"a\n" + strings.Repeat("1\n", 20) + "about 2\n", options{}, `line 22: "about 2"`},
		{"ticket\n113803\nPC 17599\n373450\n", options{}, `ticket String["113803" "PC 17599" "373450"]`},
		{",lengths\n0,5\n", options{}, `field_1 Long [0]; lengths Long [5]`},
		{"a,b\n", options{}, `a String[]; b String[]`},
		{"a,b\n1,NA\nNA,x\n", options{}, `field "a" is null in row 2`},
		{"a,b\n1,\n,\"\"\n", Masked, `a Long [1 0]; a.mask Bool [true false]; b String["" ""]; b.mask Bool [false true]`},
		{"a,b\n007,1\n", options{Types: map[string]dataset.Type{"a": dataset.Byte, "b": dataset.String}}, `a Byte [7]; b String["1"]`},
		{"a\n1\nx\n", options{Types: map[string]dataset.Type{"a": dataset.Float}}, `line 3, field "a": "x" does not fit`},
		{"a\n1\nx\n", options{Limit: 1}, `a Long [1]`},
		{"1,2\n3,4\n", options{}, "give the option header"},
		{"1,2\n3,4\n", options{Header: new(false)}, `field_1 Long [1 3]; field_2 Long [2 4]`},
		{"a;b\n1.234;x\n", options{}, `line 2: "1.234" in column "a" may have a fraction or thousands`},
		{"a;b\n1.234;x\n", options{Decimal: ','}, `a Long [1234]`},
		{"a,b\n1,2\n3\n4,5\n", options{}, "line 3 has 1 cells, but line 1 has 2"},
		{"a,b\n1,\"x\n2,y\n", options{}, "line 2: a quotation mark is never closed"},
		{"a,b\n1,\"x\n2,y\n", options{NoQuotes: true}, `b String["\"x" "y"]`},
		{"name,,\nAna,,\nBo,,\n", options{}, `name String["Ana" "Bo"]`},
		{"name,\nAna,\nBo,check\nCy,\n", options{}, `name String["Ana" "Bo" "Cy"]; field_2 String["" "check" ""]`},
		{"name,\nAna,\nBo,check\n", options{}, `name String["Ana" "Bo"]`},
		{"text\ngood; cheap\nbad; slow\n", options{}, `text String["good; cheap" "bad; slow"]`},
		{"text\ngood, cheap\nbad, slow\n", options{}, `line 1, "text", may be a title or the header: give the option skip as 1`},
		{"People,\nname,city\nAna,Oslo\n", options{}, `line 1, "People", may be a title or the header`},
		{"People,\nname,city\nAna,Oslo\n", options{Skip: 1}, `name String["Ana"]; city String["Oslo"]`},
		{"People,\nname,city\nAna,Oslo\n", options{Header: new(true)}, `People String["name" "Ana"]; field_2 String["city" "Oslo"]`},
		{"People\n\nname;city\nAna;Oslo\n", options{}, `name String["Ana"]; city String["Oslo"]`},
		{"name;height, m\nAna;1,62\n", options{}, "line 1 and those below it divide evenly at both ',' and ';'"},
		{"People\n\nname\nAna\n", options{}, `line 1, "People", may be a title or the header`},
		{"# Exported today\nname\nAna\n", options{}, `line 1, "# Exported today", may be a title`},
		{"#id,n\n1,2\n", options{}, `#id Long [1]`},
		{"a\n9007199254740993\n0.5\n", options{Types: map[string]dataset.Type{"a": dataset.Double}}, "would be rounded"},
		{"a\n1.0000000000000000001\n", options{Types: map[string]dataset.Type{"a": dataset.Long}}, "does not fit"},
		{"a,a\n1,2\n", options{}, `field "a" appears twice`},
		{"a\ncaf\xe9\n", options{}, "line 2: the text is not UTF-8: name its encoding"},
		{"a\ncaf\xe9\n", options{Encoding: "windows-1252"}, `a String["café"]`},
		{"a\n1\n", options{Fields: []string{"b"}}, `the options name the field "b"`},
	} {
		if got := read(c.text, c.options); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestFormulasStayText(t *testing.T) {
	d := Must(dataset.New(nil, []string{"=name", "n"}, []dataset.Column{
		Strings("=1+2", "+x", " @a", "'-b", "\tc", "a;=b", "'d"), dataset.FromSlice([]int64{-1, 2, 3, 4, 5, 6, 7}),
	}))
	const want = "'=name,n\n'=1+2,-1\n'+x,2\n\"' @a\",3\n''-b,4\n\"'\tc\",5\n\"a;=b\",6\n'd,7\n"
	if got := string(Write(t, csv.Format(), d)); got != want || read(got, dataset.ReadOptions{}) != Describe(d) {
		t.Errorf("wrote %q, which reads as %s", got, read(got, dataset.ReadOptions{}))
	}
}

func TestNamesWithColonsKeepTheirSpellingAndOrder(t *testing.T) {
	const text = "name:en,addr:city,name,addr:zip\na,b,c,d\n"
	if got := string(Write(t, csv.Format(), Must(Read(csv.Format(), []byte(text), dataset.ReadOptions{})))); got != text {
		t.Errorf("wrote %q", got)
	}
}

func TestAnyTextComesBack(t *testing.T) {
	pieces := []string{"", " ", "a", "1", "0.5", ",", ";", "\t", "\"", "\n", "\r", "'", "=", "#", "NA", "true", "é", "sep=", "|"}
	random := rand.New(rand.NewPCG(1, 1))
	text := func() string { return pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))] }
	for range 400 {
		names := []string{text() + "x", text() + "y", "n"}[random.IntN(2):]
		columns := []dataset.Column{Strings(text(), text()), Strings(text(), text()), dataset.FromSlice([]int64{1, 2})}
		d := Must(dataset.New(nil, names, columns[3-len(names):]))
		for _, format := range []dataset.Format{csv.Format(), csv.TabFormat()} {
			file := Write(t, format, d)
			if got, err := Read(format, file, dataset.ReadOptions{}); err != nil || Describe(got) != Describe(d) {
				t.Fatalf("%s was written as %q, and came back as %s: %v", Describe(d), file, Describe(got), err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	var seeds [][]byte
	for _, text := range sameTable {
		seeds = append(seeds, []byte(text))
	}
	Fuzz(f, csv.Format(), seeds...)
}
