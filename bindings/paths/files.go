package paths

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func fileFunctions() []sig.Func {
	fn := func(name, params, doc string, body func(*sig.Call) error) sig.Func {
		return sig.Function(name, params, doc, companion.Needing(machine.Files, body))
	}
	return []sig.Func{
		fn("filep", "path:string", "Tells whether something other than a folder is at path.",
			func(c *sig.Call) error { return c.ReturnBool(isFile(c.String(0))) }),
		fn("dirp", "path:string", "Tells whether a folder is at path.",
			func(c *sig.Call) error { return c.ReturnBool(isFolder(c.String(0))) }),
		fn("dir", "folder:string", "Returns the sorted names in a folder, after '.' and '..', or nil if it cannot be read.", dir),
		fn("files", "folder:string [filter:string|function]",
			"Returns an iterator over the names in a folder that match a pattern, or that a function accepts.", files),
		fn("iterdirs", "folder:string", "Returns an iterator over the names of the folders in a folder.", entries(isFolder)),
		fn("iterfiles", "folder:string", "Returns an iterator over the names of the files in a folder.", entries(isFile)),
		fn("mkdir", "path:string", "Creates a folder and its parents, or returns nil and a message.", mkdir),
		fn("rmdir", "path:string", "Deletes an empty folder, or returns nil and a message.",
			func(c *sig.Call) error { return companion.Outcome(c, c.String(0)+": ", syscall.Rmdir(c.String(0))) }),
		fn("rmall", "path:string [confirm:any]",
			"Deletes a file, or a folder with all that is in it, if confirm is 'yes'. It does not follow links.", rmall),
		fn("tmpname", "", "Returns an unused name for a temporary file, which is deleted when the VM closes.", tmpname),
		fn("execdir", "", "Returns the folder of the running program.", func(c *sig.Call) error {
			program, err := os.Executable()
			if err != nil {
				return c.Return(machine.Nil)
			}
			return returnResolved(c, program, "..")
		}),
		fn("findprogram", "names:...", "Returns the path of the first of the named programs that is on PATH, or nil.",
			companion.Needing(machine.Environment, findProgram)),
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func dir(c *sig.Call) error {
	names, err := companion.List(c.Host, c.String(0))
	if err != nil {
		c.L.Push(machine.Nil)
		return c.Host.Interrupted()
	}
	list := machine.NewTable(len(names), 0)
	for i, name := range names {
		list.SetInt(i+1, machine.String(name))
	}
	return c.Return(list.Value())
}

// iterate returns an iterator over the names in the folder that is parameter
// 0. One that cannot be read has none.
func iterate(c *sig.Call, accept func(L *machine.Thread, name string) bool) error {
	runtime := c.Host
	names, _ := companion.List(runtime, c.String(0))
	c.L.Push(machine.NewIterator(func(L *machine.Thread) int {
		for len(names) > 0 {
			if err := runtime.Interrupted(); err != nil {
				L.Raise(err)
			}
			name := names[0]
			if names = names[1:]; accept(L, name) {
				L.Push(machine.String(name))
				return 1
			}
		}
		L.Push(machine.Nil)
		return 1
	}).Value())
	return runtime.Interrupted()
}

func files(c *sig.Call) error {
	filter, find := c.Value(1), luacall.Member(c.L, "string", "find")
	return iterate(c, func(L *machine.Thread, name string) bool {
		verdict := machine.True
		switch filter.Kind() {
		case machine.StringKind:
			verdict = L.CallFirst(find, machine.String(name), filter)
		case machine.FunctionKind:
			verdict = L.CallFirst(filter, machine.String(name))
		}
		return verdict.Truth()
	})
}

func entries(wanted func(path string) bool) func(*sig.Call) error {
	return func(c *sig.Call) error {
		folder := c.String(0)
		return iterate(c, func(_ *machine.Thread, name string) bool {
			return name != "." && name != ".." && wanted(folder+"/"+name)
		})
	}
}

func mkdir(c *sig.Call) error {
	path := c.String(0)
	parent, _ := split(path)
	err := os.MkdirAll(parent, 0o777)
	if err == nil {
		err = os.Mkdir(path, 0o777)
	}
	return companion.Outcome(c, path+": ", err)
}

func rmall(c *sig.Call) error {
	if !c.Value(1).Is(machine.String("yes")) {
		return c.Return(machine.Nil, machine.String("missing second argument ('yes')"))
	}
	if _, err := os.Lstat(c.String(0)); err != nil {
		return c.Return(machine.Nil, machine.String("not a file or directory"), c.Value(0))
	}
	failed, err := removeTree(c.Host, c.String(0))
	return companion.Outcome(c, failed+": ", err)
}

// removeTree is an os.RemoveAll that notices cancellation, and says where it failed.
func removeTree(r *machine.Runtime, path string) (string, error) {
	if err := r.Interrupted(); err != nil {
		return path, err
	}
	// A slash at the end would lead through a link.
	if info, err := os.Lstat(filepath.Clean(path)); err == nil && info.IsDir() {
		names, err := companion.List(r, path)
		if err != nil {
			return path, err
		}
		for _, name := range names[2:] {
			if failed, err := removeTree(r, path+"/"+name); err != nil {
				return failed, err
			}
		}
	}
	return path, os.Remove(path)
}

func tmpname(c *sig.Call) error {
	name := filepath.Join(os.TempDir(), "luatmp"+rand.Text())
	c.Host.OnClose(func() { _ = os.Remove(name) }) // The script may never have made the file.
	return c.ReturnString(name)
}

func findProgram(c *sig.Call) error {
	for _, name := range c.Rest() {
		if path, err := exec.LookPath(name.Text()); err == nil {
			return returnResolved(c, path)
		}
	}
	return c.Return(machine.Nil)
}
