package machine

import (
	"fmt"
	"strings"
)

// Site is a snapshot of one call. Naming it takes time, so that waits until
// somebody asks.
type Site struct {
	proto, caller *Proto // nil for Go
	pc, callerPC  int
	// skipped, if not 0, makes this a stand-in for so many calls.
	skipped int
}

// Position returns the line that the call had reached.
func (s Site) Position() Position {
	if s.proto == nil {
		return Position{}
	}
	return Position{s.proto.Chunk.File, int(s.proto.Code[s.pc].Line)}
}

// Name returns the name by which the function was called.
func (s Site) Name() Name {
	if s.caller == nil {
		return Name{}
	}
	return calleeName(s.caller, s.callerPC)
}

// Function describes the function as a traceback does.
func (s Site) Function() string {
	switch name := s.Name().Name; {
	case s.skipped > 0:
		return fmt.Sprintf("... (%d more calls)", s.skipped)
	case name != "":
		return "function '" + name + "'"
	case s.proto == nil:
		return "?"
	case s.proto.Line == 0:
		return "main chunk"
	}
	return fmt.Sprintf("function <%s:%d>", s.proto.Chunk.File, s.proto.Line)
}

func (s Site) String() string {
	switch what := s.Function(); {
	case s.skipped > 0:
		return what
	case s.proto != nil:
		return s.Position().prefix() + "in " + what
	case what != "?":
		return "[C]: in " + what
	}
	return "[C]: ?"
}

// Trace is a snapshot of the stack, innermost call first.
type Trace []Site

// A trace keeps so many calls from each end of a deep stack.
const (
	traceHead = 12
	traceTail = 10
)

// Trace takes a snapshot of the calls from a level outwards. It does not visit
// the middle of a deep stack, whose count so includes any entries from Go.
func (t *Thread) Trace(level int) Trace {
	trace := Trace{}
	for f := range t.Frames() {
		if level--; level >= 0 {
			continue
		}
		if len(trace) == traceHead && f.depth > traceTail+2 {
			return append(trace, t.traceEnd(f.depth)...)
		}
		trace = append(trace, f.Site())
	}
	return trace
}

// traceEnd returns the outermost calls, after a stand-in for the others up to a depth.
func (t *Thread) traceEnd(depth int) Trace {
	const kept = traceTail + 1 // The first frame is the application's entry, which is no level.
	trace := Trace{{skipped: depth - kept}}
	for f := range (Frame{thread: t, depth: kept + 1}).caller().outwards {
		trace = append(trace, f.Site())
	}
	return trace
}

// String returns the trace as debug.traceback does.
func (t Trace) String() string {
	var b strings.Builder
	b.WriteString("stack traceback:")
	for _, site := range t {
		b.WriteString("\n\t" + site.String())
	}
	return b.String()
}
