package chart

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/wicklua/wick/bindings/internal/screen"
)

func series(t testing.TB, name, style string, columns ...[]float64) Series {
	s, ignored, err := NewSeries(name, style, columns)
	if err != nil || ignored != nil {
		t.Fatal(ignored, err)
	}
	return s
}

func TestCells(t *testing.T) {
	f := Figure{Title: "Loss", Series: []Series{series(t, "train", "-", []float64{0, 5, 10}, []float64{2, 0, 1})}}
	want := `
             Loss
      ⠒⠒⠒ train
2 ┤⠑⠢⡀
  │  ⠈⠑⢄⡀
1 ┤     ⠈⠒⢄               ⣀⡠⠔
  │        ⠉⠢⣀      ⢀⣀⠤⠔⠊⠉
0 ┤           ⠑⠤⡠⠤⠒⠉⠁
  └┬────────────┬───────────┬
   0            5           10`
	if got := "\n" + f.Cells(30, 9).String(); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis Axis
		data extent
		want string
	}{
		{Axis{}, extent{1, 19}, "0 5 10 15 20"},
		{Axis{}, extent{-0.3, 0.3}, "-0.2 0.0 0.2"},
		{Axis{}, extent{7, 7}, "6.5 7.0 7.5"},
		{Axis{}, extent{0, 4e6}, "0 1e6 2e6 3e6 4e6"},
		{Axis{}, extent{1e9, 1e9 + 2}, "1000000000 1000000000.5 1000000001 1000000001.5 1000000002"},
		{Axis{}, nothing, "0.0 0.2 0.4 0.6 0.8 1.0"},
		{Axis{From: new(3.0), To: new(0.0)}, extent{0, 100}, "0 1 2 3"},
		{Axis{Log: true}, extent{1e-3, 10}, "0.001 0.01 0.1 1 10"},
		{Axis{Log: true}, extent{1, 20}, "1 2 5 10 20"},
		{Axis{Log: true}, extent{2, 5}, "2 3 4 5"},
	} {
		var labels []string
		for _, tick := range c.axis.fit(c.data, 5).ticks(5, 0) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v has %s, want %s", c.data, got, c.want)
		}
	}
}

