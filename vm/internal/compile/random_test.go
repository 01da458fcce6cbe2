package compile_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/vm"
)

var programs = flag.Int("programs", 200, "how many random programs to compare with LuaJIT")

// TestRandomPrograms runs the same programs here and under LuaJIT.
func TestRandomPrograms(t *testing.T) {
	if _, err := exec.LookPath("luajit"); err != nil {
		t.Skip("luajit is not installed")
	}
	sources := make([]string, *programs)
	for seed := range sources {
		sources[seed] = prelude + newGenerator(uint64(seed)).body() + epilogue
	}
	peer := exec.Command("luajit", "-joff", "-e", "for line in io.lines() do print(assert(loadstring(line))()) end")
	peer.Stdin, peer.Stderr = strings.NewReader(strings.Join(sources, "\n")), t.Output()
	output, err := peer.Output()
	if err != nil {
		t.Fatal(err)
	}
	m, wants := newVM(t, vm.Options{}), strings.Split(string(output), "\n")
	for seed, source := range sources {
		if got := run(t, m, source); got != wants[seed] {
			t.Fatalf("seed %d: %s\n got %s\nwant %s", seed, source[len(prelude):], got, wants[seed])
		}
	}
}

// A program's result is a log of the values that it saw. Its loops burn fuel, so it ends.
var prelude, epilogue = strings.Join(strings.Fields(`
	local log, later, box, fuel = {}, {}, {}, 40
	global, arg = nil, 'line'
	local function text(v) return type(v) == 'number' and ('%.17g'):format(v == 0 and 0 or v) or tostring(v):sub(1, 40) end
	local function say(...) for i = 1, select('#', ...) do log[#log + 1] = text((select(i, ...))) end log[#log + 1] = ';' end
	local function pass(...) return ... end
	local function number(v) return tonumber(v) or 2 end
	local function burn() fuel = fuel - 1 return fuel > 0 and fuel % 3 ~= 0 end
	local function peek(t) return text(t[1]) .. text(t[2]) .. text(t[50]) .. text(t[51]) .. text(t[52]) .. text(t.k) end
	local function replay() for _, f in ipairs(later) do f() end end
	local object = {pass = function(_, ...) return ... end}
	local function main(p, q, ...)`), " ") + " ",
	" end main(0.3, nil, 7, false, 's') replay() say(global, arg, box.k, box[1]) return table.concat(log, ' ')"

// generator writes programs by expanding the <words> in random patterns.
type generator struct {
	*rand.Rand
	locals   []string
	depth    int
	names    int
	vararg   bool
	inLoop   bool
	skipping string // the label at the end of the loop's body, if it has one
}

func newGenerator(seed uint64) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), locals: []string{"p", "q"}, vararg: true}
}

var (
	atoms = []string{"<local>", "<local>", "<target>", "<dots>", "nil", "true", "false", "1", "0.1", "'3'", "'s'"}
	// Operands go through calls, since Lua leaves open when a local beside a call is read.
	compounds = []string{
		"(<e> and <e>)", "(<e> or <e>)", "(<e> and <e> or <e>)", "(not <e>)", "(<e> == <e>)", "(<e> ~= <e>)",
		"(number(<e>) < number(<e>))", "(1 <= number(<e>))", "(number(<e>) - 0.25)", "(number(<e>) % 0.75)", "-number(<e>)",
		"('x' .. text(<e>) .. 1/3)", "pass(<list>)", "(pass(<list>))", "object:pass(<list>)", "select('#', <list>)",
		"peek{<list>}", "peek{<e>, k = <e>}", "peek{<many>, <list>}", "peek{<many>, <e>, k = <e>, <list>}",
		"(function() <closed>return <list> end)()",
	}
	simpleStatements = []string{
		"<target> = <e>", "<local> = <e>", "<targets> = <list>", "box[1] = nil", "say(<list>)", "say(<local>, <local>)",
		"local <declare>", "replay()", "pcall(error)", "if <e> then <leave> end",
		"later[#later + 1] = function() say(<captured>) <captured> = fuel end",
	}
	compoundStatements = []string{
		"do <block> end", "if <e> then <block> elseif <e> then <block> else <block> end",
		"while <e> do <loop><block> if not burn() then break end end", "while true do <loop>if not burn() then break end <block> end",
		"repeat <loop><block> until not burn() or <e>",
		"for <new> = <bounds> do <labelled>if not burn() then break end say(<newest>) do <block> end ::<label>:: end",
		"for <new> in <iterator> do <labelled>say(<newest>) do <block> end ::<label>:: end",
		"do ::<fresh>:: <block> if burn() then goto <again> end end",
		"say((function(<new>, ...) <open><block> return <list> end)(<outside>))",
		"say((pcall(function() <closed><block> error() end)))",
		"say(xpcall(function() <closed><block> error('e', 0) end, pass))",
		"for v in coroutine.wrap(function() <closed><block> pcall(coroutine.yield, <local> or 1) <block> end) do say(v) replay() end",
	}
	bounds    = []string{"1, 2", "0.1, 2", "'1', '2'", "2, 1, -1", "number(<e>), 3", "number(<e>), -1, -0.7", "0.3, 1, number(<e>) + 0.01", "#text(<e>), number(<e>) % 4"}
	iterators = []string{"ipairs{1, 2}", "next, {1, 2}", "pass(next), {1}, nil, 4", "pass(_G).ipairs{<e>}", "pass(pass)(next, {<e>})",
		"pass(object):pass(next, {1})", "(burn() and pairs or ipairs){<e>}", "('a' .. 'b'):gmatch('.')", "_G[pass('ipairs')]{<e>}"}
)

