package tensor

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wicklua/wick/core/work"
)

// lineWidth is where the columns of a printed matrix wrap.
const lineWidth = 80

// Format returns t as Torch7 prints it, with a last line that gives its type
// and size.
func Format(env *work.Env, t *Tensor) (string, error) {
	if t.Dim() == 0 {
		return "[" + t.TypeName() + " with no dimension]\n", nil
	}
	sizes := make([]string, t.Dim())
	for d := range sizes {
		sizes[d] = strconv.Itoa(t.Size(d))
	}
	body, err := formatElements(env, t)
	return body + "[" + t.TypeName() + " of size " + strings.Join(sizes, "x") + "]\n", err
}

// FormatStorage returns s as Torch7 prints it.
func FormatStorage(env *work.Env, s *Storage) (string, error) {
	body, err := formatElements(env, s.Tensor())
	return body + fmt.Sprintf("[%s of size %d]\n", s.TypeName(), s.Len()), err
}

func formatElements(env *work.Env, t *Tensor) (string, error) {
	if t.Len() == 0 {
		return "", nil
	}
	const bytesPerElement = 32 // of text, while its buffer grows
	if err := env.Allow(t.Len(), bytesPerElement); err != nil {
		return "", err
	}
	doubles, err := Convert(env, t, Double)
	if err != nil {
		return "", err
	}
	values := Data[float64](doubles)
	p := &printer{env: env, notation: chooseNotation(values)}
	switch sizes := t.Sizes(); len(sizes) {
	case 1:
		p.vector(values)
	case 2:
		p.matrix(values, sizes[1], "")
	default:
		p.slices(values, sizes)
	}
	return string(p.text), p.err
}

// notation is the one way in which all the elements of a tensor are written,
// so that they line up.
type notation struct {
	verb     byte // of strconv
	decimals int
	width    int     // 0 for no padding and no wrapping
	scale    float64 // a common factor, written once
}

func chooseNotation(values []float64) notation {
	least, most, whole := math.Inf(1), 0.0, true
	for _, v := range values {
		least, most = min(least, math.Abs(v)), max(most, math.Abs(v))
		whole = whole && v == math.Trunc(v)
	}
	if math.IsNaN(most) {
		return notation{'f', 6, 0, 1}
	}
	low, high := magnitude(least), magnitude(most)
	switch {
	case whole && high <= 9:
		return notation{'f', 0, high + 1, 1}
	case whole:
		return notation{'e', 4, 11, 1}
	case high-low > 4 && (high > 99 || low < -99):
		return notation{'e', 4, 12, 1}
	case high-low > 4:
		return notation{'e', 4, 11, 1}
	case high > 5 || high < 0:
		return notation{'f', 4, 7, math.Pow10(high - 1)}
	}
	return notation{'f', 4, max(high, 1) + 6, 1}
}

// magnitude counts the digits of v before the point; it is 0 for 0.5 and -1
// for 0.05. math.Log10 would be off by one at some powers of ten.
func magnitude(v float64) int {
	if math.IsInf(v, 0) {
		return math.MaxInt32
	}
	_, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
	n, _ := strconv.Atoi(exponent)
	return n + 1
}

type printer struct {
	notation
	env     *work.Env
	text    []byte
	written int
	err     error // once set, no more elements are written
}

func (p *printer) vector(values []float64) {
	p.factor("")
	for i := 0; i < len(values) && p.err == nil; i++ {
		p.element(values[i], '\n')
	}
}

// slices prints each matrix of a larger tensor. As in Torch7, the first index
// is the one that changes fastest.
func (p *printer) slices(values []float64, sizes []int) {
	outer, columns := sizes[:len(sizes)-2], sizes[len(sizes)-1]
	area := sizes[len(sizes)-2] * columns
	for count := 0; count < len(values)/area && p.err == nil; count++ {
		if count > 0 {
			p.text = append(p.text, '\n')
		}
		p.text = append(p.text, '(')
		position, rest := 0, count
		for _, size := range outer {
			p.text = fmt.Appendf(p.text, "%d,", rest%size+1)
			position, rest = position*size+rest%size, rest/size
		}
		p.text = append(p.text, ".,.) = \n"...)
		p.matrix(values[position*area:][:area], columns, " ")
	}
}

// matrix prints blocks of as many columns as fit a line.
func (p *printer) matrix(values []float64, columns int, indent string) {
	perBlock := columns
	if p.width > 0 {
		perBlock = (lineWidth - len(indent)) / (p.width + 1)
	}
	rowIndent := indent
	if p.scale != 1 {
		rowIndent += " "
	}
	// Torch7 indents only the first line of the first heading.
	headingIndent := indent
	for first := 0; first < columns; first += perBlock {
		last := min(first+perBlock, columns) - 1
		if perBlock < columns {
			p.text = fmt.Appendf(p.text, "%sColumns %d to %d\n", headingIndent, first+1, last+1)
			headingIndent = "\n"
		}
		p.factor(indent)
		for row := values; len(row) > 0 && p.err == nil; row = row[columns:] {
			p.text = append(p.text, rowIndent...)
			for _, v := range row[first:last] {
				p.element(v, ' ')
			}
			p.element(row[last], '\n')
		}
	}
}

func (p *printer) factor(indent string) {
	if p.scale != 1 {
		p.text = fmt.Appendf(p.text, "%s%.6g *\n", indent, p.scale)
	}
}

func (p *printer) element(v float64, after byte) {
	if p.written++; p.written%4096 == 0 && p.err == nil {
		p.err = p.env.Err()
	}
	var buffer [64]byte
	digits := p.number(buffer[:0], v/p.scale)
	for range p.width - len(digits) {
		p.text = append(p.text, ' ')
	}
	p.text = append(append(p.text, digits...), after)
}

// number writes v as LuaJIT does, which rounds an exact half away from zero
// where strconv rounds it to even.
func (n notation) number(dst []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(dst, "nan"...)
	case math.IsInf(v, 1):
		return append(dst, "inf"...)
	case math.IsInf(v, -1):
		return append(dst, "-inf"...)
	case n.decimals == 0:
		return strconv.AppendInt(dst, int64(v), 10)
	}
	const half = "50000000000000000000"
	long, _, _ := bytes.Cut(strconv.AppendFloat(dst, v, n.verb, n.decimals+len(half), 64), []byte("e"))
	if bytes.HasSuffix(long, []byte(half)) {
		v = math.Nextafter(v, 2*v)
	}
	return strconv.AppendFloat(dst, v, n.verb, n.decimals, 64)
}
