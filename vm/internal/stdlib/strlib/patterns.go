package strlib

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/pattern"
)

// The cache of compiled patterns starts afresh once it is full, which only
// scripts that compose patterns from data bring about.
const (
	cachedPatterns = 512
	cachedLength   = 256
)

// patterns holds what find, match, gmatch and gsub share within one VM.
type patterns struct {
	runtime *host.Runtime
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

func (s *search) find(L *lua.LState, from int) bool {
	found, err := s.Find(from)
	args.Check(L, err)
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
func (s *search) capture(L *lua.LState, i int) lua.LValue {
	if !s.Pattern.Finished(i) {
		args.Errorf(L, "unfinished capture")
	}
	switch span := s.Captures[i]; {
	case s.Pattern.Captures() == 0:
		return lua.LString(s.matched())
	case span.IsPosition():
		return lua.LNumber(span.Start + 1)
	default:
		return lua.LString(s.Subject[span.Start:span.End])
	}
}

// pushCaptures pushes every capture, and no fewer than least values.
func (s *search) pushCaptures(L *lua.LState, least int) int {
	count := max(least, s.Pattern.Captures())
	for i := range count {
		L.Push(s.capture(L, i))
	}
	return count
}

// searchArguments reads what find and match have in common.
func searchArguments(L *lua.LState) (subject, source string, from int) {
	subject, source = args.String(L, 1), args.String(L, 2)
	return subject, source, max(offset(subject, args.OptInt(L, 3, 1)), 0)
}

func (p *patterns) find(L *lua.LState) int {
	subject, source, from := searchArguments(L)
	if from > len(subject) {
		return args.Return(L, lua.LNil)
	}
	if L.ToBool(4) || pattern.IsLiteral(source) {
		skipped := strings.Index(subject[from:], source)
		if skipped < 0 {
			return args.Return(L, lua.LNil)
		}
		return args.Return(L, lua.LNumber(from+skipped+1), lua.LNumber(from+skipped+len(source)))
	}
	s := p.search(subject, source)
	if !s.find(L, from) {
		return args.Return(L, lua.LNil)
	}
	return args.Return(L, lua.LNumber(s.Whole.Start+1), lua.LNumber(s.Whole.End)) + s.pushCaptures(L, 0)
}

func (p *patterns) match(L *lua.LState) int {
	subject, source, from := searchArguments(L)
	s := p.search(subject, source)
	if !s.find(L, from) {
		return args.Return(L, lua.LNil)
	}
	return s.pushCaptures(L, 1)
}

func (p *patterns) gmatch(L *lua.LState) int {
	subject, source := args.String(L, 1), args.String(L, 2)
	if strings.HasPrefix(source, "^") {
		// An anchor would end the iteration, so here it stands for itself.
		source = "%" + source
	}
	s, from := p.search(subject, source), 0
	return args.Return(L, L.NewFunction(func(L *lua.LState) int {
		if !s.find(L, from) {
			return 0
		}
		from = s.resume()
		return s.pushCaptures(L, 1)
	}))
}

func (p *patterns) gsub(L *lua.LState) int {
	subject, source, replacement := args.String(L, 1), args.String(L, 2), L.Get(3)
	template, isTemplate := args.Text(replacement)
	if kind := replacement.Type(); !isTemplate && kind != lua.LTTable && kind != lua.LTFunction {
		args.Error(L, 3, "string/function/table expected")
	}
	limit := args.OptInt(L, 4, len(subject)+1)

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
		return args.Return(L, lua.LString(subject), lua.LNumber(0))
	}
	b.Add(subject[copied:])
	return args.Return(L, lua.LString(b.String()), lua.LNumber(count))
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
			host.Raise(b.L, pattern.ErrCaptureIndex)
		default:
			text, _ := args.Text(s.capture(b.L, int(rest[0]-'1')))
			b.Add(text)
		}
		template = rest[1:]
	}
}

// lookUp returns what a table or a function puts in place of the match.
func (s *search) lookUp(L *lua.LState, replacement lua.LValue) string {
	var v lua.LValue
	if replacement.Type() == lua.LTTable {
		v = L.GetTable(replacement, s.capture(L, 0))
	} else {
		L.Push(replacement)
		L.Call(s.pushCaptures(L, 1), 1)
		v = L.Get(-1)
		L.Pop(1)
	}
	if lua.LVIsFalse(v) {
		return s.matched()
	}
	text, ok := args.Text(v)
	if !ok {
		args.Errorf(L, "invalid replacement value (a %s)", v.Type())
	}
	return text
}
