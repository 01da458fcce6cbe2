package show

import (
	"fmt"
	"math"
	"strings"

	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/vm/machine"
)

const (
	mostElements = 1000 // of an array that is shown whole
	mostRows     = 100
	edge         = 3 // positions kept at each end of a dimension
	gap          = 0 // stands for the positions left out
)

// array is a tensor or a storage. It is known only by its Lua methods, so an
// application without tensors links none for the sake of its prompt.
type array struct {
	L     *machine.Thread
	value machine.Value
	class string
	sizes []int
}

func className(v machine.Value) string { return names.Field(v, "__typename").Text() }

func asArray(L *machine.Thread, v machine.Value) (array, bool) {
	a := array{L: L, value: v, class: className(v)}
	switch {
	case v.Kind() != machine.UserdataKind || !strings.HasPrefix(a.class, "torch."):
		return a, false
	case strings.HasSuffix(a.class, "Storage"):
		a.sizes = []int{a.ask("size")}
	case strings.HasSuffix(a.class, "Tensor"):
		for d := range a.ask("dim") {
			a.sizes = append(a.sizes, a.ask("size", machine.Int(d+1)))
		}
	default:
		return a, false
	}
	return a, true
}

func (a array) ask(method string, args ...machine.Value) int {
	a.L.Push(names.Field(a.value, method))
	a.L.Push(a.value)
	for _, arg := range args {
		a.L.Push(arg)
	}
	a.L.Call(1+len(args), 1)
	defer a.L.Pop(1)
	return int(a.L.Get(-1).Float())
}

func (a array) elements() float64 {
	count := float64(min(len(a.sizes), 1))
	for _, size := range a.sizes {
		count *= float64(size)
	}
	return count
}

func (a array) large() bool {
	count := a.elements()
	if len(a.sizes) > 1 {
		return count > mostElements || count/float64(a.sizes[len(a.sizes)-1]) > mostRows
	}
	return count > mostRows
}

func (a array) shape() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(a.sizes), "[]"), " ", "x")
}

func (a array) title() string {
	if len(a.sizes) == 0 {
		return strings.TrimPrefix(a.class, "torch.") + " - empty"
	}
	return strings.TrimPrefix(a.class, "torch.") + " - size: " + a.shape()
}

// Footprint returns the size in memory of a tensor's or storage's elements.
func (p Printer) Footprint(v machine.Value) (string, bool) {
	a, ok := asArray(p.L, v)
	if !ok {
		return "", false
	}
	return Bytes(a.elements() * float64(a.ask("elementSize"))), true
}

// corners shows the ends of a vector, or the corners of a matrix, or those of
// the first and the last matrix in a larger tensor.
func (a array) corners() string {
	var blocks []string
	if outer := a.sizes[:max(len(a.sizes)-2, 0)]; len(outer) == 0 {
		blocks = []string{a.matrix(a.value)}
	} else {
		blocks = []string{a.slice(outer, func(int) int { return 1 })}
		if last := a.slice(outer, func(size int) int { return size }); last != blocks[0] {
			blocks = append(blocks, "...\n", last)
		}
	}
	return strings.Join(blocks, "") + "[" + a.class + " of size " + a.shape() + "]"
}

func (a array) slice(outer []int, choose func(size int) int) string {
	heading, value := "(", a.value
	for _, size := range outer {
		heading += fmt.Sprintf("%d,", choose(size))
		value = a.L.Index(value, machine.Int(choose(size)))
	}
	return heading + ".,.) =\n" + a.matrix(value)
}

// matrix takes a vector for a single column, as Torch7 prints it.
func (a array) matrix(value machine.Value) string {
	rows, columns := a.sizes[0], 1
	if last := len(a.sizes) - 1; last > 0 {
		rows, columns = a.sizes[last-1], a.sizes[last]
	}
	var out strings.Builder
	for _, i := range ends(rows) {
		for _, j := range ends(columns) {
			cell := "..."
			if i != gap && j != gap {
				element := a.L.Index(value, machine.Int(i))
				if len(a.sizes) > 1 {
					element = a.L.Index(element, machine.Int(j))
				}
				cell = formatElement(element.Float())
			}
			fmt.Fprintf(&out, "%11s", " "+cell)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func ends(size int) []int {
	var positions []int
	for i := 1; i <= size; i++ {
		if i == edge+1 && size > 2*edge+1 {
			positions, i = append(positions, gap), size-edge+1
		}
		positions = append(positions, i)
	}
	return positions
}

func formatElement(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(v), "+"))
	case v == math.Trunc(v) && size < 1e9:
		return fmt.Sprintf("%.0f", v)
	case size >= 1e-3 && size < 1e4:
		return fmt.Sprintf("%.4f", v)
	}
	return fmt.Sprintf("%.3e", v)
}
