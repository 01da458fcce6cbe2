// Package pattern matches Lua's patterns against strings of bytes.
//
// A pattern has no alternation and no nested repetition, so [Compile] turns it
// into a flat list of steps, and a [Matcher] walks that list with a stack that
// holds at most one choice for each step. Nothing recurses: the depth of a
// match is bounded by [MaxSteps], whatever the subject.
//
// As in Lua, a malformed pattern is an error only once a match reaches the
// malformed part. Scripts pass file names and the like as patterns, and
// depend on that without knowing it.
package pattern

import (
	"errors"
	"slices"
	"strings"
)

const (
	// MaxCaptures is the most captures that a pattern may have.
	MaxCaptures = 32
	// MaxSteps is the most items that a pattern may have. A run of literal
	// bytes counts as one.
	MaxSteps = 10000
)

// ErrCaptureIndex reports a reference, such as %3, to a capture that does not
// exist or is not finished.
var ErrCaptureIndex = errors.New("invalid capture index")

type operation uint8

const (
	opLiteral  operation = iota // text
	opGreedy                    // between least and most bytes of set, as many as possible
	opLazy                      // any number of bytes of set, as few as possible
	opOpen                      // start of a capture
	opClose                     // end of a capture
	opPosition                  // ()
	opRepeat                    // %1
	opBalanced                  // %bxy, with xy in text
	opFrontier                  // %f[set]
	opEnd                       // $
	opFault                     // the malformed rest of the pattern, with the complaint in text
)

const unbounded = 1 << 62

type step struct {
	op operation
	// final marks an opGreedy that would gain nothing by giving bytes back.
	final       bool
	capture     int
	least, most int
	text        string
	set         byteSet
}

// Pattern is a compiled pattern. It is immutable, and so safe for concurrent
// use.
type Pattern struct {
	steps    []step
	captures int
	open     []int // unfinished captures, innermost last
	anchored bool
	// lead is the step that consumes the first byte of every match, if there
	// is such a step. A search skips the places where it cannot.
	lead *step
}

// IsLiteral reports whether source has no byte with a special meaning. As in
// Lua, a lone closing bracket of either kind does not count.
func IsLiteral(source string) bool {
	return !strings.ContainsAny(source, "^$*+?.([%-")
}

// Compile prepares source for matching.
func Compile(source string) *Pattern {
	rest, anchored := strings.CutPrefix(source, "^")
	c := compiler{Pattern: &Pattern{anchored: anchored}, rest: rest}
	for c.rest != "" && len(c.steps) <= MaxSteps {
		c.item()
	}
	if len(c.steps) > MaxSteps {
		c.steps = nil
		c.fault("pattern too complex")
	}
	c.flushLiteral()

	c.lead = consumer(c.steps)
	for i := range c.steps {
		if s := &c.steps[i]; s.op == opGreedy {
			s.final = s.least == s.most || cannotUse(c.steps[i+1:], &s.set)
		}
	}
	return c.Pattern
}

// Anchored reports whether the pattern starts with ^.
func (p *Pattern) Anchored() bool { return p.anchored }

// Captures returns the number of captures in the pattern.
func (p *Pattern) Captures() int { return p.captures }

// Finished reports whether the i-th capture has its closing bracket. One that
// lacks it matches, and is an error only for whoever asks for its value.
func (p *Pattern) Finished(i int) bool { return !slices.Contains(p.open, i) }

// skipMarks drops the leading steps that only record a position.
func skipMarks(steps []step) []step {
	for len(steps) > 0 && (steps[0].op == opOpen || steps[0].op == opClose || steps[0].op == opPosition) {
		steps = steps[1:]
	}
	return steps
}

// consumer returns the first of steps to look at the subject, provided that
// it needs a byte of its set there.
func consumer(steps []step) *step {
	if steps = skipMarks(steps); len(steps) > 0 {
		if s := &steps[0]; s.op == opLiteral || s.op == opBalanced || s.op == opGreedy && s.least > 0 {
			return s
		}
	}
	return nil
}

