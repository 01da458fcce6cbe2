// Package gnuplot is the Lua module gnuplot: the interface of Torch7's package of
// that name over package bindings/internal/chart, with no outside program.
//
// It is a leaf: no other module links gonum's plot or its font.
package gnuplot

import (
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/wicklua/wick/bindings/internal/chart"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module gnuplot, for vm.Options. It needs the module torch.
// Requiring it also sets the global gnuplot.
func Module() vm.Module { return module() }

//go:embed plots.lua
var source string

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name: "gnuplot", Global: true, Requires: []string{"torch"}, Funcs: slices.Concat(figureFuncs(), settingFuncs(), dataFuncs()),
		Lazy: []sig.Lazy{{
			Names: []string{"plot", "bar", "hist", "histc", "splot", "scatter3", "axis"},
			Chunk: machine.Embedded("gnuplot/plots.lua", source),
		}},
	}.Build()
})

func figureFuncs() []sig.Func {
	nothing := func(*sig.Call) error { return nil }
	funcs := []sig.Func{
		sig.Function("figure", "[n:int] [options:table]", "Makes figure n, or a new one, the current figure, and returns its number.",
			func(c *sig.Call) error { return c.ReturnInt(deskOf(c).choose(c.Int(0)).number) }),
		sig.Function("plotflush", "[n:int]", "Writes the file of figure n, or of the current one, now.",
			func(c *sig.Call) error { return deskOf(c).flush(c.Int(0)) }),
		sig.Function("close", "[n:int]", "Writes the file of figure n, or of the current one, and forgets the figure.",
			func(c *sig.Call) error { return deskOf(c).close(c.Int(0)) }),
		sig.Function("closeall", "", "Closes every figure.", func(c *sig.Call) (err error) {
			for number := range deskOf(c).figures {
				err = errors.Join(err, deskOf(c).close(number))
			}
			return err
		}),
		sig.Function("figprint", "path:string", "Writes the current figure to a file that ends in .png, .svg, .pdf or .eps.",
			func(c *sig.Call) error {
				output, err := deskOf(c).checked(chart.Output{Path: c.String(0)})
				if err != nil {
					return err
				}
				return deskOf(c).write(deskOf(c).present().Figure, output)
			}),
		sig.Function("setterm", "name:string", "Does nothing: figures appear in the terminal.", nothing),
		sig.Function("setgnuplotexe", "path:string", "Does nothing: no program is run.", nothing),
	}
	for _, format := range chart.Formats {
		funcs = append(funcs, sig.Function(format+"figure", "path:string [n:int]",
			fmt.Sprintf("Is figure, for one that goes to a .%s file and not to the screen.", format), func(c *sig.Call) error {
				output, err := deskOf(c).checked(chart.Output{Path: filepath.Clean(c.String(0)), Format: format})
				if err != nil {
					return err
				}
				f := deskOf(c).choose(c.Int(1))
				f.output = output
				return c.ReturnInt(f.number)
			}))
	}
	return funcs
}

// setting declares a function that changes the current figure.
func setting(name, params, doc string, change func(*sig.Call, *chart.Figure)) sig.Func {
	return sig.Function(name, params, doc, func(c *sig.Call) error {
		change(c, &deskOf(c).present().Figure)
		deskOf(c).changed()
		return nil
	})
}

func settingFuncs() []sig.Func {
	return []sig.Func{
		setting("title", "text:string", "Sets the title.", func(c *sig.Call, f *chart.Figure) { f.Title = c.String(0) }),
		setting("xlabel", "text:string", "Labels the x axis.", func(c *sig.Call, f *chart.Figure) { f.X.Label = c.String(0) }),
		setting("ylabel", "text:string", "Labels the y axis.", func(c *sig.Call, f *chart.Figure) { f.Y.Label = c.String(0) }),
		setting("zlabel", "text:string", "Labels the z axis.", func(c *sig.Call, f *chart.Figure) { f.Z.Label = c.String(0) }),
		setting("grid", "[on:any]", "Shows or hides the grid.", func(c *sig.Call, f *chart.Figure) { f.Grid = c.Bool(0) }),
		setting("logscale", "[on:any]", "Makes the y axis logarithmic, or linear.", func(c *sig.Call, f *chart.Figure) { f.Y.Log = c.Bool(0) }),
		setting("movelegend", "across:'left'|'center'|'right' up:'top'|'middle'|'bottom'",
			"Places the legend, which otherwise goes where it hides the least.", func(c *sig.Call, f *chart.Figure) {
				places := map[string]float64{"center": 0.5, "middle": 0.5, "right": 1, "top": 1}
				f.Legend = chart.Legend{Placed: true, Across: places[c.String(0)], Up: places[c.String(1)]}
			}),
		sig.Function("raw", "commands:string", "Carries out gnuplot's commands that set or unset the title, labels, ranges, "+
			"log scales, ticks, grid, key, size, terminal and output. It says once that it ignores any other.",
			func(c *sig.Call) error { return deskOf(c).obey(c.String(0)) }),
	}
}

// dataFuncs take the numbers. plots.lua stages each series of a plot, and then shows them together.
func dataFuncs() []sig.Func {
	return []sig.Func{
		sig.Function("imagesc", "z:Tensor(2) [palette:string='gray']",
			"Shows a matrix as a picture with a colour bar. The palette is 'gray' or 'color'.", func(c *sig.Call) error {
				z, err := tensor.Convert(c.Env, c.Tensor(0), tensor.Double)
				if err != nil {
					return err
				}
				f, grey := deskOf(c).present(), c.String(1) == "gray" || c.String(1) == "grey"
				f.Series, f.Matrix = nil, &chart.Matrix{Rows: z.Size(0), Columns: z.Size(1), Values: tensor.Data[float64](z), Colored: !grey}
				deskOf(c).changed()
				return nil
			}),
		sig.Function("_stage", "place:index name:string style:string columns:Tensor(2) meshWidth:int", "", func(c *sig.Call) error {
			const drawingBytes = 32 // for each number, while the figure is drawn
			if err := c.Env.Allow(c.Tensor(3).Len(), drawingBytes); err != nil {
				return err
			}
			numbers, err := tensor.Convert(c.Env, c.Tensor(3), tensor.Double)
			if err != nil {
				return err
			}
			columns := slices.Collect(slices.Chunk(tensor.Data[float64](numbers), numbers.Size(1)))
			series, ignored, err := chart.NewSeries(c.String(1), c.String(2), columns)
			if err != nil {
				return c.ReturnString(err.Error())
			}
			d := deskOf(c)
			if series.MeshWidth = c.Int(4); len(ignored) > 0 {
				d.board.Note(fmt.Sprintf("gnuplot: %q is ignored in the style %q", ignored, c.String(2)))
			}
			d.staged = append(d.staged[:min(max(c.Int(0), 0), len(d.staged))], series)
			return nil
		}),
		setting("_show", "inSpace:bool", "", func(c *sig.Call, f *chart.Figure) {
			d := deskOf(c)
			isFlat := func(s chart.Series) bool { return len(s.Columns) < 3 }
			f.Series, f.Matrix, f.InSpace, d.staged = d.staged, nil, c.Bool(0) && !slices.ContainsFunc(d.staged, isFlat), nil
		}),
	}
}
