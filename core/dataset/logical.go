package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Meaning is what the elements of a column stand for.
type Meaning uint8

// The meanings, and the element types that hold them.
const (
	Plain     Meaning = iota // themselves
	Null                     // nothing, in a field that is always null; Double
	Unsigned                 // 16 bits in an Int, 32 in a Long, or 64 as the bits of a Long
	Date                     // days since 1970 in an Int, or milliseconds in a Long
	Time                     // units since midnight, in an Int up to milliseconds and else a Long
	Timestamp                // units since 1970; Long
	Duration                 // units; Long
	Decimal                  // a Double if that tells all such numbers apart, and else its digits in a String
	Binary                   // bytes that are not text; String
	UUID                     // 16 bytes; String
)

// Logical is the type that a column has in a file, where its element type does
// not say it all. The zero value adds nothing.
type Logical struct {
	Meaning Meaning

	// Bits is the width of an Unsigned, a Date, a Decimal or a Binary of fixed size.
	Bits int

	// Precision is the most digits in a Decimal. Scale is how many of them
	// follow the point or, for the unit of a time, 0, 3, 6 or 9.
	Precision, Scale int

	// Zone is where a Timestamp is shown. Without one, it is no certain instant.
	Zone string
}

// Sort is the whole type of a column's elements.
type Sort struct {
	Type    Type
	Logical Logical
}

// Limits on a decimal. A Double keeps doubleDigits digits, whatever they are.
const (
	doubleDigits = 15
	maxPrecision = 76
	maxScale     = 1000
)

var units = []string{"s", "ms", "us", "ns"}

// Sort returns l with the element type that holds it. Plain gives String.
func (l Logical) Sort() Sort {
	switch l.Meaning {
	case Null:
		return Sort{Double, l}
	case Unsigned, Date, Time, Timestamp, Duration:
		if l.Meaning == Unsigned && l.Bits == 16 || l.Meaning == Date && l.Bits == 32 || l.Meaning == Time && l.Scale <= 3 {
			return Sort{Int, l}
		}
		return Sort{Long, l}
	case Decimal:
		if l.Precision <= doubleDigits && 0 <= l.Scale && l.Scale <= 22 { // 1e22 is the last exact power
			return Sort{Double, l}
		}
	}
	return Sort{String, l}
}

// Check reports whether there is such a type.
func (l Logical) Check() error {
	valid := l.Meaning <= UUID
	switch l.Meaning {
	case Unsigned:
		valid = l.Bits == 16 || l.Bits == 32 || l.Bits == 64
	case Date:
		valid = l.Bits == 32 || l.Bits == 64
	case Time, Timestamp, Duration:
		valid = l.Scale%3 == 0 && 0 <= l.Scale && l.Scale <= 9
	case Decimal:
		most := map[int]int{32: 9, 64: 18, 128: 38, 256: maxPrecision}[l.Bits]
		if l.Precision < 1 || l.Precision > most || l.Scale < -maxScale || l.Scale > maxScale {
			return fmt.Errorf("there is no decimal of %d bits with the precision %d and the scale %d", l.Bits, l.Precision, l.Scale)
		}
	case Binary:
		valid = l.Bits >= 0 && l.Bits%8 == 0 && l.Bits < 1<<34
	}
	if !valid {
		return fmt.Errorf("invalid logical type %d of %d bits and scale %d", l.Meaning, l.Bits, l.Scale)
	}
	return nil
}

// DecimalOf returns the usual decimal type with a precision and a scale.
func DecimalOf(precision, scale int) Logical {
	l := Logical{Meaning: Decimal, Bits: 128, Precision: precision, Scale: scale}
	if precision > 38 {
		l.Bits = 256
	}
	return l
}

