package dataset_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wicklua/wick/core/dataset"
	. "github.com/wicklua/wick/core/dataset/internal/datatest"
	. "github.com/wicklua/wick/core/internal/testkit"
)

// typed returns a column of the values that texts spell.
func typed(name string, texts ...string) dataset.Column {
	return Must(Strings(texts...).Cast(nil, Must(dataset.ParseSort(name)), dataset.Casting{}))
}

func TestTypesAreSpeltAndParsed(t *testing.T) {
	for _, name := range []string{
		"Long", "null", "uint16", "date", "date[ms]", "time[s]", "timestamp[ns]", "timestamp[ms, Europe/Oslo]", "timestamp[s, +01:00]",
		"duration[us]", "decimal(38, 0)", "decimal(76, -3)", "decimal32(9, 2)", "decimal256(5, 2)", "binary", "binary[3]", "uuid",
	} {
		if sort, err := dataset.ParseSort(name); err != nil || sort.String() != name {
			t.Errorf("%s is %v: %v", name, sort, err)
		}
	}
	for _, name := range []string{"", "uint", "uint7", "timestamp", "time[days]", "decimal(77, 0)", "decimal32(10, 0)", "decimal(9)", "binary[x]", "uuid[2]"} {
		if sort, err := dataset.ParseSort(name); err == nil {
			t.Errorf("%q is %v", name, sort)
		}
	}
}

func TestCastsAreExactOrRefused(t *testing.T) {
	for _, c := range []struct{ from, value, to, want string }{
		{"decimal(38, 0)", "1234567890123456789", "long", "1234567890123456789"},
		{"decimal(38, 0)", "1234567890123456789", "double", "would be rounded"},
		{"decimal(38, 2)", "12.30", "double", "12.3"},
		{"decimal(9, 2)", "12.34", "float", "12.34"},
		{"decimal(9, 2)", "1234567.89", "float", "would be rounded"},
		{"decimal(9, 2)", "12.34", "long", "does not fit"},
		{"decimal(9, 2)", "-0.5", "decimal(20, 3)", "-0.500"},
		{"decimal(9, 2)", "12.34", "decimal(9, 1)", "does not fit"},
		{"long", "9007199254740993", "double", "would be rounded"},
		{"long", "9223372036854775807", "double", "would be rounded"},
		{"long", "1152921504606846976", "double", "1.152921504606847e+18"},
		{"int", "16777217", "float", "would be rounded"},
		{"long", "-1", "uint64", "does not fit"},
		{"uint64", "18446744073709551615", "long", "does not fit"},
		{"uint64", "18446744073709551615", "double", "would be rounded"},
		{"string", "9007199254740993", "double", "would be rounded"},
		{"string", "1.0000000000000000001", "long", "does not fit"},
		{"string", "1e3", "short", "1000"},
		{"string", "65536", "uint16", "does not fit"},
		{"double", "0.1", "float", "0.1"},
		{"timestamp[ms]", "1969-12-31 23:59:59.999", "timestamp[ns]", "1969-12-31T23:59:59.999000000"},
		{"timestamp[ms]", "1969-12-31 23:59:59.999", "timestamp[s]", "does not fit"},
		{"timestamp[us]", "9999-12-31", "timestamp[ns]", "does not fit"},
		{"string", "9999-12-31", "timestamp[ns]", "does not fit"},
		{"timestamp[s, UTC]", "2024-03-01T01:00:00+01:00", "string", "2024-03-01T00:00:00Z"},
		{"timestamp[s]", "2024-03-01", "timestamp[s, UTC]", "does not fit"},
		{"timestamp[s]", "2024-03-01", "long", "1709251200"},
		{"timestamp[s]", "9223372036854775807", "string", "+292277026596-12-04T15:30:07"},
		{"date", "-719529", "string", "-0001-12-31"},
		{"date", "2024-02-29", "date[ms]", "2024-02-29"},
		{"time[ms]", "23:59:01.5", "time[us]", "23:59:01.500000"},
		{"duration[ms]", "-PT1.5S", "long", "-1500"},
		{"uuid", "00112233-4455-6677-8899-AABBCCDDEEFF", "string", "00112233-4455-6677-8899-aabbccddeeff"},
		{"binary", "abc", "binary[2]", "does not fit"},
	} {
		column, err := typed(c.from, c.value).Cast(nil, Must(dataset.ParseSort(c.to)), dataset.Casting{})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && string(column.AppendValue(nil, 0)) != c.want {
			t.Errorf("%v: got %s: %v", c, DescribeColumn(column), err)
		}
	}
	rounded := Must(typed("long", "9007199254740993").Cast(nil, dataset.Sort{Type: dataset.Double}, dataset.Casting{Round: true}))
	if got := rounded.At(0).Float(); got != 1<<53 {
		t.Errorf("rounded to %v", got)
	}
}

