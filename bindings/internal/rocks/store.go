// Package rocks installs Lua packages that have LuaRocks' or Torch7's layout,
// by copying their Lua files into one folder. It runs nothing of theirs.
//
// A [Store] is that folder, with a manifest in it that says which rock each file
// came from. Every change is made to a copy of the folder, which then takes the
// place of the old one. So a change that fails leaves no trace.
package rocks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Store is a folder of installed rocks, for package.path.
type Store struct {
	// Folder need not exist yet.
	Folder string
	// ReadSpec turns the text of a rockspec, which is Lua, into data. Only
	// [Store.Install] needs it.
	ReadSpec func(ctx context.Context, name, text string) (Spec, error)
}

// Home returns the user's own folder of rocks.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".wick", "lua"), err
}

// Rock is what the manifest records of one rock.
type Rock struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Source is a folder or a URL, and Commit what was taken from the latter.
	Source string `json:"source"`
	Commit string `json:"commit,omitempty"`
	// Needs are the rocks that it depends on, but for those that are built in.
	Needs []string `json:"needs,omitempty"`
	// Files lie in the store, and are written with slashes.
	Files []string `json:"files"`
	// LeftOut names its parts in C.
	LeftOut []string `json:"leftOut,omitempty"`
}

const (
	manifestName    = "rocks.json"
	manifestVersion = 1
)

type manifest struct {
	Version int    `json:"version"`
	Rocks   []Rock `json:"rocks"`
}

// List returns the installed rocks, in the order of their names.
func (s Store) List() ([]Rock, error) {
	file := filepath.Join(s.Folder, manifestName)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if m.Version != manifestVersion {
		return nil, fmt.Errorf("%s has version %d, and this wick reads version %d", file, m.Version, manifestVersion)
	}
	return m.Rocks, nil
}

// Remove deletes rocks. It refuses to leave one without a rock that it needs.
func (s Store) Remove(ctx context.Context, names ...string) error {
	return s.change(ctx, func(d *draft) error {
		var removed []string
		for _, name := range names {
			if k, ok := lookUp(name); ok && indexOf(d.rocks, name) < 0 {
				name = k.name
			}
			if indexOf(d.rocks, name) < 0 {
				return fmt.Errorf("%s is not installed", name)
			}
			if err := d.remove(name); err != nil {
				return err
			}
			removed = append(removed, strings.ToLower(name))
		}
		for _, rock := range d.rocks {
			if i := slices.IndexFunc(rock.Needs, func(need string) bool { return slices.Contains(removed, need) }); i >= 0 {
				return fmt.Errorf("%s needs %s; name both to remove them", rock.Name, rock.Needs[i])
			}
		}
		return nil
	})
}

func indexOf(rocks []Rock, name string) int {
	return slices.IndexFunc(rocks, func(r Rock) bool { return strings.EqualFold(r.Name, name) })
}

// A draft is the next state of a store.
type draft struct {
	root  *os.Root
	rocks []Rock
}

func (d *draft) remove(name string) error {
	i := indexOf(d.rocks, name)
	if i < 0 {
		return nil
	}
	for _, file := range d.rocks[i].Files {
		if err := d.root.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// A folder goes with its last file.
		for folder := path.Dir(file); folder != "." && d.root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
	}
	d.rocks = slices.Delete(d.rocks, i, i+1)
	return nil
}

// add puts a rock in the place of any earlier one of its name.
func (d *draft) add(u *unpacked) error {
	if err := d.remove(u.Name); err != nil {
		return err
	}
	for _, file := range u.Files {
		if i := slices.IndexFunc(d.rocks, func(r Rock) bool { return slices.Contains(r.Files, file) }); i >= 0 {
			return fmt.Errorf("%s and %s both have %s", u.Name, d.rocks[i].Name, file)
		}
		if _, err := d.root.Lstat(file); err == nil || file == manifestName {
			return fmt.Errorf("%s would overwrite %s, which no rock installed", u.Name, file)
		}
		if err := d.root.MkdirAll(path.Dir(file), 0o777); err != nil {
			return err
		}
		if err := d.root.WriteFile(file, u.contents[file], 0o666); err != nil {
			return err
		}
	}
	d.rocks = append(d.rocks, u.Rock)
	return nil
}

// patience is how long another change may take. It only copies files.
const patience = 10 * time.Second

// claim makes the folder of a draft, which is also the lock on the store.
func claim(ctx context.Context, folder string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return err
	}
	for start := time.Now(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if err := os.Mkdir(folder, 0o777); !errors.Is(err, fs.ErrExist) {
			return err
		}
		if time.Since(start) > patience {
			return fmt.Errorf("another install is under way; if none is, delete %s", folder)
		}
	}
	return ctx.Err()
}

func (s Store) change(ctx context.Context, edit func(*draft) error) error {
	if target, err := filepath.EvalSymlinks(s.Folder); err == nil {
		s.Folder = target // the link stays, and what it leads to is replaced
	}
	work := s.Folder + ".work"
	if err := claim(ctx, work); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	next, previous := filepath.Join(work, "next"), s.Folder+".old"

	// A change that was killed between its two renames left the store aside.
	if _, err := os.Stat(s.Folder); errors.Is(err, fs.ErrNotExist) && os.Rename(previous, s.Folder) != nil {
		if err := os.Mkdir(s.Folder, 0o777); err != nil {
			return err
		}
		defer os.Remove(s.Folder) // unless the change fills it
	}
	if err := cmp.Or(s.prepare(next, edit), ctx.Err()); err != nil {
		return err
	}
	if err := os.RemoveAll(previous); err != nil {
		return err
	}
	if err := os.Rename(s.Folder, previous); err != nil {
		return err
	}
	if err := os.Rename(next, s.Folder); err != nil {
		return errors.Join(err, os.Rename(previous, s.Folder))
	}
	return os.RemoveAll(previous)
}

// prepare makes an edited copy of the store in a new folder.
func (s Store) prepare(folder string, edit func(*draft) error) error {
	rocks, err := s.List()
	if err != nil {
		return err
	}
	if err := os.CopyFS(folder, os.DirFS(s.Folder)); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	d := &draft{root, rocks}
	if err := edit(d); err != nil {
		return err
	}
	slices.SortFunc(d.rocks, func(a, b Rock) int { return cmp.Compare(a.Name, b.Name) })
	text, err := json.MarshalIndent(manifest{manifestVersion, d.rocks}, "", " ")
	if err != nil {
		return err
	}
	return root.WriteFile(manifestName, text, 0o666)
}
