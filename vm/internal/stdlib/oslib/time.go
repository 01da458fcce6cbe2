package oslib

import (
	"math"
	"strings"
	"time"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

func osDifftime(L *machine.Thread) int {
	return L.Return(machine.Number(math.Trunc(L.CheckNumber(1)) - math.Trunc(L.OptNumber(2, 0))))
}

func osDate(L *machine.Thread) int {
	format, t := L.OptString(1, "%c"), time.Now()
	if !L.Get(2).IsNil() {
		seconds := L.CheckNumber(2)
		if !(math.Abs(seconds) <= machine.MaxInt) {
			return L.Return(machine.Nil)
		}
		t = time.Unix(int64(seconds), 0)
	}
	format, universal := strings.CutPrefix(format, "!")
	if universal {
		t = t.In(time.FixedZone("GMT", 0))
	}
	if format == "*t" {
		return L.Return(dateTable(L, t).Value())
	}
	b := args.Builder{L: L}
	strftime(b.Add, format, t)
	return b.Return()
}

func dateTable(L *machine.Thread, t time.Time) *machine.Table {
	date := machine.NewTable(0, 9)
	set := func(key string, value int) { date.SetString(key, machine.Int(value)) }
	set("year", t.Year())
	set("month", int(t.Month()))
	set("day", t.Day())
	set("hour", t.Hour())
	set("min", t.Minute())
	set("sec", t.Second())
	set("wday", int(t.Weekday())+1)
	set("yday", t.YearDay())
	date.SetString("isdst", machine.Bool(t.IsDST()))
	return date
}

func osTime(L *machine.Thread) int {
	if L.Get(1).IsNil() {
		return L.Return(machine.Number(float64(time.Now().Unix())))
	}
	date := L.CheckTable(1)
	const required = -1
	field := func(key string, fallback int) int {
		text, _ := L.Field(date.Value(), key).ToText()
		value, ok := machine.ParseNumber(text)
		switch {
		case !ok && fallback == required:
			L.Errorf("field '%s' missing in date table", key)
		case !ok:
			return fallback
		case !(math.Abs(value) <= math.MaxInt32):
			L.Errorf("field '%s' is out of range", key)
		}
		return int(value)
	}
	day, month, year := field("day", required), field("month", required), field("year", required)
	t := time.Date(year, time.Month(month), day, field("hour", 12), field("min", 0), field("sec", 0), 0, time.Local)
	if summer := L.Field(date.Value(), "isdst"); !summer.IsNil() {
		t = reread(t, summer.Truth())
	}
	return L.Return(machine.Number(float64(t.Unix())))
}

// reread takes t's clock reading as summer time, or as standard time, which
// settles the hour that comes twice each autumn.
func reread(t time.Time, summer bool) time.Time {
	const year = 366 * 24 * time.Hour
	start, end := t.ZoneBounds()
	for _, near := range []time.Time{t, start.Add(-time.Second), end} {
		if near.IsDST() == summer && near.Sub(t).Abs() < year {
			_, offset := t.Zone()
			_, wanted := near.Zone()
			return t.Add(time.Duration(offset-wanted) * time.Second)
		}
	}
	return t
}
