package command

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// slowLayers spends nearly all its time in known places.
const slowLayers = `require 'nn'
local Slow = torch.class('nn.Slow', 'nn.Identity')
function Slow:updateOutput(x) sys.sleep(0.03) return x end -- ` + "\x1b[2J\u202e" + `
function Slow:accGradParameters() sys.sleep(0.03) end
local net = nn.Sequential():add(nn.Linear(3, 2)):add(nn.Sequential():add(nn.Slow()))
for _, clone in ipairs{net, net:clone()} do clone:backward(torch.ones(3), clone:forward(torch.ones(3))) end
require('lfs').chdir('..')
os.exit(3)
`

func TestProfileTables(t *testing.T) {
	s := newShell(t)
	s.write("slow.lua", slowLayers)
	got := s.run("--profile", "slow.lua")
	if got.status != 3 || got.stdout != "" || strings.ContainsAny(got.stderr, "\x1b\u202e") {
		t.Errorf("%v", got)
	}
	const times = `(?m)^( +[\d.]+ m?s +\d+%){2}  `
	for _, row := range []string{`sys\.sleep`, `slow\.lua:3 +function Slow:updateOutput.*`, `nn\.Sequential`, `  2 nn\.Sequential`, `    1 nn\.Slow`} {
		if n := len(regexp.MustCompile(times+row+"$").FindAllString(got.stderr, -1)); n != 1 {
			t.Errorf("%d rows are %s in\n%s", n, row, got.stderr)
		}
	}
	s.fails(1, "nowhere", "--profile=nowhere/out.prof", "-e", "os.exit(5)")
	s.fails(2, "needs the name", "--profile=", "slow.lua")
}

func TestProfileOfPassesThatEndInTailCalls(t *testing.T) {
	s := newShell(t)
	s.write("tail.lua", `require 'nn'
		local Tail = torch.class('nn.Tail', 'nn.Identity')
		local function wait(self, x) sys.sleep(0.03) return x end
		function Tail:updateOutput(x) return wait(self, x) end
		function Tail:backward(x) return wait(self, x) end
		nn.Sequential():add(nn.Tail()):forward(1) nn.Tail():backward(1)`)
	got := s.run("--profile", "tail.lua").stderr
	if !regexp.MustCompile(`(?m)% +- +1 nn\.Tail$`).MatchString(got) || !regexp.MustCompile(`(?m)^ +- .*%  nn\.Tail$`).MatchString(got) {
		t.Error(got)
	}
}

func TestProfileForPprof(t *testing.T) {
	s := newShell(t)
	s.write("slow.lua", slowLayers)
	s.fails(3, "", "--profile=out.prof", "slow.lua")
	p, err := profile.ParseData([]byte(s.read("out.prof")))
	if err != nil {
		t.Fatal(err)
	}
	s.contains(p.String(), "sys.sleep", "nn.Slow:accGradParameters slow.lua:4", "main chunk of slow.lua slow.lua:6",
		"layer:[nn.Sequential > 2 nn.Sequential > 1 nn.Slow] pass:[backward]")
}

func TestTrust(t *testing.T) {
	s := newShell(t)
	s.output("-e", "torch.save('f.t7', function() return io.open('f.t7') ~= nil or error('refused') end)")
	s.fails(1, "", "-e", "torch.load('f.t7')()")
	s.prints("true\n", "--trust", "-e", "print(torch.load('f.t7')())")
	s.prints("true\n", "--trust", "-e", `local pool = require('threads').Threads(1)
		pool:addjob(function() return torch.load('f.t7')() end, print) pool:synchronize()`)

	// A hook, such as the profiler's or the debugger's, must not let a function hand out the program's rights.
	s.output("-e", "torch.save('h.t7', function() local t = {} t.get = os.getenv return t, os.getenv end)")
	s.prints("false\tfalse\n", "-e", `local f = torch.load('h.t7') debug.sethook(function() end, 'l') local t, get = f()
		local function works(g) local ok, home = pcall(g, 'HOME') return ok and home ~= nil end
		print(works(t.get), works(get))`)

	s.output("-e", "torch.save('g.t7', function() debug.debug() end)")
	s.fails(1, "wick --trust", "-e", "torch.load('g.t7')()")
}

func TestDebugReadsPipedCommands(t *testing.T) {
	s := newShell(t)
	s.stdin = "x = 2\ncont\ndata\n"
	s.contains(s.output("-e", "local x = 1 debug.debug() print(x, io.read()) debug.debug() print 'end'"), "2\tdata\n", "end\n")
}