// cannotUse reports whether steps, having failed at the end of a run of set's
// bytes, must also fail inside it.
func cannotUse(steps []step, set *byteSet) bool {
	if rest := skipMarks(steps); len(rest) == 0 || rest[0].op == opEnd {
		return true
	}
	next := consumer(steps)
	return next != nil && !next.set.overlaps(set)
}

type compiler struct {
	*Pattern
	rest    string // the source still to be read
	literal []byte // literal bytes not yet made into a step
}

// item compiles the item at the start of c.rest.
func (c *compiler) item() {
	switch rest := c.rest; {
	case rest == "$":
		c.emit(step{op: opEnd}, 1)
	case rest[0] == '(':
		c.openCapture()
	case rest[0] == ')':
		c.closeCapture()
	case strings.HasPrefix(rest, "%b"):
		c.balanced()
	case strings.HasPrefix(rest, "%f"):
		c.frontier()
	case len(rest) > 1 && rest[0] == '%' && isDigit(rest[1]):
		c.backReference(int(rest[1]) - '1')
	default:
		c.repetition()
	}
}

func (c *compiler) openCapture() {
	if c.captures == MaxCaptures {
		c.fault("too many captures")
		return
	}
	if strings.HasPrefix(c.rest, "()") {
		c.emit(step{op: opPosition, capture: c.captures}, 2)
	} else {
		c.open = append(c.open, c.captures)
		c.emit(step{op: opOpen, capture: c.captures}, 1)
	}
	c.captures++
}

func (c *compiler) closeCapture() {
	last := len(c.open) - 1
	if last < 0 {
		c.fault("invalid pattern capture")
		return
	}
	c.emit(step{op: opClose, capture: c.open[last]}, 1)
	c.open = c.open[:last]
}

func (c *compiler) backReference(capture int) {
	if capture < 0 || capture >= c.captures || slices.Contains(c.open, capture) {
		c.fault(ErrCaptureIndex.Error())
		return
	}
	c.emit(step{op: opRepeat, capture: capture}, 2)
}

func (c *compiler) balanced() {
	if len(c.rest) < len("%bxy") {
		c.fault("unbalanced pattern")
		return
	}
	c.emit(step{op: opBalanced, text: c.rest[2:4], set: setOf(c.rest[2])}, len("%bxy"))
}

func (c *compiler) frontier() {
	if !strings.HasPrefix(c.rest, "%f[") {
		c.fault("missing '[' after '%f' in pattern")
		return
	}
	set, width, err := parseSet(c.rest[2:])
	if err != nil {
		c.fault(err.Error())
		return
	}
	c.emit(step{op: opFrontier, set: set}, 2+width)
}

// repetition compiles a class of single bytes and the suffix that it may have.
func (c *compiler) repetition() {
	set, width, err := parseSet(c.rest)
	if err != nil {
		c.fault(err.Error())
		return
	}
	var suffix byte
	if width < len(c.rest) {
		suffix = c.rest[width]
	}
	switch suffix {
	case '*':
		c.emit(step{op: opGreedy, set: set, most: unbounded}, width+1)
	case '+':
		c.emit(step{op: opGreedy, set: set, least: 1, most: unbounded}, width+1)
	case '?':
		c.emit(step{op: opGreedy, set: set, most: 1}, width+1)
	case '-':
		c.emit(step{op: opLazy, set: set}, width+1)
	default:
		if b := c.rest[width-1]; set == setOf(b) {
			c.literal = append(c.literal, b)
			c.rest = c.rest[width:]
		} else {
			c.emit(step{op: opGreedy, set: set, least: 1, most: 1}, width)
		}
	}
}

// emit adds a step that took width bytes of source.
func (c *compiler) emit(s step, width int) {
	c.flushLiteral()
	c.steps = append(c.steps, s)
	c.rest = c.rest[width:]
}

func (c *compiler) flushLiteral() {
	if len(c.literal) > 0 {
		c.steps = append(c.steps, step{op: opLiteral, text: string(c.literal), set: setOf(c.literal[0])})
		c.literal = c.literal[:0]
	}
}

func (c *compiler) fault(complaint string) {
	c.emit(step{op: opFault, text: complaint}, len(c.rest))
}
