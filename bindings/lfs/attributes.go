package lfs

import (
	"fmt"
	"io/fs"
	"os"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/sig"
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
	dev, ino, nlink, uid, gid, rdev, access, change, blocks, blksize lua.LNumber
}

type attribute struct {
	name  string
	value lua.LValue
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
		{"mode", lua.LString(kind(info.Mode()))}, {"size", lua.LNumber(info.Size())},
		{"modification", lua.LNumber(info.ModTime().Unix())}, {"access", d.access}, {"change", d.change},
		{"permissions", lua.LString(info.Mode().Perm().String()[1:])}, {"uid", d.uid}, {"gid", d.gid},
		{"dev", d.dev}, {"ino", d.ino}, {"nlink", d.nlink}, {"rdev", d.rdev}, {"blocks", d.blocks}, {"blksize", d.blksize},
	}
	if info.Mode()&fs.ModeSymlink != 0 || c.String(1) == "target" {
		target, err := os.Readlink(path)
		if err != nil {
			return companion.Outcome(c, "could not obtain link target: ", err)
		}
		all = append(all, attribute{"target", lua.LString(target)})
	}
	if request, ok := c.Value(1).(lua.LString); ok {
		for _, a := range all {
			if a.name == string(request) {
				return c.Return(a.value)
			}
		}
		return fmt.Errorf("invalid attribute name '%s'", request)
	}
	table := c.Table(1)
	if table == nil {
		table = c.L.CreateTable(0, len(all))
	}
	for _, a := range all {
		table.RawSetString(a.name, a.value)
	}
	return c.Return(table)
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
