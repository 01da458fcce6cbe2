package rocks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Spec is what matters of a rockspec.
type Spec struct {
	Package, Version string
	// Dependencies are as it writes them, such as "torch >= 7.0".
	Dependencies []string
	// Type is build.type.
	Type string
	// Modules maps a module's name to its source, for build.modules and
	// build.install.lua. A source that is not one file is "".
	Modules map[string]string
}

// maxBytes is the most that one rock may install, and maxScript the longest rockspec or CMakeLists.txt.
const maxBytes, maxScript = 256 << 20, 1 << 20

// unpacked is a rock in memory.
type unpacked struct {
	Rock
	contents map[string][]byte // by the name in Files
}

// A layout says what a rock installs.
type layout struct {
	name    string            // the first package that CMake adds
	sources map[string]string // by the place in the store
	native  []string
}

var (
	rockName       = regexp.MustCompile(`^\w[\w.+-]*`)
	digits         = regexp.MustCompile(`\d+`)
	developmentTag = regexp.MustCompile(`-(scm|dev|git|cvs)-\d+\.rockspec$`)
)

// unpack reads the rock in a folder, and nothing outside that.
func (s Store) unpack(ctx context.Context, folder string) (*unpacked, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, spec := root.FS(), Spec{}
	if name := findSpec(files); name != "" {
		text, err := readFile(files, name, maxScript)
		if err == nil {
			spec, err = s.ReadSpec(ctx, name, string(text))
		}
		if err != nil {
			return nil, err
		}
	}
	l, err := layOut(ctx, files, spec)
	if err != nil {
		return nil, err
	}
	u := &unpacked{contents: map[string][]byte{}, Rock: Rock{
		Name: strings.ToLower(cmp.Or(spec.Package, l.name)), Version: spec.Version, Source: folder,
		Files: slices.Sorted(maps.Keys(l.sources)), LeftOut: l.native,
	}}
	switch {
	case u.Name == "":
		return nil, errors.New("found no rockspec that names a package, and no CMakeLists.txt that adds one")
	case rockName.FindString(u.Name) != u.Name:
		return nil, fmt.Errorf("%q is not the name of a rock", u.Name)
	case isBuiltIn(u.Name):
		return u, nil
	case !slices.ContainsFunc(u.Files, func(file string) bool { return path.Ext(file) == ".lua" }) && len(l.native) > 0:
		return nil, fmt.Errorf("it is all C (%s), which wick cannot run", strings.Join(l.native, ", "))
	case len(u.Files) == 0:
		return nil, fmt.Errorf("its build, of type %q, names no Lua files, and wick runs no build command", spec.Type)
	}
	for _, dependency := range spec.Dependencies {
		if name := strings.ToLower(rockName.FindString(strings.TrimSpace(dependency))); name != "" && !isBuiltIn(name) {
			u.Needs = append(u.Needs, name)
		}
	}
	room := int64(maxBytes)
	for _, file := range u.Files {
		if !fs.ValidPath(file) || !fs.ValidPath(l.sources[file]) {
			return nil, fmt.Errorf("copying %s to %s would leave the rock's folders", l.sources[file], file)
		}
		if u.contents[file], err = readFile(files, l.sources[file], room); err != nil {
			return nil, err
		}
		room -= int64(len(u.contents[file]))
	}
	return u, nil
}

func readFile(files fs.FS, name string, limit int64) ([]byte, error) {
	switch info, err := fs.Stat(files, name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is missing", name)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", name)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is too large: there is room for %d bytes", name, limit)
	}
	return fs.ReadFile(files, name)
}

// findSpec returns the rockspec for the head of development or else for the
// latest version, from the first folder that has any.
func findSpec(files fs.FS) string {
	rank := func(name string) string {
		padded := digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%09s", number) })
		return fmt.Sprint(developmentTag.MatchString(name), strings.ReplaceAll(padded, "-", " "))
	}
	for _, folder := range []string{".", "rocks", "rockspec", "rockspecs"} {
		if names, _ := fs.Glob(files, path.Join(folder, "*.rockspec")); len(names) > 0 {
			return slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		}
	}
	return ""
}

func layOut(ctx context.Context, files fs.FS, spec Spec) (*layout, error) {
	l := &layout{sources: map[string]string{}}
	for _, module := range slices.Sorted(maps.Keys(spec.Modules)) {
		l.addModule(module, spec.Modules[module])
	}
	isPlain := spec.Type == "builtin" || spec.Type == "module" || spec.Type == "" && spec.Package != ""
	if _, err := fs.Stat(files, cmakeFile); err == nil && !isPlain {
		return l, readCMake(ctx, files, l)
	}
	if isPlain && len(spec.Modules) == 0 {
		return l, l.discover(files)
	}
	return l, nil
}

func (l *layout) addModule(module, source string) {
	place := strings.ReplaceAll(module, ".", "/")
	switch {
	case path.Ext(source) != ".lua":
		l.native = append(l.native, module)
		return
	case path.Base(source) == "init.lua" && path.Base(place) != "init":
		place += "/init"
	}
	l.sources[place+".lua"] = path.Clean(source)
}

// discover finds the modules of a rockspec that lists none, where LuaRocks looks for them.
func (l *layout) discover(files fs.FS) error {
	top := "."
	for _, folder := range []string{"lib", "lua", "src"} {
		if info, err := fs.Stat(files, folder); err == nil && info.IsDir() {
			top = folder
		}
	}
	return fs.WalkDir(files, top, func(file string, entry fs.DirEntry, err error) error {
		switch place := strings.TrimPrefix(file, top+"/"); {
		case err != nil:
			return err
		case file != top && entry.IsDir() && (place[0] == '.' || slices.Contains([]string{"spec", "test", "tests", "lua_modules"}, place)):
			return fs.SkipDir
		case path.Ext(file) == ".lua" && place != "test.lua" && place != "tests.lua":
			l.sources[place] = file
		case path.Ext(file) == ".c":
			l.native = append(l.native, place)
		}
		return nil
	})
}
