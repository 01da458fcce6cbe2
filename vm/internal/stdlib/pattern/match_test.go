package pattern

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// describe shows the first match as "whole|capture|...", or the error.
func describe(p *Pattern, subject string, stopper Stopper) string {
	m := Matcher{Pattern: p, Subject: subject, Stopper: stopper}
	switch found, err := m.Find(0); {
	case err != nil:
		return "error: " + err.Error()
	case !found:
		return "none"
	}
	parts := []string{subject[m.Whole.Start:m.Whole.End]}
	for i, c := range m.Captures[:p.captures] {
		if !p.Finished(i) {
			return "error: unfinished capture"
		}
		if c.IsPosition() {
			parts = append(parts, fmt.Sprint("@", c.Start))
		} else {
			parts = append(parts, subject[c.Start:c.End])
		}
	}
	return strings.Join(parts, "|")
}

var examples = []struct{ pattern, subject, want string }{
	{"", "abc", ""},
	{"^b", "abc", "none"},
	{"(%w+)%s*=%s*(%d+)", " key = 12", "key = 12|key|12"},
	{"^%s*(.-)%s*$", " a b  ", " a b  |a b"},
	{"(.*)/(.*)", "a/b/c", "a/b/c|a/b|c"},
	{"((a)(b?))()c", "xac", "ac|a|a||@2"},
	{"a?ab", "ab", "ab"},
	{"%d+%d", "x123", "123"},
	{"%b()", "((a)(b) (c)", "(a)"},
	{`%b""`, `a"b"c"`, `"b"`},
	{"%f[%w]%w+%f[%W]", "  end", "end"},
	{`(['"])(.-)%1`, `"it's"`, `"it's"|"|it's`},
	{"()%1", "a", "none"},
	{"[%w-_]+", " a-b_c d", "a-b_c"},
	{"[]]", "a]", "]"},
	{"[^]]+", "]ab]", "ab"},
	{"[a-]+", "b-a", "-a"},
	{"%S%U%.", "aA. ab.", "ab."},
	{"a$b^*", "a$b^^", "a$b^^"},
	{"%z\x00[\x80-\xff]", "\x00\x00\xe9", "\x00\x00\xe9"},
	{"a%", "b", "none"},
	{"a%", "a", "error: malformed pattern (ends with '%')"},
	{"[a%]", "a", "error: malformed pattern (missing ']')"},
	{"(a", "a", "error: unfinished capture"},
	{"a)", "a", "error: invalid pattern capture"},
	{"(a%1)", "aa", "error: invalid capture index"},
	{"%b(", "(", "error: unbalanced pattern"},
	{"%fa", "a", "error: missing '[' after '%f' in pattern"},
	{strings.Repeat("()", MaxCaptures+1), "", "error: too many captures"},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		if got := describe(Compile(e.pattern), e.subject, nil); got != e.want {
			t.Errorf("%q in %q: got %q, want %q", e.pattern, e.subject, got, e.want)
		}
	}
}

func TestStepLimit(t *testing.T) {
	subject := strings.Repeat("a", MaxSteps)
	if got := describe(Compile(strings.Repeat("a?", MaxSteps)), subject, nil); got != subject {
		t.Errorf("a pattern at the limit gave %.40q", got)
	}
	if got := describe(Compile(strings.Repeat("a?", MaxSteps+1)), subject, nil); got != "error: pattern too complex" {
		t.Errorf("a pattern past the limit gave %.40q", got)
	}
}

// patience stops a match after so many polls.
type patience int

func (p *patience) Interrupted() error {
	if *p--; *p < 0 {
		return context.Canceled
	}
	return nil
}

func TestLongMatchesStop(t *testing.T) {
	subject := strings.Repeat("(", 4*pollInterval)
	for _, source := range []string{".*", "^.-x", ".*.*.*.*x", "%b()", "%d", "%f[x]", strings.Repeat("%(?", 60) + "%d"} {
		m := Matcher{Pattern: Compile(source), Subject: subject, Stopper: new(patience(1))}
		if found, err := m.Find(0); found || !errors.Is(err, context.Canceled) {
			t.Errorf("%q: got %v, %v", source, found, err)
		}
	}
}

// FuzzMatch checks that nothing panics, and that the compiler's short cuts
// never change a result.
func FuzzMatch(f *testing.F) {
	for _, e := range examples {
		f.Add(e.pattern, e.subject)
	}
	f.Fuzz(func(t *testing.T, source, subject string) {
		quick := Compile(source)
		plain := &Pattern{steps: slices.Clone(quick.steps), captures: quick.captures, open: quick.open, anchored: quick.anchored}
		for i := range plain.steps {
			plain.steps[i].final = false
		}
		got, want := describe(quick, subject, new(patience(4))), describe(plain, subject, new(patience(2)))
		if got != want && want != "error: "+context.Canceled.Error() {
			t.Errorf("%q in %q: got %q, want %q", source, subject, got, want)
		}
	})
}
