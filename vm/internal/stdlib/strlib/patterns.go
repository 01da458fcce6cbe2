package strlib

import (
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/pattern"
	"github.com/wicklua/wick/vm/machine"
)

// The cache of compiled patterns starts afresh once it is full, which only
// scripts that compose patterns from data bring about.
const (
	cachedPatterns = 512
	cachedLength   = 256
)

// patterns holds what find, match, gmatch and gsub share within one VM.
type patterns struct {
	runtime *machine.Runtime
	cache   map[string]*pattern.Pattern
}

func (p *patterns) compile(source string) *pattern.Pattern {
	if compiled, ok := p.cache[source]; ok {
		return compiled
	}
	if len(source) > cachedLength {
		return pattern.Compile(source)
	}
	if p.cache == nil || len(p.cache) == cachedPatterns {
		p.cache = map[string]*pattern.Pattern{}
	}
	// The source may be a small part of a large string.
	source = strings.Clone(source)
	p.cache[source] = pattern.Compile(source)
	return p.cache[source]
}

// search is a matcher whose results and errors are Lua's.
type search struct{ pattern.Matcher }

func (p *patterns) search(subject, source string) search {
	return search{pattern.Matcher{Pattern: p.compile(source), Subject: subject, Stopper: p.runtime}}
}

func (s *search) find(L *machine.Thread, from int) bool {
	found, err := s.Find(from)
	L.Check(err)
	return found
}

// resume returns where to look for the next match: an empty one must not be
// found twice.
func (s *search) resume() int {
	return max(s.Whole.End, s.Whole.Start+1)
}

func (s *search) matched() string {
	return s.Subject[s.Whole.Start:s.Whole.End]
}

// capture returns the i-th capture, counting from 0. A pattern that has none
// captures its whole match.
func (s *search) capture(L *machine.Thread, i int) machine.Value {
	if !s.Pattern.Finished(i) {
		L.Errorf("unfinished capture")
	}
	switch span := s.Captures[i]; {
	case s.Pattern.Captures() == 0:
		return machine.Piece(s.Subject, s.Whole.Start, s.Whole.End)
	case span.IsPosition():
		return machine.Int(span.Start + 1)
	default:
		return machine.Piece(s.Subject, span.Start, span.End)
	}
}

// pushCaptures pushes every capture, and no fewer than least values.
func (s *search) pushCaptures(L *machine.Thread, least int) int {
	count := max(least, s.Pattern.Captures())
	for i := range count {
		L.Push(s.capture(L, i))
	}
	return count
}

// searchArguments reads what find and match have in common.
func searchArguments(L *machine.Thread) (subject, source string, from int) {
	subject, source = L.CheckString(1), L.CheckString(2)
	return subject, source, max(offset(subject, L.OptInt(3, 1)), 0)
}

func (p *patterns) find(L *machine.Thread) int {
	subject, source, from := searchArguments(L)
	if from > len(subject) {
		return L.Return(machine.Nil)
	}
	if L.Get(4).Truth() || pattern.IsLiteral(source) {
		skipped := strings.Index(subject[from:], source)
		if skipped < 0 {
			return L.Return(machine.Nil)
		}
		return L.Return(machine.Int(from+skipped+1), machine.Int(from+skipped+len(source)))
	}
	s := p.search(subject, source)
	if !s.find(L, from) {
		return L.Return(machine.Nil)
	}
	return L.Return(machine.Int(s.Whole.Start+1), machine.Int(s.Whole.End)) + s.pushCaptures(L, 0)
}

func (p *patterns) match(L *machine.Thread) int {
	subject, source, from := searchArguments(L)
	s := p.search(subject, source)
	if !s.find(L, from) {
		return L.Return(machine.Nil)
	}
	return s.pushCaptures(L, 1)
}

func (p *patterns) gmatch(L *machine.Thread) int {
	subject, source := L.CheckString(1), L.CheckString(2)
	if strings.HasPrefix(source, "^") {
		// An anchor would end the iteration, so here it stands for itself.
		source = "%" + source
	}
	s, from := p.search(subject, source), 0
	return L.Return(machine.NewIterator(func(L *machine.Thread) int {
		if !s.find(L, from) {
			return 0
		}
		from = s.resume()
		return s.pushCaptures(L, 1)
	}).Value())
}

func (p *patterns) gsub(L *machine.Thread) int {
	subject, source, replacement := L.CheckString(1), L.CheckString(2), L.Get(3)
	template, isTemplate := replacement.ToText()
	if kind := replacement.Kind(); !isTemplate && kind != machine.TableKind && kind != machine.FunctionKind {
		L.ArgError(3, "string/function/table expected")
	}
	limit := L.OptInt(4, len(subject)+1)

	s := p.search(subject, source)
	if s.Pattern.Anchored() {
		limit = min(limit, 1)
	}
	b := args.Builder{L: L}
	count, copied := 0, 0
	for from := 0; count < limit && s.find(L, from); from = s.resume() {
		if count++; count == 1 {
			b.Grow(len(subject))
		}
		b.Add(subject[copied:s.Whole.Start])
		copied = s.Whole.End
		if isTemplate {
			s.expand(&b, template)
		} else {
			b.Add(s.lookUp(L, replacement))
		}
	}
	if count == 0 {
		return L.Return(machine.String(subject), machine.Int(0))
	}
	b.Add(subject[copied:])
	return L.Return(machine.String(b.String()), machine.Int(count))
}

// expand appends a replacement string, in which %0 to %9 stand for captures
// and any other byte after a percent sign for itself.
func (s *search) expand(b *args.Builder, template string) {
	for {
		plain, rest, escaped := strings.Cut(template, "%")
		b.Add(plain)
		switch {
		case !escaped:
			return
		case rest == "":
			// LuaJIT copies the terminator of its C string.
			b.Add("\x00")
			return
		case rest[0] == '0':
			b.Add(s.matched())
		case rest[0] < '0' || rest[0] > '9':
			b.Add(rest[:1])
		case int(rest[0]-'0') > max(1, s.Pattern.Captures()):
			b.L.Raise(pattern.ErrCaptureIndex)
		default:
			text, _ := s.capture(b.L, int(rest[0]-'1')).ToText()
			b.Add(text)
		}
		template = rest[1:]
	}
}

// lookUp returns what a table or a function puts in place of the match.
func (s *search) lookUp(L *machine.Thread, replacement machine.Value) string {
	var v machine.Value
	if replacement.Kind() == machine.TableKind {
		v = L.Index(replacement, s.capture(L, 0))
	} else {
		L.Push(replacement)
		L.Call(s.pushCaptures(L, 1), 1)
		v = L.Get(-1)
		L.Pop(1)
	}
	if !v.Truth() {
		return s.matched()
	}
	text, ok := v.ToText()
	if !ok {
		L.Errorf("invalid replacement value (a %s)", v.Kind())
	}
	return text
}
