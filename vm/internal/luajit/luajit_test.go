package luajit_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/luajit"
)

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Skipf("nothing matches %s", pattern)
	}
	return paths
}

// chunk returns a chunk that calls the function, whose lines are the original's.
func chunk(f luajit.Function) string {
	declared := strings.Join(append([]string{"_"}, f.Upvalues...), ", ")
	return fmt.Sprintf("local %s; return (%s%s)(...)", declared, strings.Repeat("\n", min(f.Line-1, 1e6)), f.Source)
}

func translate(t *testing.T, dump string) luajit.Function {
	t.Helper()
	f, err := luajit.Translate(dump)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// tour returns what testdata/tour.lua reports, and the error of the function that it leaves.
func tour(t *testing.T, source string) (report, failure string) {
	t.Helper()
	program, err := vm.Compile("tour.lua", source)
	if err != nil {
		t.Fatal(err)
	}
	m, err := vm.New(vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	results, err := m.Run(t.Context(), program)
	if err != nil {
		t.Fatal(err)
	}
	_, err = m.Call(t.Context(), results[1], 1)
	return fmt.Sprint(results[0]), fmt.Sprint(err)
}

func TestEveryVersionRunsAsItsSource(t *testing.T) {
	want := strings.TrimSpace(read(t, "testdata/tour.out"))
	for _, path := range glob(t, "testdata/*.bin") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			f := translate(t, read(t, path))
			got, failure := tour(t, chunk(f))
			if got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if !strings.Contains(path, "stripped") && (f.Chunk != "@tour.lua" || !strings.HasPrefix(failure, "tour.lua:75:")) {
				t.Errorf("the chunk is %q and the error %q", f.Chunk, failure)
			}
		})
	}
}

func runLuaJIT(t *testing.T, folder string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("luajit"); err != nil {
		t.Skip("luajit is not installed")
	}
	command := exec.CommandContext(t.Context(), "luajit", args...)
	command.Dir, command.Stderr = folder, t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatalf("luajit %v: %v", args, err)
	}
	return string(output)
}

func TestUpvaluesAndLines(t *testing.T) {
	const source = "local r0, first\n\nlocal function f()\nreturn first, r0, upvalue1 end\n"
	for strip, want := range map[string][]string{"false": {"first", "r0"}, "true": {"upvalue1_", "upvalue2"}} {
		f := translate(t, runLuaJIT(t, "", "-e", source+"io.write(string.dump(f, "+strip+"))"))
		if !slices.Equal(f.Upvalues, want) || strip == "false" && f.Line != 3 {
			t.Errorf("upvalues %q on line %d, want %q", f.Upvalues, f.Line, want)
		}
		got := runLuaJIT(t, "", "-e", fmt.Sprintf("upvalue1 = 3 local %s, %s = 1, 2 print((%s)())", want[0], want[1], f.Source))
		if got != "1\t2\t3\n" {
			t.Errorf("the function returns %q", got)
		}
	}
}

func TestConstantsOfTheFFIAreRefused(t *testing.T) {
	_, err := luajit.Translate(runLuaJIT(t, "", "-e", "io.write(string.dump(function() return 1LL end))"))
	if err == nil || !strings.Contains(err.Error(), "1LL") {
		t.Errorf("got %v", err)
	}
}

// The translation of each conformance script prints in LuaJIT what its bytecode does.
func TestConformanceScripts(t *testing.T) {
	for _, path := range glob(t, "../../../spec/command/testdata/conformance/lua/*.lua") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			folder, name := t.TempDir(), filepath.Base(path)
			run := func(content string) []string {
				if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666); err != nil {
					t.Fatal(err)
				}
				return strings.Split(runLuaJIT(t, folder, name), "\n")
			}
			run(read(t, path))
			dump := runLuaJIT(t, folder, "-bg", name, "-")
			want, got := run(dump), run(chunk(translate(t, dump)))
			if len(got) != len(want) {
				t.Fatalf("%d lines, want %d", len(got), len(want))
			}
			for i := range want {
				if got[i] != want[i] {
					t.Errorf("got  %s\nwant %s", got[i], want[i])
				}
			}
		})
	}
}

func TestDamageIsRefused(t *testing.T) {
	dump := read(t, "testdata/2.1.bin")
	for n := range len(dump) {
		if _, err := luajit.Translate(dump[:n]); err == nil {
			t.Fatalf("the first %d bytes were accepted", n)
		}
	}
	// One stripped function with two registers, around these instructions.
	const ret = "\x4b\x00\x01\x00"
	for code, want := range map[string]string{
		"\x12\x00\x02\x00" + ret:                 "at byte 13: register 2 of 2",
		"\x27\x00\x00\x00" + ret:                 "constant 0 of 0",
		"\x2d\x00\x00\x00" + ret:                 "upvalue 0 of 0",
		"\x58\x00\xfe\x7f" + ret:                 "leads out of its function",
		"\x12\x00\x01\x00":                       "leads out of its function",
		"\x00\x00\x01\x00" + ret:                 "a test has no jump",
		"\x49\x00\x00\x00":                       "used and not made",
		"\x42\x00\x01\x00" + ret:                 "made and not used",
		"\x47\x00\x00\x02" + ret:                 "'...' in a function that has none",
		"\x42\x01\x01\x00\x3f\x01\x00\x00" + ret: "number 0 of 0",
		"\x5f\x00\x00\x00" + ret:                 "instruction 95",
	} {
		dump := fmt.Sprintf("\x1bLJ\x02\x02%c\x00\x00\x02\x00\x00\x00%c%s\x00", 7+len(code), len(code)/4, code)
		if _, err := luajit.Translate(dump); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", code, err, want)
		}
	}
}

// Whatever is accepted compiles, and runs or fails as a script does.
func FuzzTranslate(f *testing.F) {
	for _, path := range glob(f, "testdata/*.bin") {
		f.Add(read(f, path))
	}
	f.Fuzz(func(t *testing.T, dump string) {
		translated, err := luajit.Translate(dump)
		if err != nil {
			return
		}
		program, err := vm.Compile("=fuzz", chunk(translated))
		if err != nil {
			// The compiler has limits of its own, which a translation may pass.
			if strings.Contains(err.Error(), " near ") || strings.Contains(err.Error(), "label") {
				t.Fatalf("%v in\n%s", err, translated.Source)
			}
			return
		}
		m, err := vm.New(vm.Options{Deny: host.Files | host.Processes | host.Environment, MaxSteps: 1e5, MaxAlloc: 1 << 20, Stdin: strings.NewReader(""), Stdout: t.Output()})
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		_, _ = m.Run(t.Context(), program)
	})
}
