package paths

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func nameFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("basename", "path:string [suffix:string]",
			"Returns the last part of a path, without the extension if that is suffix.", basename),
		sig.Function("dirname", "path:string", "Returns a path without its last part.", func(c *sig.Call) error {
			folder, _ := split(c.String(0))
			return c.ReturnString(folder)
		}),
		sig.Function("extname", "path:string", "Returns what follows the last dot, or nothing if there is none.",
			func(c *sig.Call) error {
				if dot := strings.LastIndexByte(c.String(0), '.'); dot >= 0 {
					return c.ReturnString(c.String(0)[dot+1:])
				}
				return nil
			}),
		sig.Function("concat", "parts:...",
			"Returns the absolute path that is reached by following each part in turn from the current folder.", concat),
		sig.Function("cwd", "", "Returns the current folder.", func(c *sig.Call) error { return returnResolved(c) }),
	}
}

// split cuts a path before its last part. Unlike path.Split, it ignores
// slashes at the end and cleans nothing.
func split(path string) (folder, last string) {
	path = filepath.ToSlash(path)
	trimmed := strings.TrimRight(path, "/")
	slash := strings.LastIndexByte(trimmed, '/')
	switch {
	case trimmed == "":
		return cmp.Or(path, "."), ""
	case slash < 0:
		return ".", trimmed
	}
	return trimmed[:max(slash, len(filepath.VolumeName(path))+1)], trimmed[slash+1:]
}

func basename(c *sig.Call) error {
	_, name := split(c.String(0))
	if extension := strings.TrimPrefix(c.String(1), "."); extension != "" {
		name = strings.TrimSuffix(name, "."+extension)
	}
	return c.ReturnString(name)
}

func concat(c *sig.Call) error {
	var parts []string
	for i, part := range c.Rest() {
		if !part.IsText() {
			return fmt.Errorf("bad argument #%d (string expected, got %s)", i+1, part.Kind())
		}
		parts = append(parts, c.L.ToString(part))
	}
	return returnResolved(c, parts...)
}

func returnResolved(c *sig.Call, parts ...string) error {
	path, err := resolve(c.Host, parts...)
	if err != nil {
		return err
	}
	return c.ReturnString(path)
}

// resolve joins parts from the last absolute one on, or else to the current folder.
func resolve(r *machine.Runtime, parts ...string) (string, error) {
	for i := len(parts) - 1; i >= 0; i-- {
		if filepath.IsAbs(parts[i]) {
			return filepath.ToSlash(filepath.Join(parts[i:]...)), nil
		}
	}
	if err := r.Permit(machine.Files); err != nil {
		return "", err
	}
	// os.Getwd would follow $PWD through links, from where ".." leads elsewhere.
	folder, err := syscall.Getwd()
	if err != nil {
		return "", fmt.Errorf("cannot find the current folder: %w", err)
	}
	return filepath.ToSlash(filepath.Join(folder, filepath.Join(parts...))), nil
}
