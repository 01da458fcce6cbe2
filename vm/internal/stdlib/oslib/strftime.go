package oslib

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// strftime passes the parts of the formatted time to emit. It knows the
// conversions of POSIX and the padding flags of GNU, and leaves any other as
// it is written.
func strftime(emit func(string), format string, t time.Time) {
	for {
		plain, rest, _ := strings.Cut(format, "%")
		flag := rest[:len(rest)-len(strings.TrimLeft(rest, "-_0"))]
		// E and O ask for a locale's alternative forms, and C has none.
		rest = strings.TrimLeft(rest[len(flag):], "EO")
		if rest == "" {
			emit(format)
			return
		}
		emit(plain)
		if text, ok := conversion(rest[0], flag, t); ok {
			emit(text)
		} else if expansion := shorthand(rest[0]); expansion != "" {
			strftime(emit, expansion, t)
		} else {
			emit(format[len(plain) : len(format)-len(rest)+1])
		}
		format = rest[1:]
	}
}

func shorthand(verb byte) string {
	switch verb {
	case 'c':
		return "%a %b %e %T %Y"
	case 'D', 'x':
		return "%m/%d/%y"
	case 'F':
		return "%Y-%m-%d"
	case 'r':
		return "%I:%M:%S %p"
	case 'R':
		return "%H:%M"
	case 'T', 'X':
		return "%H:%M:%S"
	case 'n':
		return "\n"
	case 't':
		return "\t"
	case '%':
		return "%"
	}
	return ""
}

// layouts gives the conversions that package time has a layout for.
var layouts = [256]string{
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'h': "Jan",
	'p': "PM", 'P': "pm", 'z': "-0700", 'Z': "MST",
}

func conversion(verb byte, flag string, t time.Time) (string, bool) {
	if layout := layouts[verb]; layout != "" {
		return t.Format(layout), true
	}
	value, width := numeric(verb, t)
	switch {
	case width == 0:
		return "", false
	case flag == "-":
		return fmt.Sprint(value), true
	case flag == "_" || flag == "" && strings.IndexByte("ekl", verb) >= 0:
		return fmt.Sprintf("%*d", width, value), true
	}
	return fmt.Sprintf("%0*d", width, value), true
}

// numeric returns a width of 0 unless verb stands for a number.
func numeric(verb byte, t time.Time) (value, width int) {
	isoYear, isoWeek := t.ISOWeek()
	weekday := int(t.Weekday())
	switch verb {
	case 'C':
		return t.Year() / 100, 2
	case 'd', 'e':
		return t.Day(), 2
	case 'g':
		return isoYear % 100, 2
	case 'G':
		return isoYear, 1
	case 'H', 'k':
		return t.Hour(), 2
	case 'I', 'l':
		return cmp.Or(t.Hour()%12, 12), 2
	case 'j':
		return t.YearDay(), 3
	case 'm':
		return int(t.Month()), 2
	case 'M':
		return t.Minute(), 2
	case 's':
		return int(t.Unix()), 1
	case 'S':
		return t.Second(), 2
	case 'u':
		return cmp.Or(weekday, 7), 1
	case 'U':
		return (t.YearDay() + 6 - weekday) / 7, 2
	case 'V':
		return isoWeek, 2
	case 'w':
		return weekday, 1
	case 'W':
		return (t.YearDay() + 6 - (weekday+6)%7) / 7, 2
	case 'y':
		return t.Year() % 100, 2
	case 'Y':
		return t.Year(), 1
	}
	return 0, 0
}
