package rocks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Torch7's rocks say what they install in CMake. This file follows the commands
// that make lists of files and install them, and passes over all others. Nothing
// is ever found on the machine, so a branch for CUDA or a C library is not taken.

const (
	cmakeFile = "CMakeLists.txt"
	// The rock's folder and the store, as CMake's variables name them.
	sourceRoot, storeRoot = "/source", "/store"
	// maxEffort bounds the bytes expanded and the commands and files visited, all told.
	maxEffort  = 20 << 20
	maxNesting = 50
)

var errTooComplex = errors.New("this takes too many steps to follow")

type cmake struct {
	files           fs.FS
	layout          *layout
	variables       map[string]string
	folder          string // of the file being read
	effort, nesting int
}

func readCMake(ctx context.Context, files fs.FS, l *layout) error {
	c := &cmake{files: files, layout: l, variables: map[string]string{
		"CMAKE_SOURCE_DIR": sourceRoot, "PROJECT_SOURCE_DIR": sourceRoot, "UNIX": "1",
		"LUADIR": storeRoot, "LUA_PATH": storeRoot, "Torch_INSTALL_LUA_PATH": storeRoot, "Torch_INSTALL_LUA_PATH_SUBDIR": storeRoot,
	}}
	return c.enter(ctx, sourceRoot)
}

// enter reads the CMake file of a folder, in a scope of its own.
func (c *cmake) enter(ctx context.Context, folder string) error {
	name := inRock(path.Join(folder, cmakeFile))
	text, err := readFile(c.files, name, maxScript)
	if err != nil {
		return err
	}
	defer func(variables map[string]string, folder string) { c.variables, c.folder = variables, folder }(c.variables, c.folder)
	c.variables, c.folder = maps.Clone(c.variables), folder
	c.variables["CMAKE_CURRENT_SOURCE_DIR"], c.variables["CMAKE_CURRENT_LIST_DIR"] = folder, folder
	c.effort += len(text) + len(c.variables)
	commands, err := parseCMake(string(text))
	if err == nil {
		err = c.run(ctx, commands)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s:%w", name, err)
	}
	return err
}

// inRock returns a path as the rock's files know it. One outside them stays absolute.
func inRock(absolute string) string {
	if absolute == sourceRoot {
		return "."
	}
	return strings.TrimPrefix(absolute, sourceRoot+"/")
}

func (c *cmake) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(c.folder, name)
}

var reference = regexp.MustCompile(`\$\{[^${}]*\}`)

func (c *cmake) expand(args []argument) (words []string) {
	for _, arg := range args {
		text := reference.ReplaceAllStringFunc(arg.text, func(name string) string {
			value := c.variables[name[2:len(name)-1]]
			if c.effort += len(value); c.effort > maxEffort {
				return ""
			}
			return value
		})
		if c.effort += len(arg.text); arg.quoted {
			words = append(words, text)
		} else {
			words = append(words, items(text)...)
		}
	}
	return words
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ';' })
}