func TestAnyTimeOrDecimalComesBackFromItsText(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for name, most := range map[string]int64{
		"timestamp[ns, UTC]": math.MaxInt64 / 2, "timestamp[ms]": 6e13, "date": 700000, "duration[us]": math.MaxInt64 / 2,
	} {
		for range 300 {
			n := random.Int64N(2*most) - most
			column := Must(dataset.FromSlice([]int64{n}).Cast(nil, Must(dataset.ParseSort(name)), dataset.Casting{}))
			if text := string(column.AppendValue(nil, 0)); typed(name, text).At(0).Int() != n {
				t.Fatalf("%s: %d is spelt %s", name, n, text)
			}
		}
	}
	for range 1000 { // fifteen digits are held in a Double
		digits := string(dataset.FromSlice([]int64{1e14 + random.Int64N(9e14)}).AppendText(nil, 0))
		text := digits[:8] + "." + digits[8:]
		if got := string(typed("decimal(15, 7)", text).AppendValue(nil, 0)); got != text {
			t.Fatalf("%s came back as %s", text, got)
		}
	}
}

// logicals has a field of each logical type.
func logicals() *dataset.Dataset {
	var names []string
	var columns []dataset.Column
	for _, c := range [][]string{
		{"uint16", "65535", "0"}, {"uint32", "4294967295", "0"}, {"uint64", "18446744073709551615", "1"},
		{"date", "9999-12-31", "0001-01-01"}, {"time[ms]", "00:00:00.001", "23:59:59"}, {"duration[s]", "-PT5S", "PT0S"},
		{"timestamp[us, Asia/Tokyo]", "2024-03-01T00:00:00Z", "1900-01-01T00:00:00.5Z"},
		{"decimal(9, 2)", "-0.05", "1234567.80"}, {"decimal(18, 4)", "-99999999999999.9999", "0"},
		{"decimal(38, 0)", "1234567890123456789", "-99999999999999999999999999999999999999"},
		{"binary", "\xff\x00", "text"}, {"binary[2]", "ab", "\x00\x00"}, {"uuid", "0123456789abcdef", "00112233-4455-6677-8899-aabbccddeeff"},
	} {
		names, columns = append(names, c[0]), append(columns, typed(c[0], c[1:]...))
	}
	return Must(dataset.New(nil, names, columns))
}

