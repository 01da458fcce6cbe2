package rocks

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// newStore returns an empty store, whose rockspecs are words: a name, and then its dependencies.
func newStore(t *testing.T) Store {
	return Store{Folder: filepath.Join(t.TempDir(), "lua"), ReadSpec: func(_ context.Context, _, text string) (Spec, error) {
		words := strings.Fields(text)
		return Spec{Package: words[0], Dependencies: words[1:], Type: "builtin"}, nil
	}}
}

func newRock(t *testing.T, spec string, files ...string) string {
	folder := t.TempDir()
	for _, file := range append(files, "x-scm-1.rockspec") {
		file = filepath.Join(folder, file)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(spec), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func contents(s Store) string {
	var names []string
	for _, file := range (&cmake{files: os.DirFS(filepath.Dir(s.Folder))}).below(sourceRoot, true) {
		names = append(names, strings.TrimPrefix(file, sourceRoot+"/lua/"))
	}
	return strings.Join(names, " ")
}

func TestANameBringsItsCommitAndItsDependencies(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	defer func(real []known) { catalogue = real }(catalogue)
	catalogue = nil
	settings := "[user]\nname = Test\nemail = test@example.com\n"
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "config"))
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	for name, spec := range map[string]string{"a": "a torch b>=1 unheard", "b": "b a"} {
		folder := newRock(t, spec, name+".lua", "later.lua")
		settings += fmt.Sprintf("[url %q]\ninsteadOf = https://github.com/test/%s\n", filepath.ToSlash(folder), name)
		if err := os.WriteFile(os.Getenv("GIT_CONFIG_GLOBAL"), []byte(settings), 0o666); err != nil {
			t.Fatal(err)
		}
		for _, step := range []string{"init", "add . :!later.lua", "commit -m1", "add .", "commit -m2"} {
			must(git(t.Context(), folder, strings.Fields(step)...))
		}
		catalogue = append(catalogue, known{name, name, "test/" + name, must(git(t.Context(), folder, "rev-parse", "HEAD~"))})
	}
	s := newStore(t)
	outcome := must(s.Install(t.Context(), "a", "nn"))
	if got := fmt.Sprint(contents(s), outcome.Missing, outcome.BuiltIn); got != "a.lua b.lua rocks.json[unheard] [nn]" {
		t.Errorf("got %s", got)
	}
	if must(s.Install(t.Context(), "https://github.com/test/b")); contents(s) != "a.lua b.lua later.lua rocks.json" {
		t.Errorf("a URL gave %s, and not the head", contents(s))
	}
	s = newStore(t)
	if outcome = must(s.Install(t.Context(), newRock(t, "c a", "c.lua"))); !slices.Equal(outcome.Missing, []string{"a"}) {
		t.Errorf("a folder gave %s, with %v missing", contents(s), outcome.Missing)
	}
}

func TestAFailedChangeLeavesNoTrace(t *testing.T) {
	s := newStore(t)
	must(s.Install(t.Context(), newRock(t, "a", "a/old.lua"), newRock(t, "b a", "b.lua")))
	before, escaping := contents(s), newRock(t, "c")
	if err := os.Symlink(filepath.Join(s.Folder, "b.lua"), filepath.Join(escaping, "c.lua")); err != nil {
		t.Skip(err)
	}
	for source, want := range map[string]string{
		newRock(t, "c", "b.lua"): "c and b both have b.lua", newRock(t, "c", "c.c"): "all C", newRock(t, "../c", "c.lua"): "not the name",
		escaping: "escapes", t.TempDir(): "no rockspec", "nonesuch": "no known name",
	} {
		_, err := s.Install(t.Context(), newRock(t, "a", "new.lua"), source)
		if err == nil || !strings.Contains(err.Error(), want) || contents(s) != before {
			t.Errorf("got %v and %s, want %q", err, contents(s), want)
		}
	}
	if err := s.Remove(t.Context(), "a"); err == nil || contents(s) != before {
		t.Errorf("removing what b needs gave %v and %s", err, contents(s))
	}
	if must(s.Install(t.Context(), newRock(t, "a", "new.lua"))); contents(s) != "b.lua new.lua rocks.json" {
		t.Errorf("after an upgrade: %s", contents(s))
	}
	if err := s.Remove(t.Context(), "a", "B"); err != nil || contents(s) != "rocks.json" {
		t.Errorf("got %v and %s", err, contents(s))
	}
}

func TestInstallsAtOnceLoseNothing(t *testing.T) {
	s := newStore(t)
	var group sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		folder := newRock(t, name, name+".lua")
		group.Go(func() { must(s.Install(t.Context(), folder)) })
	}
	if group.Wait(); len(must(s.List())) != 3 {
		t.Errorf("got %s", contents(s))
	}
}

func TestVersion1OfTheManifestOpens(t *testing.T) {
	got := must(Store{Folder: "testdata/v1"}.List())
	if want := "[{dpnn scm-1 https://example.com/dpnn c0a8ca6 [moses] [dpnn/init.lua] [libdpnn]}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestPasswordsAreNotRecorded(t *testing.T) {
	if got := withoutSecrets("https://me:token@example.com/a"); got != "https://example.com/a" {
		t.Errorf("got %s", got)
	}
}