func (g *generator) pick(choices ...[]string) string {
	all := slices.Concat(choices...)
	return all[g.IntN(len(all))]
}

func (g *generator) body() string { return g.word("block") }

// expand fills in a pattern, one level deeper. What it changes in g lasts to the pattern's end.
func (g generator) expand(pattern string, names *int) string {
	var out strings.Builder
	outside := g
	g.depth++
	var captured, fresh string
	for {
		before, rest, found := cutWord(pattern)
		if out.WriteString(before); !found {
			*names = g.names
			return out.String()
		}
		word, after, _ := strings.Cut(rest, ">")
		pattern = after
		switch word {
		case "captured":
			if captured == "" {
				captured = g.word("local")
			}
			out.WriteString(captured)
		case "fresh":
			fresh = g.name()
			out.WriteString(fresh)
		case "again":
			out.WriteString(fresh)
		case "bounds", "iterator", "outside": // These do not see the variable that was just declared.
			outside.names, outside.depth = g.names, g.depth
			out.WriteString(outside.word(word))
			g.names = outside.names
		default:
			out.WriteString(g.word(word))
		}
	}
}

// cutWord finds the next <word>, which unlike the operator is followed by a letter.
func cutWord(pattern string) (before, rest string, found bool) {
	for i := 0; i+1 < len(pattern); i++ {
		if pattern[i] == '<' && pattern[i+1] >= 'a' {
			return pattern[:i], pattern[i+1:], true
		}
	}
	return pattern, "", false
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) declare(name string) string {
	g.locals = append(slices.Clip(g.locals), name)
	return name
}

// several joins one to three results of f.
func (g *generator) several(separator string, f func() string) string {
	parts := make([]string, 1+g.IntN(3))
	for i := range parts {
		parts[i] = f()
	}
	return strings.Join(parts, separator)
}

func (g *generator) word(word string) string {
	const maxDepth = 4
	switch word {
	case "e":
		if g.depth >= maxDepth {
			return g.expand(g.pick(atoms), &g.names)
		}
		return g.expand(g.pick(atoms, compounds), &g.names)
	case "list", "outside":
		return g.several(", ", func() string { return g.word("e") })
	case "block":
		defer func(outer []string) { g.locals = outer }(g.locals)
		return g.several("; ", g.statement) + "; " + g.statement()
	case "local":
		return g.pick(g.locals)
	case "target":
		return g.pick(g.locals, []string{"global", "arg", "box.k", "box[1]"})
	case "targets":
		targets := []string{g.word("target"), g.word("target"), g.word("target")}
		slices.Sort(targets)
		targets = slices.Compact(targets)
		g.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
		return strings.Join(targets, ", ")
	case "dots":
		if g.vararg {
			return g.pick([]string{"...", "(...)"})
		}
		return "nil"
	case "many":
		return series(49, "#", ",")
	case "bounds":
		return g.expand(g.pick(bounds), &g.names)
	case "iterator":
		return g.expand(g.pick(iterators), &g.names)
	case "new":
		return g.declare(g.name())
	case "newest":
		return g.locals[len(g.locals)-1]
	case "label":
		return g.skipping
	case "leave":
		if g.skipping != "" && g.IntN(2) == 0 {
			return "goto " + g.skipping
		} else if g.inLoop {
			return "break"
		}
	case "loop":
		g.inLoop, g.skipping = true, ""
	case "labelled":
		g.inLoop, g.skipping = true, g.name()
	case "open", "closed":
		g.vararg, g.inLoop, g.skipping = word == "open", false, ""
	}
	return ""
}

func (g *generator) statement() string {
	pattern := g.pick(simpleStatements)
	if g.depth < 2 {
		pattern = g.pick(simpleStatements, compoundStatements)
	}
	if pattern != "local <declare>" {
		return g.expand(pattern, &g.names)
	}
	values := g.word("list")
	return "local " + g.several(", ", func() string { return g.declare(g.pick(g.locals, []string{g.name(), "arg"})) }) + " = " + values
}
