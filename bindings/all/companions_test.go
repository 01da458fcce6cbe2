package all_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/bindings/internal/luatest"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// likeTheCommand returns a VM with every module, and the preloaded globals.
func likeTheCommand(t *testing.T, options vm.Options) *vm.VM {
	t.Helper()
	options.Modules = all.Modules()
	m := luatest.Start(t, options, "")
	if err := all.Preload(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPenlightGlobalsAppearWhenFirstUsed(t *testing.T) {
	if _, err := os.Stat("/usr/share/lua/5.1/pl/init.lua"); err != nil {
		t.Skip("Debian's lua-penlight is not installed")
	}
	got, err := likeTheCommand(t, vm.Options{}).Eval(t.Context(), `
		local before, unknown = package.loaded.pl, no_such_global
		return before, unknown, path.basename('/a/b.txt'), stringx.strip(' x '), tostring(List{3, 1}:sort()), no_such_global`)
	if want := []any{nil, nil, "b.txt", "x", "{1,3}", nil}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func TestCompanionsObeyDeny(t *testing.T) {
	for capability, calls := range map[machine.Capability][]string{
		machine.Files: {
			"paths.filep('x')", "paths.dir('.')", "paths.mkdir('x')", "paths.rmall('x', 'yes')", "paths.cwd()", "paths.tmpname()",
			"paths.dofile('x')", "sys.ls()", "xlua.log('/x')", "io.open('x')", "io.lines('x')", "io.tmpfile()", "os.remove('x')",
			"require('lfs').attributes('.')", "require('lfs').dir('.')", "require('lfs').chdir('.')", "require('lfs').touch('x')",
		},
		machine.Processes:   {"sys.execute('true')", "sys.fexecute('true')", "sys.ls()", "os.execute('true')", "io.popen('true')"},
		machine.Environment: {"paths.findprogram('sh')", "xlua.envparams{HOME = ''}", "os.getenv('HOME')"},
	} {
		m := likeTheCommand(t, vm.Options{Deny: capability})
		for _, call := range calls {
			if _, err := m.Eval(t.Context(), call); !errors.Is(err, fs.ErrPermission) {
				t.Errorf("%s: %v", call, err)
			}
		}
	}
}

// Each call would take hours, so the test hangs unless the deadline ends it.
func TestLongLibraryCallsAreCancelled(t *testing.T) {
	const shared = "local t = {} for i = 1, 60 do t = {t, t} end "
	m := likeTheCommand(t, vm.Options{})
	for _, call := range []string{
		"sys.sleep(1e9)",
		"sys.sleep(math.huge)",
		"os.execute('exec sleep 9999')",
		"string.rep('a', 1e5):find('a.-a.-a.-b')",
		"sys.split(string.rep('a', 1e5), 'a.-a.-a.-b')",
		shared + "require('cjson.safe').encode(t)",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := m.Eval(ctx, call); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", call, err)
		}
		cancel()
	}
}

func TestLibraryResultsObeyMaxAlloc(t *testing.T) {
	m := likeTheCommand(t, vm.Options{MaxAlloc: 1 << 20})
	for _, call := range []string{
		"s:rep(20)", "s:gsub('.', s)", "table.concat(list)", "('%s'):rep(20):format(unpack(list))",
		"require('cjson').encode(list)", "require('ffi').new('double[?]', 1e6)",
	} {
		_, err := m.Eval(t.Context(), "local s, list = ('x'):rep(1e5), {} for i = 1, 20 do list[i] = s end return "+call)
		if !errors.Is(err, vm.ErrMemory) {
			t.Errorf("%s: %v", call, err)
		}
	}
}

func TestEveryLibraryFunctionHasHelp(t *testing.T) {
	err := likeTheCommand(t, vm.Options{}).Machine().Do(t.Context(), func(L *machine.Thread) error {
		for _, name := range []string{"string", "table", "math", "io", "os", "bit", "paths", "sys", "xlua", "lfs", "bit32", "md5", "cjson", "ffi"} {
			module := L.Require(name).Table()
			if list := L.Metafield(module.Value(), "__pairs"); !list.IsNil() {
				L.Push(list) // This loads the parts that are written in Lua.
				L.Call(0, 0)
			}
			for key, value := range module.All() {
				if fn, ok := value.AsFunction(); ok {
					if help, _ := fn.Help(); help.Doc == "" || len(help.Forms) == 0 {
						t.Errorf("%s.%s has no help", name, key)
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
