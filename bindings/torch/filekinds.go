package torch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/wicklua/wick/bindings/internal/serial"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/machine"
)

func diskFileClass() sig.Class {
	bigEndianCPU := binary.NativeEndian.Uint16([]byte{0, 1}) == 1
	constant := func(answer bool) []sig.Form {
		return sig.One("", func(c *sig.Call) error { return c.ReturnBool(answer) })
	}
	return sig.Class{
		Name:   serial.DiskFile,
		Parent: "torch.File",
		Doc:    "Opens a file to read ('r'), to write afresh ('w') or for both ('rw'). If quiet, a failure gives nil.",
		New: sig.One("path:string [mode:string='r'] [quiet:bool=false]", func(c *sig.Call) error {
			return openFile(c, serial.DiskFile, (*host.Runtime).Open)
		}),
		Methods: []sig.Func{
			formatSetting("bigEndianEncoding", "Puts the high byte of a binary number first.", func(f *t7.Format) { f.BigEndian = true }),
			formatSetting("littleEndianEncoding", "Puts the low byte of a binary number first.", func(f *t7.Format) { f.BigEndian = false }),
			formatSetting("nativeEndianEncoding", "Orders bytes as this processor does.", func(f *t7.Format) { f.BigEndian = bigEndianCPU }),
			{Name: "isBigEndianCPU", Doc: "Tells whether this processor puts the high byte first.", Static: true, Forms: constant(bigEndianCPU)},
			{Name: "isLittleEndianCPU", Doc: "Tells whether this processor puts the low byte first.", Static: true, Forms: constant(!bigEndianCPU)},
			longSizeMethod(),
			fileSetting("noBuffer", "Passes each write on at once.", func(f *serial.File) { f.Unbuffered = true }),
			fileText(func(f *serial.File) string { return " on <" + f.Name + ">" }, "mode"),
		},
	}
}

func pipeFileClass() sig.Class {
	return sig.Class{
		Name:   serial.PipeFile,
		Parent: serial.DiskFile,
		Doc:    "Starts a shell command, to read its output ('r') or write its input ('w'). If quiet, a failure gives nil.",
		New: sig.One("command:string [mode:string='r'] [quiet:bool=false]", func(c *sig.Call) error {
			if c.String(1) == "rw" {
				return errors.New("file mode should be 'r' or 'w'")
			}
			return openFile(c, serial.PipeFile, (*host.Runtime).Command)
		}),
		Methods: []sig.Func{fileText(func(f *serial.File) string { return " on <" + f.Name + ">" }, "mode:")},
	}
}

func memoryFileClass() sig.Class {
	return sig.Class{
		Name:   serial.MemoryFile,
		Parent: "torch.File",
		Doc:    "Makes a file in memory: an empty one, or one over a storage that ends with a zero.",
		New: sig.One("[storage:CharStorage] [mode:string='rw']", func(c *sig.Call) error {
			access, _, err := parseMode(c.String(1))
			if err != nil {
				return err
			}
			return c.ReturnObject(serial.OpenMemory(c.State, c.Storage(0), access))
		}),
		Methods: []sig.Func{
			{Name: "storage", Doc: "Returns the file's own storage: its data, and then a zero.",
				Forms: []sig.Form{onFile("file:torch.MemoryFile", func(c *sig.Call, f *serial.File) error { return c.ReturnObject(f.Storage()) })}},
			longSizeMethod(),
			fileText(func(*serial.File) string { return "" }, "mode:"),
		},
	}
}

func openFile(c *sig.Call, class string, open func(*host.Runtime, string, int) (host.Stream, error)) error {
	name, quiet := c.String(0), c.Bool(2)
	access, flags, err := parseMode(c.String(1))
	if err != nil {
		return err
	}
	if class == serial.PipeFile {
		flags &= os.O_WRONLY
	}
	stream, err := open((*host.Runtime)(c.Host), name, flags)
	switch {
	case err != nil && quiet && c.Env.Err() == nil:
		return c.Return(machine.Nil)
	case err != nil:
		return cannotOpen(name, access, err)
	}
	f := serial.Open(c.State, class, name, stream, access)
	f.Quiet = quiet
	return c.ReturnObject(f, nil)
}

// parseMode also returns the flags for os.OpenFile.
func parseMode(mode string) (serial.Access, int, error) {
	switch mode {
	case "r":
		return serial.Access{Read: true}, os.O_RDONLY, nil
	case "w":
		return serial.Access{Write: true}, os.O_WRONLY | os.O_CREATE | os.O_TRUNC, nil
	case "rw":
		return serial.Access{Read: true, Write: true}, os.O_RDWR | os.O_CREATE, nil
	}
	return serial.Access{}, 0, fmt.Errorf("file mode should be 'r', 'w' or 'rw', not %.20q", mode)
}

// modeText has a letter or a space for each kind of access.
func modeText(access serial.Access) string {
	text := []byte("  ")
	if access.Read {
		text[0] = 'r'
	}
	if access.Write {
		text[1] = 'w'
	}
	return string(text)
}

func longSizeMethod() sig.Func {
	return sig.Func{Name: "longSize", Doc: "Sets the bytes of a binary long to 4 or 8; 0 means 8.",
		Forms: []sig.Form{onFile("*file:torch.File [size:int=0]", func(c *sig.Call, f *serial.File) error {
			size, format := c.Int(1), f.Format()
			if size != 0 && size != 4 && size != 8 {
				return fmt.Errorf("invalid long size %d: it is 0, 4 or 8", size)
			}
			format.Long32 = size == 4
			f.SetFormat(format)
			return nil
		})}}
}

// fileText is __tostring__, whose punctuation Torch7 varies by class.
func fileText(subject func(*serial.File) string, modeLabel string) sig.Func {
	return sig.Func{Name: "__tostring__", Doc: "Says what the file is, whether it is open, and its mode.",
		Forms: []sig.Form{onFile("file:torch.File", func(c *sig.Call, f *serial.File) error {
			status := "open"
			if f.Closed() {
				status = "closed"
			}
			return c.ReturnString(fmt.Sprintf("%s%s [status: %s -- %s %s]", f.TypeName(), subject(f), status, modeLabel, modeText(f.Access)))
		})}}
}
