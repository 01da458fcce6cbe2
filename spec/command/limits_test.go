package command

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// under runs a command line of sh, in which wick is the binary.
func (s *shell) under(line string) outcome {
	if runtime.GOOS != "linux" {
		s.Skip("the limits are set as Linux has them")
	}
	var stdout, stderr strings.Builder
	cmd := s.command("-c", `wick() { exec "$0" "$@"; }; `+line, binary)
	cmd.Path, cmd.Err = exec.LookPath("sh")
	// With libc, each thread would reserve 64 MB, and the room would depend on the cores.
	cmd.Env = append(cmd.Env, "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// crowded starts a script that has about so many bytes left, as room. Tensors
// that are never touched take the rest at no cost.
const crowded = `
	local ballast = {}
	while pcall(function() ballast[#ballast + 1] = torch.ByteTensor(2^25) end) do end
	for _ = 1, 6 do table.remove(ballast) end
	room = 6 * 2^25
`

// capped runs a script with little address space, and wants it to end well.
func (s *shell) capped(source string) {
	s.write("main.lua", crowded+source)
	if got := s.under("ulimit -v 4000000; wick main.lua >/dev/null"); got.status != 0 {
		s.Errorf("status %d: %.1000s", got.status, got.stderr)
	}
}

func TestRunningOutOfMemoryIsCaught(t *testing.T) {
	for name, source := range map[string]string{
		"concatenation": `local s = 'x' while true do s = s .. s end`,
		"tables":        `local t = {} while true do t[#t + 1] = {} end`,
		"coroutines":    `local t = {} while true do t[#t + 1] = coroutine.wrap(coroutine.yield) t[#t]() end`,
		"source":        `assert(loadstring('return {' .. ('{},'):rep(room / 16) .. '}'))`,
		"endless file":  `io.open('/dev/zero'):read('*l')`,
		"split":         `(','):rep(room / 8):split(',')`,
		"serializing":   `torch.serialize(ballast)`,
		"holes apart": `
			for i = 1, #ballast, 2 do ballast[i] = false end
			torch.ByteTensor(3 * room)`,
		"threads at once": `
			local size, pool = room * 0.75, require('threads').Threads(8)
			local _, problem = pcall(function()
				for _ = 1, 8 do pool:addjob(function() kept = require('torch').ByteTensor(size) end) end
				pool:synchronize()
			end)
			pcall(pool.terminate, pool) -- Memory is short for as long as a thread keeps its tensor.
			error(problem)`,
		"pools in pools": `local function hire() require('threads').Threads(8, hire) end hire()`,
	} {
		t.Run(name, func(t *testing.T) {
			newShell(t).capped(`
				local ok, message = pcall(function() ` + source + ` end)
				assert(not ok and message:find('not enough memory'), message)
				for _ = 1, 1e5 do ok = {} end`)
		})
	}
}

func TestWhatFitsIsAllowed(t *testing.T) {
	for name, source := range map[string]string{
		"again and again": `for i = 1, 5 do assert(torch.ByteTensor(room * 0.75 + i)) end`,
		"popped":          `local t = {torch.ByteTensor(room * 0.75)} t[1] = nil torch.ByteTensor(room * 0.75) t[1] = 1`,
		"printing":        `local s = ('x'):rep(room * 0.75) print(s, s, s) io.write(s, s)`,
		"saving": `
			torch.save('x.t7', torch.ByteTensor(room * 0.75))
			assert(torch.load('x.t7'):size(1) == room * 0.75)`,
	} {
		t.Run(name, func(t *testing.T) { newShell(t).capped(source) })
	}
}

func TestFullDiskLeavesTheOldFile(t *testing.T) {
	s := newShell(t)
	s.write("main.lua", `
		local x = torch.rand(1e5)
		local ds = require('dataset').new{{'x', x}}
		for _, path in ipairs(arg) do
			local ok, message
			if path:find('^x') then
				ok, message = pcall(torch.save, path, path == 'x.npy' and x or {x = x})
			else
				ok, message = pcall(ds.save, ds, path)
			end
			assert(not ok and message:find(path, 1, true) and message:lower():find('file too large'), message or path)
		end`)
	names := strings.Fields("x.t7 x.npy x.npz x.safetensors d.t7 d.parquet d.arrow d.arrows d.jsonl d.csv d.csv.gz")
	for _, name := range names {
		s.write(name, "old")
	}
	if got := s.under("ulimit -f 100; wick main.lua " + strings.Join(names, " ")); got.status != 0 {
		t.Fatal(got)
	}
	for _, name := range names {
		if got := s.read(name); got != "old" {
			t.Errorf("%s has %d bytes", name, len(got))
		}
	}
	if left, _ := os.ReadDir(s.folder); len(left) != len(names)+1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestDeviceHasMoreThanItsSize(t *testing.T) {
	got := newShell(t).under(`wick -e "print(torch.DiskFile('/dev/zero'):binary():readInt(5):size())"`)
	if got != (outcome{stdout: "5\n"}) {
		t.Error(got)
	}
}
