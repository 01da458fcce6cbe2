package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/wicklua/wick/core/atomicfile"
)

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// expect checks the file's content, and that no temporary file is beside it.
func expect(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("the file holds %q (%v), want %q", got, err, want)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestTheOldFileIsWholeUntilTheEnd(t *testing.T) {
	path, large := oldFile(t), strings.Repeat("new", 1<<16)
	err := atomicfile.Save(nil, path, func(w io.Writer) error {
		err := writing(large)(w)
		if during, _ := os.ReadFile(path); string(during) != "old" {
			t.Errorf("a kill now would leave %d bytes", len(during))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, path, large)
}

func TestAFailureChangesNothing(t *testing.T) {
	path, failure := oldFile(t), errors.New("no")
	err := atomicfile.Save(nil, path, func(w io.Writer) error { return errors.Join(writing("half")(w), failure) })
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
	expect(t, path, "old")
}

func TestAPanicChangesNothing(t *testing.T) {
	path := oldFile(t)
	defer func() {
		if recover() == nil {
			t.Error("the panic was swallowed")
		}
		expect(t, path, "old")
	}()
	_ = atomicfile.Save(nil, path, func(io.Writer) error { panic("no") })
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither by default")
	}
	path, link := oldFile(t), filepath.Join(t.TempDir(), "latest")
	if err := errors.Join(os.Symlink(path, link), atomicfile.Save(nil, link, writing("new"))); err != nil {
		t.Fatal(err)
	}
	expect(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is now %v (%v)", info, err)
	}
}

func TestErrorsNameTheUsersPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "model")
	err := atomicfile.Save(nil, path, writing("new"))
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestAFullDeviceIsAnError(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full")
	}
	if err := atomicfile.Save(nil, "/dev/full", writing("new")); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestAbandonLeavesNothingBehind(t *testing.T) {
	defer atomicfile.Resume()
	path := oldFile(t)
	during := atomicfile.Save(nil, path, func(w io.Writer) error {
		atomicfile.Abandon()
		expect(t, path, "old")
		return writing("new")(w)
	})
	if after := atomicfile.Save(nil, path, writing("new")); during == nil || after == nil {
		t.Errorf("saves went on: %v, %v", during, after)
	}
	expect(t, path, "old")
}

func TestADraftIsPublishedWhereItWasStarted(t *testing.T) {
	path := oldFile(t)
	for _, want := range []string{"old", "new"} {
		t.Chdir(filepath.Dir(path))
		d, err := atomicfile.Create(filepath.Base(path))
		if err != nil {
			t.Fatal(err)
		}
		t.Chdir(t.TempDir())
		back := make([]byte, 3)
		_, last := d.WriteAt([]byte("w"), 2)
		_, first := d.WriteAt([]byte("ne"), 0)
		if _, err = d.ReadAt(back, 0); want == "new" {
			err = errors.Join(err, d.Publish())
		}
		if d.Discard(); errors.Join(last, first, err) != nil || string(back) != "new" {
			t.Errorf("read %q: %v", back, errors.Join(last, first, err))
		}
		expect(t, path, want)
	}
}
