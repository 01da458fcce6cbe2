package oslib

import (
	"math"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

func osDifftime(L *lua.LState) int {
	return args.Return(L, lua.LNumber(math.Trunc(args.Number(L, 1))-math.Trunc(args.OptNumber(L, 2, 0))))
}

func osDate(L *lua.LState) int {
	format, t := args.OptString(L, 1, "%c"), time.Now()
	if !args.Missing(L, 2) {
		seconds := args.Number(L, 2)
		if !(math.Abs(seconds) <= args.MaxInt) {
			return args.Return(L, lua.LNil)
		}
		t = time.Unix(int64(seconds), 0)
	}
	format, universal := strings.CutPrefix(format, "!")
	if universal {
		t = t.In(time.FixedZone("GMT", 0))
	}
	if format == "*t" {
		return args.Return(L, dateTable(L, t))
	}
	b := args.Builder{L: L}
	strftime(b.Add, format, t)
	return b.Return()
}

func dateTable(L *lua.LState, t time.Time) *lua.LTable {
	date := L.CreateTable(0, 9)
	set := func(key string, value int) { date.RawSetString(key, lua.LNumber(value)) }
	set("year", t.Year())
	set("month", int(t.Month()))
	set("day", t.Day())
	set("hour", t.Hour())
	set("min", t.Minute())
	set("sec", t.Second())
	set("wday", int(t.Weekday())+1)
	set("yday", t.YearDay())
	date.RawSetString("isdst", lua.LBool(t.IsDST()))
	return date
}

func osTime(L *lua.LState) int {
	if args.Missing(L, 1) {
		return args.Return(L, lua.LNumber(time.Now().Unix()))
	}
	date := args.Table(L, 1)
	const required = -1
	field := func(key string, fallback int) int {
		text, _ := args.Text(L.GetField(date, key))
		value, ok := host.ParseNumber(text)
		switch {
		case !ok && fallback == required:
			args.Errorf(L, "field '%s' missing in date table", key)
		case !ok:
			return fallback
		case !(math.Abs(value) <= math.MaxInt32):
			args.Errorf(L, "field '%s' is out of range", key)
		}
		return int(value)
	}
	day, month, year := field("day", required), field("month", required), field("year", required)
	t := time.Date(year, time.Month(month), day, field("hour", 12), field("min", 0), field("sec", 0), 0, time.Local)
	if summer := L.GetField(date, "isdst"); summer != lua.LNil {
		t = reread(t, lua.LVAsBool(summer))
	}
	return args.Return(L, lua.LNumber(t.Unix()))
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
