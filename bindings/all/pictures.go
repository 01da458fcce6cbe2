package all

import (
	"github.com/wicklua/wick/bindings/gnuplot"
	"github.com/wicklua/wick/bindings/graphicsmagick"
	"github.com/wicklua/wick/bindings/image"
	"github.com/wicklua/wick/vm"
)

func pictures() []vm.Module {
	return append([]vm.Module{image.Module(), gnuplot.Module()}, graphicsmagick.Modules()...)
}
