package image

import (
	"errors"
	"fmt"

	"github.com/wicklua/wick/bindings/internal/easel"
	"github.com/wicklua/wick/bindings/internal/picture/codec"
	"github.com/wicklua/wick/bindings/internal/screen"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

// windows counts those that image.display has opened in a VM.
type windows struct{ count int }

// show is the Go half of image.display. It returns the window's number, which is new if it is given 0.
func show(c *sig.Call) error {
	m, err := codec.ToImage(c.Env, c.Tensor(0))
	if err != nil {
		return err
	}
	bitmap, window := screen.Bitmap{Image: m, Zoom: c.Float(1), Caption: c.String(2)}, c.Int(3)
	if !(bitmap.Zoom > 0) {
		return errors.New("the zoom is above 0")
	}
	put := easel.Of(c.Host).Post
	if window == 0 {
		opened := machine.Local(c.Host, func() *windows { return &windows{} })
		opened.count++
		put, window = easel.Of(c.Host).Print, opened.count
	}
	put(fmt.Sprint("image-", window), bitmap)
	return c.ReturnInt(window)
}
