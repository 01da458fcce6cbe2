package luajit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const notANumber = "(0/0)"

var primitives = [...]string{"nil", "false", "true"}

// reserved lacks goto, which LuaJIT also takes as a name.
var reserved = strings.Fields("and break do else elseif end false for function if in local nil not or repeat return then true until while")

func isName(s string) bool {
	for i, c := range []byte(s) {
		letter := c == '_' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return s != "" && !slices.Contains(reserved, s)
}

// numeral returns an expression for f that can be the operand of any operator.
func numeral(f float64) string {
	switch {
	case math.IsNaN(f):
		return notANumber
	case math.Signbit(f):
		return "(-" + numeral(-f) + ")"
	case math.IsInf(f, 1):
		return "(1/0)"
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// quote returns a string's literal, in ASCII and on one line.
func quote(s string) string {
	text := []byte{'"'}
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			text = fmt.Appendf(text, `\%03d`, c)
		} else {
			text = append(text, c)
		}
	}
	return string(append(text, '"'))
}

func list(items []string) string { return strings.Join(items, ", ") }
