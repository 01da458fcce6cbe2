package lfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func lockFunctions() []sig.Func {
	return []sig.Func{
		declare("lock", "file:any mode:'r'|'w' [start:int=0] [length:int=0]",
			"Locks an open file, or part of it, for reading or writing, or returns nil and a message.",
			func(c *sig.Call) error { return lock(c, c.String(1), c.Int(2), c.Int(3)) }),
		declare("unlock", "file:any [start:int=0] [length:int=0]", "Undoes lfs.lock.",
			func(c *sig.Call) error { return lock(c, "u", c.Int(1), c.Int(2)) }),
		declare("lock_dir", "path:string [stale:number]",
			"Creates lockfile.lfs in a folder and returns an object whose free removes it, or returns nil and a message.", lockFolder),
	}
}

func lock(c *sig.Call, mode string, start, length int) error {
	failure := fs.ErrInvalid
	if err := companion.Descriptor(c, 0, func(fd uintptr) {
		failure = lockRange(fd, mode, int64(start), int64(length))
	}); err != nil {
		return err
	}
	return companion.Outcome(c, "", failure)
}

func lockFolder(c *sig.Call) error {
	path, err := filepath.Abs(filepath.Join(c.String(0), "lockfile.lfs"))
	if err == nil {
		err = os.Symlink("lock", path)
	}
	if err != nil {
		return companion.Outcome(c, "", err)
	}
	// Once is enough: by a second time, the lock may be somebody else's.
	free := sync.OnceFunc(func() { _ = os.Remove(path) })
	c.Host.OnClose(free)
	return c.Return(object(c.L, map[string]machine.Native{"free": func(*machine.Thread) int {
		free()
		return 0
	}}).Value())
}
