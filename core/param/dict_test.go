package param

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/work"
)

func dictOf(text string) *Dict { return must(ParseDict(nil, text, "")) }

func TestTextIsRewrittenSafely(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "",
		"2=1 0=-233 1=+010":                "2=1 0=-233 1=10",
		"0=1 1=2 0=3":                      "0=3 1=2",
		"0=.5 1=5. 2=1e-5 3=-1E2 4=-0.0":   "0=0.5 1=5.0 2=0.00001 3=-100.0 4=-0.0",
		"0=0.10000000149011612":            "0=0.1",
		"0=0.1234567891 1=10000000000.0":   "0=0.12345679 1=1.00000000e+10",
		"0=2147483647 31=-2147483648":      "0=2147483647 31=-2147483648",
		"-23303=2,1.5,2 -23300=0":          "-23303=2,1.5,2 -23300=0",
		"3=1.5,2 4=7, 5=3,4":               "-23303=2,1.5,2.0 -23304=1,7 -23305=2,3,4",
		`4=abc,d 6="1w, 1h" 7="" 8="x"`:    `4=abc,d 6="1w, 1h" 7="" 8=x`,
		`0="inf" 1=info`:                   `0="inf" 1=info`,
		"0=inf 1=-INF -23302=1,inf 3=nan":  "0=3.40282347e+38 1=-3.40282347e+38 -23302=1,3.40282347e+38 3=2143289344",
		"\ufeff 0=1\t1=abc\r\n2=\"b\"\r\n": "0=1 1=abc 2=b",
		"0=1\x00":                          "0=1",
	} {
		wantEqual(t, string(must(dictOf(text).AppendText(nil))), want)
	}
}

func TestTextErrors(t *testing.T) {
	for text, want := range map[string]string{
		"32=1":                          "column 1: id 32 is outside the range 0..31",
		"-1=1":                          "id -1 is outside the range 0..31",
		"99999999999999=1":              "id 99999999999999 is outside",
		"-23332=1,1":                    "id 32 is outside the range 0..31",
		"0=":                            "column 3: id 0: the value is missing",
		"0= 1":                          "the value is missing",
		"0 1":                           "id=value is expected",
		"0=1 junk":                      "column 5: id=value is expected, with no blanks in it, but found 'junk'",
		"0=1\n 1=x\"":                   "line 2, column 4: id 1: a string cannot hold a quote",
		"-23300=1, 4=1":                 "column 10: id 0: a number is missing",
		"-23300=-1":                     "must start with a count",
		"-23300=2000000000,1":           "must start with a count",
		"-23300=16000000,1":             "has 1 element, but its count is 16000000",
		"-23300=1,1,2":                  "goes on after its count of 1 element",
		"0=12abc":                       "'12abc' is not a number",
		"0=0x10":                        "not a number",
		"0=0x1p2":                       "not a number",
		"0=1_0.0":                       "not a number",
		"0=.":                           "not a number",
		"0=1e":                          "not a number",
		"0=-":                           "not a number",
		"0=4294967297":                  "out of range for a 32-bit int",
		"0=1e39":                        "out of range for a 32-bit float",
		"3=1,2.5":                       "column 5: id 3: 2.5 is a float",
		"3=1,,2":                        "a number is missing",
		`0="abc`:                        "no closing quote",
		`0="a"b`:                        "follows the closing quote",
		"0=\x1b[2J":                     `'\x1b[2J' is not a number`,
		"0=" + strings.Repeat("a", 256): "a string of 256 bytes",
		"0=" + strings.Repeat("0", 128): "127 characters",
	} {
		d, err := ParseDict(nil, text, "")
		wantError(t, err, want)
		if _, positioned := errors.AsType[*Error](err); !positioned || d != nil {
			t.Errorf("%q gave %v and a %T", text, d, err)
		}
	}
}

func TestFloatsKeepTheirBitsInFewDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 100_000 {
		v := Value{kind: KindFloat, word: random.Uint32()}
		if i%2 == 0 {
			v = Float(float32(random.IntN(1e7)) / float32(math.Pow10(random.IntN(10))))
		}
		if v.nonFinite() {
			continue
		}
		var s scanner
		text := v.String()
		if got := must(s.number(text)); got != v || s.misread || !strings.Contains(text, ".") {
			t.Fatalf("%#x was written as %s, and read as %#x", v.word, text, got.word)
		}
	}
	// The shortest decimal, 33554450, is halfway to the next float.
	wantEqual(t, Float(33554448).String(), "3.35544480e+07")
}

func TestBinaryLayout(t *testing.T) {
	d := dictOf("1=-233 0=1.25 -23303=2,7,8 4=abcde")
	want := slices.Concat(words(1, -233, 0, floatWord(1.25), -23303, 2, 7, 8, -23404, 5), []byte("abcde\x00\x00\x00"), words(-233))
	wantEqual(t, string(must(d.AppendBinary(nil))), string(want))

	unaligned := slices.Concat([]byte{9}, want, []byte("rest"))
	back, next, err := DecodeDict(nil, unaligned, 1, "")
	noError(t, err)
	wantEqual(t, back.String(), d.String())
	wantEqual(t, next, 1+len(want))

	stream := bytes.NewReader(unaligned[1:])
	wantEqual(t, must(ReadDict(nil, iotest.OneByteReader(stream), "")).String(), d.String())
	wantEqual(t, stream.Len(), len("rest"))

	for n := range want {
		_, _, fromMemory := DecodeDict(nil, want[:n], 0, "")
		_, fromStream := ReadDict(nil, bytes.NewReader(want[:n]), "")
		if !errors.Is(fromMemory, io.ErrUnexpectedEOF) || !errors.Is(fromStream, io.ErrUnexpectedEOF) {
			t.Errorf("%d bytes: %v; %v", n, fromMemory, fromStream)
		}
	}
}

func TestBinaryErrors(t *testing.T) {
	for want, data := range map[string][]byte{
		"offset 8: key 32: id 32 is outside the range 0..31": words(0, 1, 32, 1, -233),
		"id -1 is outside":                words(-1, 1, -233),
		"key -23332":                      words(-23332, 0, -233),
		"key -2147483648":                 words(math.MinInt32, 0, -233),
		"an array of -1 elements":         words(-23300, -1, -233),
		"an array of 2147483647 elements": words(-23300, math.MaxInt32, -233),
		"64000000 bytes needed, 4 left":   words(-23300, 16e6, -233),
		"a string of 256 bytes":           words(-23400, 256, -233),
		"not closed within":               make([]byte, 1<<20),
	} {
		small := &work.Env{Reserve: func(n int64) error {
			if n > 1<<10 {
				t.Errorf("%s: %d bytes were asked for", want, n)
			}
			return nil
		}}
		_, _, err := DecodeDict(small, data, 0, "")
		wantError(t, err, want)
		_, err = ReadDict(small, bytes.NewReader(data), "")
		wantError(t, err, want)
	}
}

func TestBinaryIsTypedByTheLayer(t *testing.T) {
	for _, c := range []struct{ layer, text, want string }{
		{"Clip", "0=0 1=1e-30", "0=0.0 1=1.00000000e-30"},
		{"Clip", "0=-1 1=6", "0=-1 1=6"},
		{"Convolution", "6=1077936128 -23310=2,0.5,3", "6=1077936128 -23310=2,0.5,3"},
		{"Yolov3DetectionOutput", "-23305=1,3.0", "-23305=1,1077936128"},
		{"", "0=0.0 1=102760448 2=-1.5 3=-2147483648 4=2139095041", "0=0 1=102760448 2=-1.5 3=-2147483648 4=2139095041"},
		{"Mine", "0=0.0,2.5 1=0,0 2=1,1077936128", "-23300=2,0.0,2.5 -23301=2,0,0 -23302=2,1,1077936128"},
	} {
		data := must(dictOf(c.text).AppendBinary(nil))
		d := must(ReadDict(nil, bytes.NewReader(data), c.layer))
		wantEqual(t, d.String(), c.want)
		wantEqual(t, string(must(d.AppendBinary(nil))), string(data))
	}
}

