//go:build unix

package command

import (
	"image/png"
	"os"
	"regexp"
	"strings"
	"testing"
)

// withPictures opens a prompt on a terminal that the variables describe.
func withPictures(t *testing.T, variables ...string) *terminal {
	s := newShell(t)
	s.env = append(append(s.env, "TMUX=", "TERM_PROGRAM=", "LC_TERMINAL=", "COLORTERM=", "WICK_PICTURES="), variables...)
	return s.openTerminal()
}

var braille = regexp.MustCompile(`[\x{2801}-\x{28ff}]`)

func TestAPlotIsPrintedOnceWhenTheStatementEnds(t *testing.T) {
	term := withPictures(t)
	term.enter("require 'gnuplot'")
	term.enter(`gnuplot.plot('rise', torch.range(1, 50), '-'); gnuplot.title('A\27[2Jb\226\128\174c')`)
	// On a slow machine a pane may have come first.
	shown := term.raw[strings.LastIndex(term.raw, "\r\x1b[K "):]
	if !braille.MatchString(shown) || !strings.Contains(shown, "A\ufffd[2Jb\ufffdc") || strings.Count(shown, "└") != 1 ||
		!strings.Contains(shown, "rise") || !strings.Contains(shown, ";38;5;") {
		t.Errorf("%q", shown)
	}
	term.shows("1 + 1", "2")
}

func TestALoggerDoesNotFloodTheScreen(t *testing.T) {
	term := withPictures(t)
	term.write("train.lua", `
		local logger = require('optim').Logger('train.log')
		logger.epsfile = nil
		for epoch = 1, math.huge do
			logger:add{loss = 1 / epoch}
			logger:plot()
			print('epoch ' .. epoch)
			sys.sleep(0.02)
		end`)
	term.press("dofile 'train.lua'\r")
	term.await("two drawings", func() bool { return strings.Count(term.raw, "└") >= 2 })
	term.answer("\x03", 1)
	live, after, restored := strings.Cut(term.raw, "\x1b[r")
	// The pane's rows are addressed, so every line that scrolls is one of the script's.
	live = live[strings.Index(live, "\x1b[1;30r"):]
	if lines, epochs := strings.Count(live, "\n"), strings.Count(live, "epoch "); !restored || lines > epochs+1 {
		t.Errorf("%d lines for %d epochs in %q", lines, epochs, live)
	}
	if strings.Count(after, "└") != 1 || !strings.Contains(after, "train.log") {
		t.Errorf("Ctrl-C left %q", after)
	}
}

func TestImagesSuitTheTerminal(t *testing.T) {
	for variable, want := range map[string]string{
		"TERM=xterm":             `caption\r\n\x1b\[0;38;5;196;48;5;196m▀{4}\x1b\[0m\r\n`,
		"COLORTERM=truecolor":    `\x1b\[0;38;2;255;0;0;48;2;255;0;0m▀{4}`,
		"TERM=xterm-kitty":       `(?s)caption.*\x1b_Ga=T,f=100,q=2,C=1,r=\d+,m=0;iVBOR[\w+/=]+\x1b\\`,
		"TERM_PROGRAM=iTerm.app": `(?s)caption.*\x1b\]1337;File=inline=1;[^:]*:iVBOR[\w+/=]+\a`,
	} {
		t.Run(variable, func(t *testing.T) {
			term := withPictures(t, variable)
			term.enter("x = torch.zeros(3, 2, 4); x[1] = 1; require('image').display{image = x, legend = 'caption'}")
			if !regexp.MustCompile(want).MatchString(term.raw) {
				t.Errorf("%q", term.raw)
			}
		})
	}
}

func TestPicturesGoToFilesWithNoTerminal(t *testing.T) {
	s := newShell(t)
	s.env = append(s.env, "TMPDIR="+s.folder)
	got := s.run("-e", `
		require 'gnuplot'; require 'image'
		local window
		for side = 1, 5 do
			window = image.display{image = torch.rand(side, side), win = window}
			gnuplot.plot(torch.rand(side))
		end
		gnuplot.svgfigure('unflushed.svg'); gnuplot.bar{1, 2}; os.exit(0)`)
	paths := regexp.MustCompile(`^image-1 is in (.*)\nfigure-1 is in (.*)\n$`).FindStringSubmatch(got.stderr)
	if paths == nil || got.stdout != "" || got.status != 0 || !strings.Contains(s.read("unflushed.svg"), "</svg>") {
		t.Fatal(got)
	}
	for i, width := range []int{5, 800} {
		data, _ := os.ReadFile(paths[i+1])
		if config, err := png.DecodeConfig(strings.NewReader(string(data))); config.Width != width {
			t.Errorf("%s is %d wide, %v", paths[i+1], config.Width, err)
		}
	}
}
