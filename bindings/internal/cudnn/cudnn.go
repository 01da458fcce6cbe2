// Package cudnn is the classes of cudnn's layers. They come with the module nn,
// since a model that was saved on a GPU loads with no require.
package cudnn

import (
	"embed"
	"sync"

	"github.com/wicklua/wick/bindings/internal/scripted"
	"github.com/wicklua/wick/vm/machine"
)

// Install lets a new VM find the classes, and require them as cudnn.classes.
func Install(L *machine.Thread) { folder().Install(L) }

//go:embed lua
var sources embed.FS

var folder = sync.OnceValue(func() *scripted.Folder {
	return scripted.New(sources, map[string]string{"cudnn.": "cudnn.classes"})
})
