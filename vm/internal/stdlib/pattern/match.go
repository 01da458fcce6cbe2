package pattern

import (
	"errors"
	"strings"
)

// pollInterval is how much work, counted roughly in bytes examined, passes
// between two polls for cancellation. It is a few milliseconds at most.
const pollInterval = 1 << 18

// Span is the part subject[Start:End] of a subject.
type Span struct{ Start, End int }

// IsPosition reports whether the span comes from the empty capture (), which
// yields the position Start and not a string.
func (s Span) IsPosition() bool { return s.End < 0 }

// Stopper says when to give up a long match.
type Stopper interface {
	// Interrupted returns the reason to stop, or nil.
	Interrupted() error
}

// Matcher finds the matches of one pattern in one subject. It is not safe for
// concurrent use.
type Matcher struct {
	Pattern *Pattern
	Subject string
	Stopper Stopper

	// Whole and Captures describe the latest match.
	Whole    Span
	Captures [MaxCaptures]Span

	work int
	err  error
}

// choice is a repetition that can still be tried with another length.
type choice struct {
	step  int
	end   int // where the repetition ends in the current try
	floor int // for a greedy one, the least that end may become
}

// Find looks for the first match that starts at or after from, or only at from
// if the pattern is anchored.
func (m *Matcher) Find(from int) (bool, error) {
	// Most patterns need no more, which keeps their choices off the heap.
	var room [4]choice
	choices := room[:0]
	for start := from; start <= len(m.Subject) && m.spend(1); start++ {
		if !m.Pattern.anchored {
			if start = m.candidate(start); start < 0 {
				break
			}
		}
		var end int
		if end, choices = m.matchAt(start, choices[:0]); end >= 0 && m.err == nil {
			m.Whole = Span{start, end}
			return true, nil
		}
		if m.Pattern.anchored {
			break
		}
	}
	return false, m.err
}

// candidate returns the first place from start on where a match could begin,
// or -1.
func (m *Matcher) candidate(start int) int {
	lead := m.Pattern.lead
	if lead == nil {
		return start
	}
	if lead.op == opLiteral {
		skipped := strings.Index(m.Subject[start:], lead.text)
		if skipped < 0 || !m.spend(skipped) {
			return -1
		}
		return start + skipped
	}
	others := lead.set.complement()
	return m.run(&others, start, unbounded)
}

// matchAt returns the end of the match that begins at pos, or -1. Going back
// to a choice needs no undoing of captures, since every later step runs again
// and overwrites its own.
func (m *Matcher) matchAt(pos int, choices []choice) (int, []choice) {
	steps := m.Pattern.steps
	for i := 0; i < len(steps); i++ {
		switch s := &steps[i]; s.op {
		case opGreedy:
			floor := pos + s.least
			if pos = m.run(&s.set, pos, s.most); pos < floor {
				pos = -1
			} else if pos > floor && !s.final {
				choices = append(choices, choice{i, pos, floor})
			}
		case opLazy:
			choices = append(choices, choice{step: i, end: pos})
		case opOpen:
			m.Captures[s.capture].Start = pos
		case opClose:
			m.Captures[s.capture].End = pos
		default:
			pos = m.advance(s, pos)
		}
		for pos < 0 {
			if len(choices) == 0 || !m.spend(i+1) {
				return -1, choices
			}
			latest := &choices[len(choices)-1]
			if i, pos = latest.step, m.retry(latest); pos < 0 {
				choices = choices[:len(choices)-1]
			}
		}
	}
	return pos, choices
}

// retry moves a choice to its next length and returns its new end, or -1 if
// it has none left.
func (m *Matcher) retry(c *choice) int {
	switch s := &m.Pattern.steps[c.step]; {
	case s.op == opGreedy && c.end > c.floor:
		c.end--
	case s.op == opLazy && c.end < len(m.Subject) && s.set.has(m.Subject[c.end]):
		c.end++
	default:
		return -1
	}
	return c.end
}

// advance runs a step that leaves no choice, and returns the position after
// it, or -1.
func (m *Matcher) advance(s *step, pos int) int {
	switch s.op {
	case opLiteral:
		return m.expect(s.text, pos)
	case opPosition:
		m.Captures[s.capture] = Span{pos, -1}
		return pos
	case opRepeat:
		if earlier := m.Captures[s.capture]; !earlier.IsPosition() {
			return m.expect(m.Subject[earlier.Start:earlier.End], pos)
		}
	case opBalanced:
		return m.balance(s.text[0], s.text[1], pos)
	case opFrontier:
		if !s.set.has(m.byteAt(pos-1)) && s.set.has(m.byteAt(pos)) {
			return pos
		}
	case opEnd:
		if pos == len(m.Subject) {
			return pos
		}
	case opFault:
		m.err = errors.New(s.text)
	}
	return -1
}

// byteAt reads the subject as if zero bytes surrounded it.
func (m *Matcher) byteAt(pos int) byte {
	if pos < 0 || pos >= len(m.Subject) {
		return 0
	}
	return m.Subject[pos]
}

func (m *Matcher) expect(text string, pos int) int {
	m.work += len(text)
	if !strings.HasPrefix(m.Subject[pos:], text) {
		return -1
	}
	return pos + len(text)
}

// run returns the end of the run of at most limit bytes of set that starts at
// pos.
func (m *Matcher) run(set *byteSet, pos, limit int) int {
	subject := m.Subject[:min(len(m.Subject), pos+limit)]
	for {
		start, pause := pos, min(len(subject), pos+pollInterval)
		for pos < pause && set.has(subject[pos]) {
			pos++
		}
		m.work += pos - start + 1
		if pos < pause || pos == len(subject) || !m.spend(0) {
			return pos
		}
	}
}

func (m *Matcher) balance(opener, closer byte, pos int) int {
	if pos == len(m.Subject) || m.Subject[pos] != opener {
		return -1
	}
	depth := 1
	for pos++; pos < len(m.Subject) && m.spend(1); pos++ {
		switch m.Subject[pos] {
		case closer:
			if depth--; depth == 0 {
				return pos + 1
			}
		case opener:
			depth++
		}
	}
	return -1
}

// spend accounts for work, and reports whether the match may go on.
func (m *Matcher) spend(work int) bool {
	if m.work += work; m.work >= pollInterval {
		m.poll()
	}
	return m.err == nil
}

func (m *Matcher) poll() {
	m.work = 0
	if m.err == nil && m.Stopper != nil {
		m.err = m.Stopper.Interrupted()
	}
}
