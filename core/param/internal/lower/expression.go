package lower

import (
	"math"
	"strconv"
	"strings"
)

// evaluate returns the sizes that an expression such as "-1,*(0h,2),+(1c,2)"
// lists, where 1c is the number of channels of the second input.
func (b *builder) evaluate(id int) []int {
	e := expression{b, b.Text(id), strings.FieldsFunc(b.Text(id), func(r rune) bool { return strings.ContainsRune("(), ", r) })}
	var sizes []int
	for len(e.tokens) > 0 {
		size := open
		if n := e.next(); !math.IsNaN(n) {
			size = int(min(max(n, math.MinInt32), math.MaxInt32))
		}
		sizes = append(sizes, size)
	}
	return sizes
}

// An expression is what is left of one, in prefix order. NaN stands for a size that is open.
type expression struct {
	*builder
	text   string
	tokens []string
}

var unaryFunctions = map[string]func(float64) float64{
	"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "round": math.Round, "sqrt": math.Sqrt, "trunc": math.Trunc,
	"neg":    func(x float64) float64 { return -x },
	"square": func(x float64) float64 { return x * x },
}

var binaryFunctions = map[string]func(x, y float64) float64{
	"max": math.Max, "min": math.Min, "fmod": math.Mod,
	"+": func(x, y float64) float64 { return x + y },
	"-": func(x, y float64) float64 { return x - y },
	"*": func(x, y float64) float64 { return x * y },
	"/": func(x, y float64) float64 { return x / y },
	"//": func(x, y float64) float64 {
		if x == math.Trunc(x) && y == math.Trunc(y) {
			return math.Trunc(x / y)
		}
		return math.Floor(x / y)
	},
}

func (e *expression) next() float64 {
	if len(e.tokens) == 0 {
		e.fail("the expression %q lacks an argument", e.text)
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	if len(token) == 2 && token[0] >= '0' && token[0] <= '9' && strings.Contains("whdc", token[1:]) {
		if size := sizeOf(e.in(int(token[0]-'0')).Shape, token[1]); size != open {
			return float64(size)
		}
		return math.NaN()
	}
	if f := unaryFunctions[token]; f != nil {
		return asNcnnRounds(f(e.next()))
	}
	if f := binaryFunctions[token]; f != nil {
		return asNcnnRounds(f(e.next(), e.next()))
	}
	number, err := strconv.ParseFloat(token, 64)
	if err != nil || math.IsNaN(number) {
		e.unsupported(strconv.Quote(token) + " in an expression")
	}
	return asNcnnRounds(number)
}

// asNcnnRounds keeps a whole number, and gives any other the precision of a float.
func asNcnnRounds(x float64) float64 {
	if x == math.Trunc(x) {
		return x
	}
	return float64(float32(x))
}
