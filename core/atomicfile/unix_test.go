//go:build unix

package atomicfile_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/work"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestAProtectedFileIsRefused(t *testing.T) {
	path, other := oldFile(t), oldFile(t)
	must(t, os.Chmod(path, 0o444))
	err := atomicfile.SaveAll(nil, atomicfile.File{Path: other, Write: writing("new")}, atomicfile.File{Path: path, Write: writing("new")})
	if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), path+": the file is write-protected") {
		t.Errorf("got %v", err)
	}
	expect(t, path, "old")
	expect(t, other, "old")
}

func TestLinksAreFollowedToAFileThatIsNotThere(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	// "deep/.." is a/, not the current folder.
	must(t, os.MkdirAll("a/b", 0o777), os.Mkdir("a/runs", 0o777), os.Symlink("a/b", "deep"),
		os.Symlink("deep/../runs/7", "best"), os.Symlink(filepath.Join(root, "best"), "latest"))
	must(t, atomicfile.Save(nil, "latest", writing("new")))
	expect(t, "a/runs/7", "new")
	if to, err := os.Readlink("best"); to != "deep/../runs/7" {
		t.Errorf("the link is now %q (%v)", to, err)
	}
}

func TestWhatIsNoFileIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("loop", "loop"), os.Symlink("absent/x", "nowhere"), os.Mkdir("folder", 0o777), os.WriteFile("file", nil, 0o666))
	for path, want := range map[string]error{
		"loop": syscall.ELOOP, "nowhere": syscall.ENOENT, "absent/": syscall.ENOENT, "folder": syscall.EISDIR, "file/": syscall.ENOTDIR,
	} {
		if err := atomicfile.Save(nil, path, writing("new")); !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestModeAndOwnersAreKept(t *testing.T) {
	path := oldFile(t)
	_ = os.Chown(path, 1234, 5678) // Only the superuser can; others keep their own.
	must(t, os.Chmod(path, 0o660))
	describe := func() string {
		info, err := os.Stat(path)
		must(t, err)
		ids := info.Sys().(*syscall.Stat_t)
		return fmt.Sprint(info.Mode(), ids.Uid, ids.Gid)
	}
	before := describe()
	must(t, atomicfile.Save(nil, path, func(io.Writer) error {
		drafts, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".wick-*"))
		if info, err := os.Stat(drafts[0]); err != nil || info.Mode() != 0o600 {
			t.Errorf("the temporary file is not private: %v (%v)", info, err)
		}
		return nil
	}))
	if after := describe(); after != before {
		t.Errorf("got %s, want %s", after, before)
	}
}

func TestADescriptorIsWrittenWhereItStands(t *testing.T) {
	path := oldFile(t)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer file.Close()
	must(t, atomicfile.Save(nil, fmt.Sprint("/dev/fd/", file.Fd()), writing(" and new")))
	expect(t, path, "old and new")
}

func TestAPipeGetsEverything(t *testing.T) {
	path, large := filepath.Join(t.TempDir(), "pipe"), strings.Repeat("new", 1<<17)
	must(t, syscall.Mkfifo(path, 0o600))
	done := make(chan error, 1)
	go func() { done <- atomicfile.Save(nil, path, writing(large)) }()
	expect(t, path, large)
	must(t, <-done)
}

func TestWaitingForAPipeCanBeCancelled(t *testing.T) {
	unopened := filepath.Join(t.TempDir(), "pipe")
	var ends [2]int
	must(t, syscall.Mkfifo(unopened, 0o600), syscall.Pipe(ends[:]))
	defer syscall.Close(ends[0])
	defer syscall.Close(ends[1])
	for _, path := range []string{unopened, fmt.Sprint("/dev/fd/", ends[1])} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		err := atomicfile.Save(&work.Env{Stop: ctx.Err}, path, writing(strings.Repeat("x", 1<<21)))
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