func TestSplines(t *testing.T) {
	// The natural spline through these is (3x - x³)/2 up to 1.
	xs, ys := spline([]float64{2, 0, 1, 1}, []float64{0, 0, 0.5, 1.5}, 0)
	if i := slices.Index(xs, 0.5); i < 0 || math.Abs(ys[i]-0.6875) > 1e-12 {
		t.Errorf("at 0.5 it is %v", ys[max(i, 0)])
	}
	// Much smoothing leaves the line of least squares.
	xs, ys = spline([]float64{0, 1, 2, 3, 4}, []float64{0, 3, 0, 5, 2}, 1e9)
	for i, x := range xs {
		if math.Abs(ys[i]-(0.8+0.6*x)) > 1e-5 {
			t.Fatalf("at %v it is %v", x, ys[i])
		}
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	points := make([]vg.Point, 1000)
	for i := range points {
		points[i].X = vg.Length(i) / 100
	}
	points[333].Y, points[350].Y = 9, -9
	if kept := thinned(points, 1); len(kept) > 40 || !slices.Contains(kept, points[333]) || !slices.Contains(kept, points[350]) {
		t.Error(kept)
	}
}

func TestStyles(t *testing.T) {
	columns := [][]float64{{1}, {2}, {3}}
	for text, want := range map[string]Style{
		"|": {Kind: Boxes}, "lines": {Kind: Lines}, "~0.25": {Kind: Spline, Smoothing: 4}, "smooth csplines w l": {Kind: Spline},
		"w lp lw 2 lc rgb 'red' dt 2":                  {LineWidth: 2, Color: color.NRGBA{255, 0, 0, 255}, Dash: 1},
		`with points ps 0.5 pt 5 lc rgb "#010203"`:     {Kind: Points, PointSize: 0.5, Marker: 1, Color: color.NRGBA{1, 2, 3, 255}},
		"with filledcurves fill transparent solid 0.5": {Kind: Filled, Opacity: 0.5},
		"using 1:3 with impulses ls 2":                 {Kind: Impulses, Color: inks[1]},
	} {
		if got := series(t, "", text, columns...).Style; got != want {
			t.Errorf("%q is %+v", text, got)
		}
	}
	if _, ignored, _ := NewSeries("", "with lines axes x1y2", columns); !slices.Equal(ignored, []string{"axes", "x1y2"}) {
		t.Error(ignored)
	}
	if _, _, err := NewSeries("", "v", columns); err == nil {
		t.Error("vectors took three columns")
	}
}

func TestCommands(t *testing.T) {
	var f Figure
	var output Output
	ignored := f.Obey(`set title "a; b\nc" font ",12"; set log x; se xr [1e-3:*] # comment
		set yrange [0:5] reverse; set xtics rotate ("one" 1, 2); set key bottom left; set multiplot; set yrange [oops]
		set terminal pngcairo size 300,200; set output 'a.dat'; set grid; unset grid; system "date"`, &output)
	if f.Title != "a; b\nc" || !f.X.Log || f.Y.Log || *f.X.From != 1e-3 || f.X.To != nil || *f.Y.From != 5 || f.Grid ||
		!slices.Equal(f.X.Ticks, []Tick{{1, "one"}, {2, "2"}}) || f.Legend != (Legend{Placed: true}) || f.Width != 300 {
		t.Errorf("%+v", f)
	}
	if output != (Output{"a.dat", "png"}) || !slices.Equal(ignored, []string{"set multiplot", "set yrange [ oops ]", `system "date"`}) {
		t.Errorf("%v, %q", output, ignored)
	}
}

func TestTheFirstRowOfAMatrixIsAtTheTop(t *testing.T) {
	f := Figure{Matrix: &Matrix{Rows: 2, Columns: 2, Values: []float64{0, 1, 2, 4}}, Width: 400, Height: 300}
	m := f.Pixels(0, 0)
	for at, want := range map[image.Point]uint8{{100, 70}: 0, {260, 70}: 64, {100, 200}: 128, {260, 200}: 255} {
		if got := color.GrayModel.Convert(m.At(at.X, at.Y)).(color.Gray).Y; got != want {
			t.Errorf("%v is %d, want %d", at, got, want)
		}
	}
}

func TestTheLegendAvoidsTheData(t *testing.T) {
	for _, rising := range []bool{true, false} {
		ys := []float64{1, 0}
		if rising {
			slices.Reverse(ys)
		}
		page := &recorder.Canvas{}
		f := Figure{Series: []Series{series(t, "name", "-", []float64{0, 1}, ys)}}
		f.drawOn(canvas{page, vg.Point{X: 400, Y: 300}, 1})
		at := slices.IndexFunc(page.Actions, func(a recorder.Action) bool {
			text, ok := a.(*recorder.FillString)
			return ok && text.String == "name"
		})
		if x := page.Actions[at].(*recorder.FillString).Point.X; (x < 200) != rising {
			t.Errorf("rising is %v, and the legend is at %v", rising, x)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const hostile = "</text>) show (\x1b[2J\u202e\xff"
	f := Figure{Title: hostile, X: Axis{Label: hostile}, Series: []Series{series(t, hostile, "", []float64{1}, []float64{1})}}
	files := map[string]*bytes.Buffer{}
	for format, start := range map[string]string{"png": "\x89PNG", "svg": "<?xml", "pdf": "%PDF-", "eps": "%!PS-Adobe"} {
		files[format] = &bytes.Buffer{}
		if err := f.Encode(files[format], format); err != nil || !strings.HasPrefix(files[format].String(), start) {
			t.Errorf("%s: %v, %.10q", format, err, files[format])
		}
	}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(files["svg"].Bytes(), &svg); err != nil || !slices.Contains(svg.Texts, screen.Printable(hostile)) {
		t.Error(svg.Texts, err)
	}
	if strings.Contains(files["eps"].String(), ") show") || strings.ContainsAny(f.Cells(60, 15).String(), "\x1b\u202e") {
		t.Error("text got out")
	}
}

// oddFigure has any kind of series, with any numbers.
func oddFigure(random *rand.Rand) Figure {
	odd := []float64{0, 1, -1, 2, 1 + 1e-15, 1e-320, 1e-299, 1e299, -1e299, math.MaxFloat64, math.Inf(1), math.NaN()}
	numbers := func(n int) []float64 {
		values, choices := make([]float64, n), 1+random.IntN(len(odd))
		for i := range values {
			values[i] = odd[random.IntN(choices)]
		}
		return values
	}
	f := Figure{Title: "title", InSpace: random.IntN(5) == 0, Grid: true, Ratio: float64(random.IntN(3) - 1)}
	for _, axis := range []*Axis{&f.X, &f.Y, &f.Z} {
		if axis.Log = random.IntN(3) == 0; random.IntN(3) == 0 {
			axis.From = &numbers(1)[0]
		}
		if random.IntN(3) == 0 {
			axis.To = &numbers(1)[0]
		}
	}
	n := 1 + random.IntN(6)
	f.Series = []Series{{"name", Style{Kind: Kind(random.IntN(len(kindNames))), Dash: n % 2},
		[][]float64{numbers(n), numbers(n), numbers(n), numbers(n)}, random.IntN(3)}}
	if random.IntN(6) == 0 {
		f.Matrix = &Matrix{Rows: 2, Columns: n, Values: numbers(2 * n)}
	}
	return f
}

func drawEveryWay(t *testing.T, f Figure, random *rand.Rand) {
	columns, rows := 1+random.IntN(70), 1+random.IntN(20)
	lines := strings.Split(f.Cells(columns, rows).String(), "\n")
	if len(lines) > rows || slices.ContainsFunc(lines, func(line string) bool { return screen.Width(line) > columns }) {
		t.Errorf("%q is not within %d by %d", lines, columns, rows)
	}
	f.Width, f.Height = 1+random.IntN(200), 1+random.IntN(150)
	var svg strings.Builder
	if err := f.Encode(&svg, "svg"); err != nil || strings.Contains(svg.String(), "NaN,") || strings.Contains(svg.String(), "Inf,") {
		t.Errorf("%+v: %v, or a place that is not finite", f, err)
	}
	if err := f.Encode(io.Discard, "png"); err != nil {
		t.Error(err)
	}
}

func TestOddNumbersAndSizes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 120 {
		drawEveryWay(t, oddFigure(random), random)
	}
}

func FuzzLanguage(f *testing.F) {
	f.Add(`set xrange [0:*]; set xtics ("a" 1, 2); set size ratio -1; set key left`, "u 1:2:3 w yerr lw 2 lc rgb 'red' t 'x'", uint64(1))
	f.Add("set log; set term svg size 3,4\nset title 'a'", "~3 dt 2 pt 9 fs solid 0.2", uint64(2))
	f.Fuzz(func(t *testing.T, commands, style string, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		figure := oddFigure(random)
		figure.Obey(commands, &Output{})
		if s, _, err := NewSeries("name", style, figure.Series[0].Columns); err == nil && !figure.InSpace {
			figure.Series[0] = s
		}
		drawEveryWay(t, figure, random)
	})
}