// String spells l as in "timestamp[ms, UTC]" and "decimal(9, 2)", or is "" for Plain.
func (l Logical) String() string {
	unit := units[min(max(l.Scale/3, 0), 3)]
	switch l.Meaning {
	case Null:
		return "null"
	case Unsigned:
		return fmt.Sprint("uint", l.Bits)
	case Date:
		return map[int]string{32: "date", 64: "date[ms]"}[l.Bits]
	case Time:
		return "time[" + unit + "]"
	case Timestamp:
		if l.Zone != "" {
			unit += ", " + l.Zone
		}
		return "timestamp[" + unit + "]"
	case Duration:
		return "duration[" + unit + "]"
	case Decimal:
		if l == DecimalOf(l.Precision, l.Scale) {
			return fmt.Sprintf("decimal(%d, %d)", l.Precision, l.Scale)
		}
		return fmt.Sprintf("decimal%d(%d, %d)", l.Bits, l.Precision, l.Scale)
	case Binary:
		if l.Bits > 0 {
			return fmt.Sprintf("binary[%d]", l.Bits/8)
		}
		return "binary"
	case UUID:
		return "uuid"
	}
	return ""
}

// String spells the logical type if there is one, and else the element type.
func (s Sort) String() string { return cmp.Or(s.Logical.String(), s.Type.String()) }

// ParseSort returns the type that [Sort.String] spells, in any letter case.
func ParseSort(name string) (Sort, error) {
	typ, err := ParseType(name)
	if err == nil {
		return Sort{Type: typ}, nil
	}
	l, ok := parseLogical(name)
	if !ok {
		return Sort{}, fmt.Errorf("%w, and such as uint64, date, time[us], timestamp[ms, UTC], duration[s], decimal(9, 2), binary and uuid", err)
	}
	return l.Sort(), l.Check()
}

var logicalSyntax = regexp.MustCompile(`(?s)^([A-Za-z]+)(\d*)(?:[\[(](\w+)(?:, ?(.+))?[\])])?$`)

func parseLogical(name string) (l Logical, ok bool) {
	parts := logicalSyntax.FindStringSubmatch(name)
	if parts == nil {
		return l, false
	}
	number := func(text string) int {
		n, _ := strconv.ParseInt(text, 10, 32) // what is no number is not spelt alike below
		return int(n)
	}
	word, bits, first, second := strings.ToLower(parts[1]), number(parts[2]), strings.ToLower(parts[3]), parts[4]
	scale := 3 * slices.Index(units, first)
	switch word {
	case "null":
		l.Meaning = Null
	case "uuid":
		l.Meaning = UUID
	case "uint":
		l = Logical{Meaning: Unsigned, Bits: bits}
	case "date":
		if l = (Logical{Meaning: Date, Bits: 32}); first != "" {
			l.Bits = 64
		}
	case "time":
		l = Logical{Meaning: Time, Scale: scale}
	case "duration":
		l = Logical{Meaning: Duration, Scale: scale}
	case "timestamp":
		l = Logical{Meaning: Timestamp, Scale: scale, Zone: second}
	case "binary":
		l = Logical{Meaning: Binary, Bits: 8 * number(first)}
	case "decimal":
		l = DecimalOf(number(first), number(second))
		l.Bits = cmp.Or(bits, l.Bits)
		return l, strconv.Itoa(l.Scale) == second
	}
	return l, strings.EqualFold(strings.ReplaceAll(l.String(), " ", ""), strings.ReplaceAll(name, " ", ""))
}

// Logical returns what the elements stand for.
func (c Column) Logical() Logical {
	if c.logical == nil {
		return Logical{}
	}
	return *c.logical
}

// Sort returns the element type and the logical type.
func (c Column) Sort() Sort { return Sort{c.typ, c.Logical()} }

// WithLogical returns c with another meaning for the same elements, which must
// be of the type that holds it. [Column.Cast] changes the elements to suit.
func (c Column) WithLogical(l Logical) (Column, error) {
	if c.logical = nil; l.Meaning == Plain {
		return c, nil
	}
	if err := l.Check(); err != nil {
		return Column{}, err
	}
	if want := l.Sort().Type; want != c.typ {
		return Column{}, fmt.Errorf("the type %v is held as %v, not as %v", l, want, c.typ)
	}
	c.logical = &l
	return c, nil
}

// Reshape returns the same elements as items of another shape.
func (c Column) Reshape(items int, shape ...int) (Column, error) {
	if c.typ == String && len(shape) == 0 && items == c.items {
		return c, nil
	}
	shaped, err := FromBytes(c.typ, c.data, items, shape...)
	shaped.logical, shaped.origin = c.logical, c.origin
	return shaped, err
}
