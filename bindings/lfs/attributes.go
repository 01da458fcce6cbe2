package lfs

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func attributeFunctions() []sig.Func {
	const params = "path:string [request:string|table]"
	return []sig.Func{
		declare("attributes", params,
			"Returns a table of a file's mode, size, modification and the like, or the one requested, or nil and a message.",
			func(c *sig.Call) error { return attributes(c, os.Stat) }),
		declare("symlinkattributes", params, "Is lfs.attributes of a link itself, with its target.",
			func(c *sig.Call) error { return attributes(c, os.Lstat) }),
	}
}

// details are the attributes that fs.FileInfo lacks.
type details struct {
	dev, ino, nlink, uid, gid, rdev, access, change, blocks, blksize float64
}

type attribute struct {
	name  string
	value machine.Value
}

func attributes(c *sig.Call, stat func(string) (fs.FileInfo, error)) error {
	path := c.String(0)
	var d details
	info, err := stat(path)
	if err == nil {
		d, err = detailsOf(path, info)
	}
	if err != nil {
		return companion.Outcome(c, "cannot obtain information from file '"+path+"': ", err)
	}
	all := []attribute{
		{"mode", machine.String(kind(info.Mode()))}, {"size", machine.Number(float64(info.Size()))},
		{"modification", machine.Number(float64(info.ModTime().Unix()))}, {"access", machine.Number(d.access)}, {"change", machine.Number(d.change)},
		{"permissions", machine.String(info.Mode().Perm().String()[1:])}, {"uid", machine.Number(d.uid)}, {"gid", machine.Number(d.gid)},
		{"dev", machine.Number(d.dev)}, {"ino", machine.Number(d.ino)}, {"nlink", machine.Number(d.nlink)}, {"rdev", machine.Number(d.rdev)}, {"blocks", machine.Number(d.blocks)}, {"blksize", machine.Number(d.blksize)},
	}
	if info.Mode()&fs.ModeSymlink != 0 || c.String(1) == "target" {
		target, err := os.Readlink(path)
		if err != nil {
			return companion.Outcome(c, "could not obtain link target: ", err)
		}
		all = append(all, attribute{"target", machine.String(target)})
	}
	if request, ok := c.Value(1).AsString(); ok {
		for _, a := range all {
			if a.name == request {
				return c.Return(a.value)
			}
		}
		return fmt.Errorf("invalid attribute name '%s'", request)
	}
	table := c.Table(1)
	if table == nil {
		table = machine.NewTable(0, len(all))
	}
	for _, a := range all {
		table.SetString(a.name, a.value)
	}
	return c.Return(table.Value())
}

func kind(mode fs.FileMode) string {
	switch mode.Type() {
	case 0:
		return "file"
	case fs.ModeDir:
		return "directory"
	case fs.ModeSymlink:
		return "link"
	case fs.ModeSocket:
		return "socket"
	case fs.ModeNamedPipe:
		return "named pipe"
	case fs.ModeDevice | fs.ModeCharDevice:
		return "char device"
	case fs.ModeDevice:
		return "block device"
	}
	return "other"
}
