package editor

import (
	"slices"
	"unicode"
)

// recall is a walk through the history, which lasts for one input. readline's
// own cannot hold several lines, and its search panics and overwrites entries.
type recall struct {
	entries []string
	at      int           // the entry on show; the new input comes after the last
	left    map[int]draft // how the user left each one
}

// step goes to the entry before or after, if there is one.
func (r *recall) step(from draft, by int) draft {
	if to := r.at + by; to >= 0 && to <= len(r.entries) {
		return r.visit(from, to)
	}
	return from
}

func (r *recall) visit(from draft, to int) draft {
	r.left[r.at], r.at = from, to
	d := r.entry(to)
	return draft{d.runes, len(d.runes)}
}

func (r *recall) entry(i int) draft {
	if d, visited := r.left[i]; visited || i == len(r.entries) {
		return d
	}
	return draftOf(r.entries[i])
}

// search is the state of Ctrl-R and Ctrl-S.
type search struct {
	query     []rune
	direction int // -1 or 1
	failed    bool

	origin int // where Ctrl-G goes back to
	before draft
}

func (s *search) prompt() string {
	name := "i-search"
	if s.direction < 0 {
		name = "reverse-" + name
	}
	if s.failed {
		name = "failed " + name
	}
	return "(" + name + ")`" + string(paint(s.query)) + "': "
}

// find goes to the nearest entry that holds the query in either case, leaving
// out the first skip.
func (r *recall) find(from draft, s *search, skip int) draft {
	alike := func(a, b rune) bool { return unicode.ToLower(a) == unicode.ToLower(b) }
	if s.failed = len(s.query) > 0; !s.failed {
		return from
	}
	r.left[r.at] = from // It is searched as the user has edited it.
	for i := r.at + skip*s.direction; i >= 0 && i <= len(r.entries); i += s.direction {
		runes := r.entry(i).runes
		for start := len(runes) - len(s.query); start >= 0; start-- {
			if slices.EqualFunc(runes[start:start+len(s.query)], s.query, alike) {
				s.failed = false
				return draft{r.visit(from, i).runes, start}
			}
		}
	}
	return from
}
