package dataset

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/wicklua/wick/core/dataset/internal/digits"
)

const daySeconds = 24 * 60 * 60

// perSecond returns how many units of a time, or of a date in milliseconds, make a second.
func (l Logical) perSecond() int64 {
	if l.Meaning == Date {
		return 1000
	}
	return int64(math.Pow10(l.Scale))
}

// AppendValue appends what element i stands for, as text files spell it: dates
// and times in ISO 8601, decimals with all their digits, and binary in base64.
// For a column with no logical type it is [Column.AppendText].
func (c Column) AppendValue(dst []byte, i int) []byte {
	switch l := c.Logical(); l.Meaning {
	case Unsigned:
		return strconv.AppendUint(dst, uint64(c.At(i).Int()), 10)
	case Date, Time, Timestamp, Duration:
		return l.appendTime(dst, c.At(i).Int())
	case Binary:
		return base64.StdEncoding.AppendEncode(dst, c.Strings().At(i))
	case UUID:
		if id := c.Strings().At(i); len(id) == 16 {
			return fmt.Appendf(dst, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
		return hex.AppendEncode(dst, c.Strings().At(i))
	case Decimal:
		if c.typ == Double { // a script may have put any number there
			if text := strconv.AppendFloat(dst, c.At(i).Float(), 'f', l.Scale, 64); digits.Float(text[len(dst):]) == c.At(i).Float() {
				return text
			}
		}
	}
	return c.AppendText(dst, i)
}

func divide(n, by int64) (quotient, rest int64) {
	if quotient, rest = n/by, n%by; rest < 0 {
		return quotient - 1, rest + by
	}
	return quotient, rest
}

func (l Logical) appendTime(dst []byte, n int64) []byte {
	unit := l.perSecond()
	switch l.Meaning {
	case Date:
		if l.Bits == 32 {
			return appendDate(dst, n)
		}
		if n%(unit*daySeconds) == 0 {
			return appendDate(dst, n/(unit*daySeconds))
		}
		return Logical{Meaning: Timestamp, Scale: 3}.appendTime(dst, n)
	case Timestamp:
		days, rest := divide(n, unit*daySeconds)
		dst = Logical{Meaning: Time, Scale: l.Scale}.appendTime(append(appendDate(dst, days), 'T'), rest)
		if l.Zone != "" {
			dst = append(dst, 'Z')
		}
		return dst
	}
	size := uint64(n)
	if n < 0 {
		dst, size = append(dst, '-'), -size
	}
	if seconds := size / uint64(unit); l.Meaning == Duration {
		dst = strconv.AppendUint(append(dst, "PT"...), seconds, 10)
	} else {
		dst = append(appendPadded(dst, seconds/3600, 2), ':')
		dst = appendPadded(append(appendPadded(dst, seconds/60%60, 2), ':'), seconds%60, 2)
	}
	if l.Scale > 0 {
		dst = appendPadded(append(dst, '.'), size%uint64(unit), l.Scale)
	}
	if l.Meaning == Duration {
		dst = append(dst, 'S')
	}
	return dst
}

func appendPadded(dst []byte, n uint64, width int) []byte {
	var room [20]byte
	text := strconv.AppendUint(room[:0], n, 10)
	return append(append(dst, "000000000"[:max(width-len(text), 0)]...), text...)
}

// appendDate takes off whole cycles of the calendar, since package time has a shorter range.
func appendDate(dst []byte, days int64) []byte {
	const cycleYears, cycleDays = 400, 146097
	cycles, days := divide(days, cycleDays)
	y, month, day := time.Unix(days*daySeconds, 0).UTC().Date()
	year := int64(y) + cycles*cycleYears
	if year < 0 {
		dst, year = append(dst, '-'), -year
	} else if year > 9999 {
		dst = append(dst, '+')
	}
	dst = append(appendPadded(dst, uint64(year), 4), '-')
	return appendPadded(append(appendPadded(dst, uint64(month), 2), '-'), uint64(day), 2)
}

// parseTime reads what appendTime writes, or a count of units. A timestamp must
// have an offset from UTC just if the type has a zone.
func (l Logical) parseTime(text string) (n int64, ok bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	if l.Meaning == Duration {
		rest, negative := strings.CutPrefix(text, "-")
		rest, starts := strings.CutPrefix(rest, "PT")
		rest, ends := strings.CutSuffix(rest, "S")
		seconds, ok := digits.Parse([]byte(rest))
		seconds.Negative = seconds.Negative != negative
		n, fits := seconds.Int64(l.Scale)
		return n, ok && starts && ends && fits
	}
	layout := time.DateOnly
	switch {
	case l.Meaning == Time:
		layout, text = time.DateTime, "1970-01-01 "+text
	case l.Zone != "":
		layout = time.DateTime + "Z07:00"
	case len(text) > len(layout):
		layout = time.DateTime
	}
	t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
	if l.Meaning == Date && l.Bits == 32 {
		return t.Unix() / daySeconds, err == nil && t.Unix()%daySeconds == 0 && t.Nanosecond() == 0
	}
	unit := l.perSecond()
	fraction, exact := rescale(int64(t.Nanosecond()), 1e9, unit)
	n = t.Unix()*unit + fraction
	seconds, _ := divide(n, unit)
	return n, err == nil && exact && seconds == t.Unix()
}

// rescale turns a count of units of which from make a whole into one of which to do.
func rescale(n, from, to int64) (_ int64, exact bool) {
	if from > to {
		return n / (from / to), n%(from/to) == 0
	}
	scaled := n * (to / from)
	return scaled, scaled/(to/from) == n
}

// parseUUID takes the 16 bytes, or their usual spelling.
func parseUUID(text []byte) ([]byte, bool) {
	if len(text) == 16 {
		return text, true
	}
	id, err := hex.AppendDecode(nil, bytes.ReplaceAll(text, []byte("-"), nil))
	return id, err == nil && len(id) == 16
}