func TestAssignmentChoosesTheType(t *testing.T) {
	d := dictOf("0=1 1=1.5")
	noError(t, errors.Join(d.SetNumber(0, 2), d.SetNumber(1, 2), d.SetNumber(2, 0.5), d.SetNumbers(3, []float64{1, 2.5}), d.SetNumber(4, 1e30)))
	wantEqual(t, d.String(), "0=2 1=2.0 2=0.5 -23303=2,1.0,2.5 4=1.00000002e+30")
	wantError(t, d.SetNumber(0, 1<<31), "32-bit int")
	wantError(t, d.SetNumber(1, 1e39), "32-bit float")
	wantError(t, d.Set(32, Int(1)), "0..31")
	wantError(t, d.Set(0, String("a\nb")), "line break")

	conv := must(ParseDict(nil, "18=1", "Convolution"))
	noError(t, errors.Join(conv.SetNumber(18, 2), conv.SetNumbers(10, []float64{0, 6})))
	wantEqual(t, conv.String(), "18=2.0 -23310=2,0.0,6.0")
	wantError(t, conv.SetNumber(0, 1.5), "id 0 (num_output): an integer is expected")

	yolo := NewDict("Yolov3DetectionOutput")
	for _, mask := range []float64{3, 1077936128} {
		noError(t, yolo.SetNumbers(5, []float64{mask}))
		wantEqual(t, yolo.Get(5).At(0).word, Float(3).word)
	}
}

func TestClearingSharesNothing(t *testing.T) {
	d := dictOf("-23300=2,1,2")
	array, earlier := d.Get(0), d.Clone()
	d.Clear()
	wantEqual(t, d.Len(), 0)
	noError(t, d.Set(0, Ints(3, 4)))
	wantEqual(t, array, Ints(1, 2))
	wantEqual(t, earlier.Get(0), Ints(1, 2))
}

func TestDictIsSafeToShare(t *testing.T) {
	var d Dict
	var group sync.WaitGroup
	for id := range 8 {
		group.Go(func() {
			for i := range 200 {
				if err := d.SetNumber(id, float64(i)); err != nil || d.String() == "" {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	for id := range 8 {
		wantEqual(t, d.Get(id), Int(199))
	}
}

func TestSavedDict(t *testing.T) {
	const text = `6=432 18=0.5 -23310=2,1.5,2 -23330=1,4 20="a b"`
	var registry elem.Registry
	registry.Add(DictType())
	var file bytes.Buffer
	noError(t, t7.Encode(nil, &file, &registry, elem.Ref(must(ParseDict(nil, text, "Convolution")))))
	for _, v := range []elem.Value{
		must(t7.Decode(nil, "", bytes.NewReader(file.Bytes()), &registry)),
		must(t7.Load(nil, "testdata/dict-v1.t7", &registry)),
	} {
		d := v.Object().(*Dict)
		wantEqual(t, d.String(), text)
		wantEqual(t, d.Name(6), "weight_data_size")
	}
	for i := range file.Len() {
		damaged := bytes.Clone(file.Bytes())
		damaged[i] ^= 0x83
		if v, err := t7.Decode(nil, "", bytes.NewReader(damaged), &registry); err == nil {
			if d, ok := v.Object().(*Dict); ok {
				must(ReadDict(nil, bytes.NewReader(must(d.AppendBinary(nil))), ""))
			}
		}
	}
}

func TestLongInputIsCancelled(t *testing.T) {
	stopped := &work.Env{Stop: func() error { return context.Canceled }}
	layers := netOf(strings.Repeat("Noop n 0 0|", 2*pollEvery))
	_, entries := ParseDict(stopped, strings.Repeat("0=1 ", 1e5), "")
	_, array := ParseDict(stopped, "0="+strings.Repeat("1,", 1e5), "")
	_, text := ParseGraph(stopped, textOf(layers))
	_, binary := ParseGraph(stopped, binaryOf(layers))
	_, check := layers.Check(stopped)
	for i, err := range []error{entries, array, text, binary, check, layers.WriteText(stopped, io.Discard), layers.ParseWeights(stopped, nil), layers.Tidy(stopped)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}
