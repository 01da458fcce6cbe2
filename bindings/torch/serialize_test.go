package torch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/bindings/tds"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// savingVM has the global torch, and tds.
func savingVM(t testing.TB, options vm.Options) *vm.VM {
	t.Helper()
	options.Modules = []vm.Module{torch.Module(), tds.Module()}
	return luatest.Start(t, options, "tds = require 'tds'")
}

// script runs source with args as its "...".
func script(ctx context.Context, m *vm.VM, source string, args ...any) ([]any, error) {
	program, err := vm.Compile("=test", source)
	if err != nil {
		return nil, err
	}
	return m.Run(ctx, program, args...)
}

// The file was saved by the first release, and must never be rewritten.
func TestSavedClosuresStillRun(t *testing.T) {
	got, err := script(t.Context(), savingVM(t, vm.Options{}), `
		local counter = torch.load(...)
		counter.add(2)
		return counter.get()`, "testdata/closures-v1.t7")
	if err != nil || len(got) != 2 || got[0] != 42.0 || got[1] != 3.0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPublicFilesLoadAndSave(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/t7/*.t7")
	if len(paths) == 0 {
		t.Skip("there is no ../shared/t7")
	}
	m := savingVM(t, vm.Options{})
	for _, path := range paths {
		// A table may come back in another order, which the size does not show.
		got, err := script(t.Context(), m, "return #torch.serialize((torch.load(...)))", path)
		info, _ := os.Stat(path)
		want := info.Size()
		if filepath.Base(path) == "torchfile_function_upvals.t7" {
			want += 22 // It is older than the id of an upvalue.
		}
		if err != nil || got[0] != float64(want) {
			t.Errorf("%s: saved again in %v bytes, %v", path, got, err)
		}
	}
}

// exchanged saves a sample of everything as one file, or prints what another holds.
const exchanged = `
	require 'torch'
	local tds = require 'tds'
	local Packed = torch.class('Packed')
	function Packed:write(f) f:writeInt(7) f:writeObject(self.x) end
	function Packed:read(f) self.n, self.x = f:readInt(), f:readObject() end
	local action, path, format = ...
	if action == 'save' then
		local x, p, n = torch.range(1, 6):view(2, 3), _G.Packed(), tds.AtomicCounter()
		p.x = x:t()
		n:set(9)
		local all = {x = x, p = p, n = n, h = tds.Hash{list = {1, 'a\0\n', false}, x = x[2]}, empty = torch.IntTensor()}
		for _, kind in ipairs{'Byte', 'Char', 'Short', 'Int', 'Long', 'Float', 'Half'} do all[kind] = torch[kind .. 'Tensor']{10, 32} end
		all.all = all
		return torch.save(path, all, format)
	end
	local all, sum = torch.load(path, format).all, 0
	all.x[2][1] = 40
	for _, kind in ipairs{'Byte', 'Char', 'Short', 'Int', 'Long', 'Float', 'Half'} do sum = sum + all[kind]:double():sum() end
	io.write(table.concat({all.p.n, all.p.x[1][2], all.h.x[1], #all.h.list[2], all.n:get(), all.empty:dim(), sum}, ' '))`

func TestFilesPassBetweenWickAndTorch7(t *testing.T) {
	if _, err := exec.LookPath("t7"); err != nil {
		t.Skip("there is no t7 command that runs Torch7")
	}
	source, path := filepath.Join(t.TempDir(), "exchange.lua"), filepath.Join(t.TempDir(), "all.t7")
	if err := os.WriteFile(source, []byte(exchanged), 0o600); err != nil {
		t.Fatal(err)
	}
	ours := func(action, format string) (string, error) {
		var out bytes.Buffer
		_, err := savingVM(t, vm.Options{Stdout: &out}).RunFile(t.Context(), source, action, path, format)
		return out.String(), err
	}
	theirs := func(action, format string) (string, error) {
		out, err := exec.Command("t7", source, action, path, format).CombinedOutput()
		return string(out), err
	}
	for _, format := range []string{"binary", "ascii"} {
		for direction, ends := range map[string][2]func(string, string) (string, error){"to": {ours, theirs}, "from": {theirs, ours}} {
			_, saving := ends[0]("save", format)
			if got, err := ends[1]("load", format); got != "7 40 40 3 9 0 294" {
				t.Errorf("%s %s Torch7: got %q, %v", format, direction, got, errors.Join(saving, err))
			}
		}
	}
}

func TestFilesNeedPermission(t *testing.T) {
	m, path := savingVM(t, vm.Options{Deny: host.Files | host.Processes}), filepath.Join(t.TempDir(), "denied")
	for _, source := range []string{"torch.save(..., 1)", "torch.load(...)", "torch.DiskFile(..., 'w')", "torch.PipeFile('exit')"} {
		if _, err := script(t.Context(), m, source, path); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestCloseFlushesAFileLeftOpen(t *testing.T) {
	m, path := savingVM(t, vm.Options{}), filepath.Join(t.TempDir(), "open")
	_, err := script(t.Context(), m, "torch.DiskFile(..., 'w'):writeInt(7)", path)
	m.Close()
	if got, _ := os.ReadFile(path); string(got) != "7\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFieldThatCannotBeSavedIsLeftOut(t *testing.T) {
	var out bytes.Buffer
	got, err := script(t.Context(), savingVM(t, vm.Options{Stdout: &out}), `
		torch.class('Logger')
		local logger = Logger()
		logger.file, logger.level = io.stderr, 2
		local copy = torch.deserialize(torch.serialize{log = logger}).log
		return copy.level, copy.file`)
	if err != nil || got[0] != 2.0 || got[1] != nil || out.String() != "$ Warning: cannot write object field <file> of <Logger> <?>.log\n" {
		t.Errorf("got %v, %v and %q", got, err, out.String())
	}
}

func TestLoadKeepsItsCauses(t *testing.T) {
	m := savingVM(t, vm.Options{MaxAlloc: 1 << 20})
	var deep strings.Builder
	for i := range t7.MaxDepth + 1 {
		fmt.Fprintf(&deep, "3\n%d\n1\n5\n1\n", i+1)
	}
	for data, want := range map[string]error{
		"2\n5\nabc":   t7.ErrTruncated,
		deep.String(): t7.ErrTooDeep,
	} {
		if _, err := script(t.Context(), m, "torch.deserialize(...)", data); !errors.Is(err, want) {
			t.Errorf("%.20q: got %v, want %v", data, err, want)
		}
	}
}

func FuzzDeserialize(f *testing.F) {
	m := savingVM(f, vm.Options{MaxAlloc: 1 << 20, Stdout: io.Discard})
	seeds, err := script(context.Background(), m, `
		torch.class('Plain')
		local Packed = torch.class('Packed')
		function Packed:write(f) f:writeInt(1) f:writeObject(self.x) end
		function Packed:read(f) self.n, self.x = f:readInt(), f:readObject() end
		local x, plain, packed = torch.range(1, 4):view(2, 2), Plain(), _G.Packed()
		plain.x, packed.x = x, plain
		local all = {1, 'a', true, x:t(), packed, tds.Hash{v = {x}}, tds.AtomicCounter(), function() return x end}
		all[all] = all
		return torch.serialize(all), torch.serialize(all, 'ascii'), torch.serialize(torch.Generator()),
			(torch.serialize(plain, 'ascii'):gsub('Plain', 'Other'))`)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range seeds {
		f.Add([]byte(seed.(string)), false)
		f.Add([]byte(seed.(string)), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, safe bool) {
		got, err := script(t.Context(), m, `
			local data, safe = ...
			local loaded, value = pcall(torch.deserialize, data, {safe = safe})
			if not loaded then return value end
			torch.deserialize(torch.serialize(value))`, string(data), safe)
		if err != nil || len(got) > 0 && strings.Contains(got[0].(string), "panic:") {
			t.Errorf("got %v, %v", got, err)
		}
	})
}