func TestLogicalTypesSurviveEveryFormat(t *testing.T) {
	d := logicals()
	each(t, allFormats, func(t *testing.T, format dataset.Format) {
		options := dataset.ReadOptions{Types: map[string]dataset.Type{}, Logicals: map[string]dataset.Logical{}}
		for i, column := range d.Columns() {
			if name := d.Schema().Field(i).Name; format.Text {
				options.Types[name], options.Logicals[name] = column.Type(), column.Logical()
			}
		}
		if got, err := Read(format, Write(t, format, d), options); err != nil || Describe(got) != Describe(d) {
			t.Errorf("error %v\n got %s\nwant %s", err, Describe(got), Describe(d))
		}
	})
	const want = `{"uint16": 65535, "uint32": 4294967295, "uint64": 18446744073709551615, "date": "9999-12-31", "time[ms]": "00:00:00.001", ` +
		`"duration[s]": "-PT5S", "timestamp[us, Asia/Tokyo]": "2024-03-01T00:00:00.000000Z", "decimal(9, 2)": -0.05, ` +
		`"decimal(18, 4)": -99999999999999.9999, "decimal(38, 0)": 1234567890123456789, "binary": "/wA=", "binary[2]": "YWI=", ` +
		`"uuid": "30313233-3435-3637-3839-616263646566"}` + "\n"
	if got := jsonOf(t, Must(d.Slice(0, 1))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestLogicalTypesGuardTheirValues(t *testing.T) {
	one := func(column dataset.Column) *dataset.Dataset {
		return Must(dataset.New(nil, []string{"x"}, []dataset.Column{column}))
	}
	if _, err := dataset.Concat(nil, one(typed("timestamp[ms]", "1")), one(typed("long", "1")), one(typed("timestamp[us]", "1"))); err == nil {
		t.Error("milliseconds were joined to microseconds")
	}
	if _, err := typed("uint64", "9223372036854775808").Tensor(); err == nil {
		t.Error("2^63 is in a LongTensor")
	}
	for name, texts := range map[string][]string{"uint64": {"9223372036854775808", "1", "2"}, "decimal(20, 1)": {"10", "-20", "-3"}} {
		d := Must(dataset.New(nil, []string{"x", "id"}, []dataset.Column{typed(name, texts...), typed("long", "3", "1", "2")}))
		if got := ids(Must(Must(d.Plan(nil, dataset.Plan{SortBy: "x"})).Read(nil, 3, dataset.Batching{}))); got[0] != 1 || got[1] != 2 {
			t.Errorf("%s was sorted as %v", name, got)
		}
	}
	// A script can write anything to a tensor.
	for name, column := range map[string]dataset.Column{"decimal(9, 2)": dataset.FromSlice([]float64{0.125}), "uint16": dataset.FromSlice([]int32{-1})} {
		each(t, binaryFormats[1:3], func(t *testing.T, format dataset.Format) {
			err := format.Write(nil, new(strings.Builder), one(Must(column.WithLogical(Must(dataset.ParseSort(name)).Logical))), dataset.WriteOptions{})
			if err == nil || !strings.Contains(err.Error(), "does not fit the type "+name) {
				t.Errorf("%s: error %v", name, err)
			}
		})
	}
}

func TestColumnsKeepAnyName(t *testing.T) {
	const text = `{"lengths": 1, "x": null, "x.mask": true, "Level": 2, "Level:dB": null, "p": {"q": [3]}, "p:q:lengths": 4}` + "\n"
	source := []byte(text)
	each(t, binaryFormats, func(t *testing.T, format dataset.Format) {
		d := Must(Read(format, Write(t, format, Must(Read(allFormats[4], source, Masked))), Masked))
		if d = Must(d.WithoutIdleMasks(nil)); jsonOf(t, d) != text {
			t.Errorf("got %s", jsonOf(t, d))
		}
		const want = `["lengths" "x" "x.mask_" "x.mask" "Level" "Level:dB" "Level:dB.mask" "p:q:lengths_" "p:q:values" "p:q:lengths"]`
		if d.Schema().String() != want || jsonOf(t, Must(d.Select(nil, "Level", "x"))) != `{"Level": 2, "x": null}`+"\n" {
			t.Errorf("the fields are %s", d.Schema())
		}
	})
	if got, err := Read(allFormats[4], source, dataset.ReadOptions{Fields: []string{"Level", "x.mask"}}); err != nil || Describe(got) != "Level Long [2]; x.mask Bool [true]" {
		t.Errorf("got %s: %v", Describe(got), err)
	}
}