func (c *cmake) run(ctx context.Context, commands []command) (err error) {
	c.nesting++
	defer func() { c.nesting-- }()
	for len(commands) > 0 && err == nil {
		first, body := commands[0], []command(nil)
		commands = commands[1:]
		if slices.Contains([]string{"if", "foreach", "while", "macro", "function"}, first.name) {
			body, commands = blockOf(first.name, commands)
		}
		args := c.expand(first.args)
		if c.effort += 16 + len(body); c.effort > maxEffort || c.nesting > maxNesting {
			return fmt.Errorf("%d: %w", first.line, errTooComplex)
		}
		switch {
		case len(args) == 0:
		case first.name == "if":
			err = c.run(ctx, c.branch(args, body))
		case first.name == "foreach":
			err = c.loop(ctx, args[0], args[1:], body)
		case first.name == "add_subdirectory":
			// One that is missing is a submodule, which holds other people's C.
			if _, missing := fs.Stat(c.files, inRock(path.Join(c.absolute(args[0]), cmakeFile))); missing == nil {
				if err = c.enter(ctx, c.absolute(args[0])); err != nil {
					err = fmt.Errorf("%d: %w", first.line, err)
				}
			}
		default:
			c.do(first.name, args)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return err
}

func (c *cmake) loop(ctx context.Context, variable string, values []string, body []command) error {
	if len(values) == 3 && values[0] == "IN" && values[1] == "LISTS" {
		values = items(c.variables[values[2]])
	}
	for _, value := range values {
		c.variables[variable], c.effort = value, c.effort+1
		if err := c.run(ctx, body); err != nil {
			return err
		}
	}
	return nil
}

// branch returns the part of an if's body that is to be run.
func (c *cmake) branch(condition []string, body []command) []command {
	taken, start, depth := c.holds(condition), 0, 0
	for i, command := range body {
		switch {
		case command.name == "if":
			depth++
		case command.name == "endif":
			depth--
		case depth > 0 || command.name != "else" && command.name != "elseif":
		case taken:
			return body[start:i]
		default:
			taken, start = command.name == "else" || c.holds(c.expand(command.args)), i+1
		}
	}
	if !taken {
		return nil
	}
	return body[start:]
}

// holds knows a variable and its negation. Any other condition is false.
func (c *cmake) holds(condition []string) bool {
	if len(condition) == 2 && condition[0] == "NOT" {
		return !c.holds(condition[1:])
	}
	return len(condition) == 1 && !slices.Contains([]string{"", "0", "OFF", "NO", "FALSE"}, strings.ToUpper(c.variables[condition[0]]))
}

// do carries out a command that holds no others.
func (c *cmake) do(name string, args []string) {
	set := func(variable string, values ...string) { c.variables[variable] = strings.Join(values, ";") }
	switch n := len(args); {
	case name == "set":
		set(args[0], args[1:]...)
	case name == "project":
		set("PROJECT_NAME", args[0])
	case name == "list" && n > 1 && args[0] == "APPEND":
		c.effort += len(c.variables[args[1]])
		set(args[1], append(items(c.variables[args[1]]), args[2:]...)...)
	case name == "list" && n > 1 && args[0] == "REMOVE_ITEM":
		if c.effort += len(c.variables[args[1]]) * n; c.effort <= maxEffort {
			set(args[1], slices.DeleteFunc(items(c.variables[args[1]]), func(item string) bool { return slices.Contains(args[2:], item) })...)
		}
	case name == "file" && n > 1 && strings.HasPrefix(args[0], "GLOB"):
		set(args[1], c.glob(args[2:], args[0] == "GLOB_RECURSE")...)
	case name == "get_filename_component" && n > 2 && (args[2] == "PATH" || args[2] == "DIRECTORY"):
		set(args[0], path.Dir(args[1]))
	case name == "add_library" || name == "cuda_add_library":
		c.leaveOut(args[0])
	case name == "add_torch_package" && n > 2:
		if c.layout.name == "" {
			c.layout.name = args[0]
		}
		if args[1] != "" {
			c.leaveOut(args[0])
		}
		c.install("FILES", items(args[2]), path.Join(storeRoot, args[0]))
	case name == "install":
		if i := slices.Index(args, "DESTINATION"); i > 0 && i < n-1 {
			c.install(args[0], args[1:i], args[i+1])
		}
	}
}

func (c *cmake) leaveOut(library string) {
	if name := "lib" + library; !slices.Contains(c.layout.native, name) {
		c.layout.native = append(c.layout.native, name)
	}
}

// below lists the files in a folder, or in it and those within it.
func (c *cmake) below(folder string, recursive bool) (found []string) {
	top := inRock(folder)
	// A folder that cannot be read holds nothing, as it does for CMake.
	_ = fs.WalkDir(c.files, top, func(file string, entry fs.DirEntry, err error) error {
		switch c.effort += 64; {
		case err != nil || c.effort > maxEffort:
			return fs.SkipAll
		case !entry.IsDir():
			found = append(found, path.Join(sourceRoot, file))
		case file != top && (!recursive || entry.Name() == ".git"):
			return fs.SkipDir
		}
		return nil
	})
	return found
}

func (c *cmake) glob(patterns []string, recursive bool) (found []string) {
	prefix := ""
	if len(patterns) > 1 && patterns[0] == "RELATIVE" {
		prefix, patterns = c.absolute(patterns[1])+"/", patterns[2:]
	}
	for _, pattern := range patterns {
		pattern = c.absolute(pattern)
		for _, file := range c.below(path.Dir(pattern), recursive) {
			if matches, _ := path.Match(path.Base(pattern), path.Base(file)); matches {
				found = append(found, strings.TrimPrefix(file, prefix))
			}
		}
	}
	return found
}

// install notes FILES, or the contents of each DIRECTORY, if they go into the store.
func (c *cmake) install(kind string, names []string, destination string) {
	note := func(source, name string) {
		if place, ok := strings.CutPrefix(path.Join(destination, name), storeRoot+"/"); ok {
			c.layout.sources[place] = inRock(source)
		}
	}
	for _, name := range names {
		switch source := c.absolute(name); kind {
		case "FILES":
			note(source, path.Base(source))
		case "DIRECTORY":
			base := path.Dir(source)
			if strings.HasSuffix(name, "/") {
				base = source // the folder's contents, and not the folder
			}
			for _, file := range c.below(source, true) {
				note(file, strings.TrimPrefix(file, base))
			}
		}
	}
}
