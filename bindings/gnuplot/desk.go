package gnuplot

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/internal/chart"
	"github.com/wicklua/wick/bindings/internal/easel"
	"github.com/wicklua/wick/bindings/internal/screen"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/machine"
)

// desk holds the figures of one VM.
type desk struct {
	host    *machine.Runtime
	env     *work.Env
	board   *screen.Board
	figures map[int]*figure
	current int // or 0
	staged  []chart.Series
}

type figure struct {
	chart.Figure
	number int
	output chart.Output
}

func (f *figure) isEmpty() bool { return f.Series == nil && f.Matrix == nil }

func (f *figure) name() string { return fmt.Sprint("figure-", f.number) }

func deskOf(c *sig.Call) *desk {
	return machine.Local(c.Host, func() *desk {
		return &desk{host: c.Host, env: c.Env, board: easel.Of(c.Host), figures: map[int]*figure{}}
	})
}

// choose makes a figure the current one. The number 0 stands for the first that is free.
func (d *desk) choose(number int) *figure {
	for free := 1; number == 0; free++ {
		if d.figures[free] == nil {
			number = free
		}
	}
	if d.figures[number] == nil {
		d.figures[number] = &figure{number: number}
	}
	d.current = number
	return d.figures[number]
}

func (d *desk) present() *figure { return d.choose(d.current) }

// changed has the current figure drawn again, soon. The board gets a copy.
func (d *desk) changed() {
	switch f := d.present(); {
	case f.isEmpty():
	case f.output.Path == "":
		d.board.Post(f.name(), f.Figure)
	default:
		d.board.Defer(f.output.Path, saver(nil, f.Figure, f.output))
	}
}

// checked returns an output that can be written, with its format and its whole
// path, since the script may change its folder before that happens.
func (d *desk) checked(output chart.Output) (chart.Output, error) {
	if err := d.host.Permit(machine.Files); err != nil {
		return output, err
	}
	output.Format = cmp.Or(output.Format, strings.ToLower(strings.TrimPrefix(filepath.Ext(output.Path), ".")))
	if !slices.Contains(chart.Formats, output.Format) {
		return output, fmt.Errorf("cannot save to %s: it does not end in .%s", output.Path, strings.Join(chart.Formats, ", ."))
	}
	if info, err := os.Stat(filepath.Dir(output.Path)); err != nil || !info.IsDir() {
		return output, fmt.Errorf("cannot save to %s: directory does not exist", output.Path)
	}
	path, err := filepath.Abs(output.Path)
	output.Path = path
	return output, err
}

func saver(env *work.Env, f chart.Figure, output chart.Output) func() error {
	return func() error {
		return atomicfile.Save(env, output.Path, func(w io.Writer) error { return f.Encode(w, output.Format) })
	}
}

func (d *desk) write(f chart.Figure, output chart.Output) error {
	_ = d.host.Flush() // The file may be standard output.
	return d.board.Write(output.Path, saver(d.env, f, output))
}

// flush writes a figure's file. The number 0 stands for the current one.
func (d *desk) flush(number int) error {
	if f := d.figures[cmp.Or(number, d.current)]; f != nil && f.output.Path != "" && !f.isEmpty() {
		return d.write(f.Figure, f.output)
	}
	return nil
}

func (d *desk) close(number int) error {
	number = cmp.Or(number, d.current)
	err := d.flush(number)
	if delete(d.figures, number); number == d.current {
		d.current = 0
	}
	return err
}

func (d *desk) obey(commands string) (err error) {
	f := d.present()
	figure, output := f.Figure, f.output
	for _, command := range figure.Obey(commands, &output) {
		d.board.Note(fmt.Sprintf("gnuplot: the command %q is ignored", command))
	}
	const pixelBytes = 12 // the page, the rasterizer's copy of it, and a matrix
	if err := d.env.Allow(figure.Width*figure.Height, pixelBytes); err != nil {
		return err
	}
	if output != f.output && output.Path != "" {
		if output, err = d.checked(output); err != nil {
			return err
		}
	}
	if f.Figure, f.output = figure, output; output.Path != "" {
		d.board.Withdraw(f.name())
	}
	d.changed()
	return nil
}
