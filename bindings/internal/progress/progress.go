// Package progress draws a progress bar, and only on a terminal, so that logs
// and pipes stay clean.
//
//	[==========>...............]  40% 400/1000 | ETA: 3s | Step: 5ms
package progress

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/wicklua/wick/vm/machine"
)

const (
	// frame is the least time between two drawings, so that Update is cheap
	// enough to call for every item.
	frame = 100 * time.Millisecond
	// window is how many drawings the estimate of the pace looks back.
	window = 100

	defaultWidth, maxWidth = 80, 120
	// figuresWidth is kept free for the times, so that the bar does not jitter.
	figuresWidth = len(" | ETA: 59s999ms | Step: 59s999ms")
	minBarWidth  = 10
)

// Bar shows one task after another on one line each. A nil *Bar is valid, and
// shows nothing. It is not safe for concurrent use.
type Bar struct {
	out     io.Writer
	columns func() int
	now     func() time.Time

	label   string
	started time.Time
	samples []sample // of the latest drawings of a task that is under way
	last    float64  // the latest count
	ended   bool     // last was the end of a task
}

type sample struct {
	at   time.Time
	done float64
}

// OnStdout returns a bar on a VM's standard output, or nil if that is not a terminal.
func OnStdout(r *machine.Runtime) *Bar {
	_, device, _ := r.Streams()
	return on(device, r.Stdout())
}

// OnStderr returns a bar on a VM's standard error, or nil if that is not a terminal.
func OnStderr(r *machine.Runtime) *Bar {
	_, _, device := r.Streams()
	return on(device, r.Stderr())
}

func on(device, out io.Writer) *Bar {
	file, ok := device.(interface{ Fd() uintptr })
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &Bar{out: out, now: time.Now, columns: func() int {
		width, _, _ := term.GetSize(int(file.Fd())) // A terminal that cannot tell gives no width.
		return max(width, 0)
	}}
}

// SetLabel sets the text before the bar, which shows no control characters.
func (b *Bar) SetLabel(label string) {
	if b != nil {
		b.label = strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return '?'
		}, label)
	}
}

// Update reports that done of total steps are complete. Reaching the total
// ends the line, and a count below the previous one starts a new task.
func (b *Bar) Update(done, total float64) {
	if b == nil || b.ended && done >= total && done >= b.last {
		return
	}
	if done < b.last {
		b.Close()
	}
	now := b.now()
	b.last, b.ended = done, done >= total
	if len(b.samples) == 0 {
		b.started = now
	} else if !b.ended && now.Sub(b.samples[len(b.samples)-1].at) < frame {
		return
	}
	b.samples = append(b.samples[max(0, len(b.samples)-window):], sample{now, done})
	fmt.Fprint(b.out, "\r"+b.line(now, done, total))
	if b.ended {
		b.Close()
	}
}

// Close ends the line of a task that did not reach its total.
func (b *Bar) Close() {
	if b != nil && len(b.samples) > 0 {
		fmt.Fprintln(b.out)
		b.samples = nil
	}
}

// line fills all columns but the last, in which some terminals would wrap.
func (b *Bar) line(now time.Time, done, total float64) string {
	fraction, step := 0.0, 0.0
	if b.ended {
		fraction = 1
	} else if ratio := done / total; ratio > 0 {
		fraction = min(ratio, 1)
	}
	if oldest := b.samples[0]; done > oldest.done {
		step = now.Sub(oldest.at).Seconds() / (done - oldest.done)
	}
	times := " | ETA: " + Duration((total-done)*step)
	if b.ended {
		times = " | Tot: " + Duration(now.Sub(b.started).Seconds())
	}
	goal := machine.FormatNumber(total)
	counts := fmt.Sprintf(" %3.0f%% %*s/%s", math.Floor(100*fraction), len(goal), machine.FormatNumber(done), goal)

	width := min(cmp.Or(b.columns(), defaultWidth), maxWidth) - 1
	cells := max(minBarWidth, width-utf8.RuneCountInString(b.label)-len(" []")-len(counts)-figuresWidth)
	filled := strings.Repeat("=", int(fraction*float64(cells)))
	bar := (filled + ">" + strings.Repeat(".", cells))[:cells]
	return fmt.Sprintf("%-*.*s", width, width, b.label+" ["+bar+"]"+counts+times+" | Step: "+Duration(step))
}

// Duration writes seconds in the two largest units that it has any of, as in
// "1h5m" and "3s250ms".
func Duration(seconds float64) string {
	text, parts := "", 0
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"D", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 0.001}} {
		if count := math.Floor(seconds / unit.seconds); count > 0 && parts < 2 {
			text += machine.FormatNumber(count) + unit.name
			seconds -= count * unit.seconds
			parts++
		}
	}
	return cmp.Or(text, "0ms")
}
