package screen

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wicklua/wick/core/atomicfile"
)

const (
	// patience is the least time from a change to its drawing. The calls that
	// make up a figure, such as a plot and then its title, come within it.
	patience = 250 * time.Millisecond
	// restFactor times the length of a drawing passes before the next.
	restFactor = 10
	// maxPosted is how many pictures may wait. More push the oldest out, into print.
	maxPosted = 16
)

// Board shows the pictures of a running program.
//
// A picture that is posted is printed once, in its last state, when the program
// settles: at the end of a script, or of a statement at a prompt. Until then it is
// kept up to date in a pane at the foot of the terminal, and text scrolls above
// that. With no terminal it is kept up to date in a file.
//
// Its methods are safe for concurrent use. It writes from a goroutine of its own,
// but only between a Post or a Defer and the next Settle.
type Board struct {
	Terminal Terminal
	// Out is the terminal, and Notes is where the names of files and errors go.
	Out, Notes io.Writer
	// MayWrite, if set, is asked before a picture is written to a file.
	MayWrite func() error

	mu       sync.Mutex
	posted   []posting
	deferred map[string]func() error
	timer    *time.Timer
	rest     time.Duration
	pane     pane
	folder   string          // of the files, once there is one
	noted    map[string]bool // the notes that have been written
}

type posting struct {
	name    string
	picture Picture
	stale   bool // it has changed since it was last drawn
}

// Post shows a picture in place of the last one of that name, which is fit to be a file's.
func (b *Board) Post(name string, p Picture) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.posted, func(p posting) bool { return p.name == name }); i >= 0 {
		b.posted[i] = posting{name, p, true}
	} else if b.posted = append(b.posted, posting{name, p, true}); len(b.posted) > maxPosted {
		b.print(b.posted[0])
		b.posted = slices.Delete(b.posted, 0, 1)
	}
	b.wake()
}

// Withdraw forgets the picture that was posted under a name.
func (b *Board) Withdraw(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.posted = slices.DeleteFunc(b.posted, func(p posting) bool { return p.name == name })
}

// Print shows a picture at once, among the text.
func (b *Board) Print(name string, p Picture) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.print(posting{name, p, true})
}

// Defer has write called soon, and before the program settles, in place of any
// that is waiting for the same path.
func (b *Board) Defer(path string, write func() error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.deferred == nil {
		b.deferred = map[string]func() error{}
	}
	b.deferred[path] = write
	b.wake()
}

// Write calls write now, in place of any that is deferred for the same path.
func (b *Board) Write(path string, write func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.deferred, path)
	return write()
}

// Note writes a line to Notes, unless it has done so before.
func (b *Board) Note(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.note(text)
}

// Settle takes the pane down, prints what was posted, and writes what was deferred.
func (b *Board) Settle() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer != nil {
		b.timer.Stop()
		b.timer = nil
	}
	b.closePane()
	b.writeDeferred()
	for _, p := range b.posted {
		b.print(p)
	}
	b.posted = nil
}

func (b *Board) wake() {
	if b.timer == nil {
		b.timer = time.AfterFunc(max(patience, b.rest), b.refresh)
	}
}

// refresh brings the pane and the files up to date.
func (b *Board) refresh() {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer func() { // Nobody is above this goroutine to catch a fault in a Picture.
		if cause := recover(); cause != nil {
			b.note(fmt.Sprint("internal error in drawing a picture: ", cause))
		}
	}()
	start := time.Now()
	b.timer = nil
	b.writeDeferred()
	if b.Terminal.Protocol == None {
		for _, p := range b.posted {
			b.print(p)
		}
	} else if slices.ContainsFunc(b.posted, func(p posting) bool { return p.stale }) {
		b.drawPane()
	}
	for i := range b.posted {
		b.posted[i].stale = false
	}
	b.rest = restFactor * time.Since(start)
}

func (b *Board) writeDeferred() {
	for path, write := range b.deferred {
		delete(b.deferred, path)
		if err := write(); err != nil {
			b.note("a picture was not saved: " + err.Error())
		}
	}
}

func (b *Board) note(text string) {
	if b.noted == nil {
		b.noted = map[string]bool{}
	}
	if !b.noted[text] {
		b.noted[text] = true
		fmt.Fprintln(b.Notes, Printable(text))
	}
}

func (b *Board) print(p posting) {
	if b.Terminal.Protocol == None {
		if !p.stale {
			return
		} else if path, err := b.save(p); err != nil {
			b.note(fmt.Sprintf("%s was not shown: there is no terminal, and %v", p.name, err))
		} else {
			b.note(fmt.Sprintf("%s is in %s", p.name, path))
		}
		return
	}
	// One column is left free, in which some terminals would wrap.
	columns, rows := b.Terminal.Size()
	d := b.Terminal.draw(p.picture, max(columns-1, 1), max(rows-b.pane.height-3, 1), 0)
	if b.Terminal.Protocol == Characters {
		fmt.Fprint(b.Out, freshLine(columns)+strings.Join(d, "\n")+"\n")
		return
	}
	// Room is made first, since terminals differ in where pixels leave the cursor.
	text := freshLine(columns) + strings.Repeat("\n", len(d)) + fmt.Sprintf("\x1b[%dA", len(d))
	for _, line := range d {
		if line != "" {
			text += saveCursor + line + restoreCursor
		}
		text += "\n"
	}
	fmt.Fprint(b.Out, text)
}

// freshLine goes to the start of a line that has no text: the spaces wrap only
// if the cursor is past the first column.
func freshLine(columns int) string { return strings.Repeat(" ", columns) + "\r\x1b[K" }

func (b *Board) save(p posting) (path string, err error) {
	if b.MayWrite != nil {
		err = b.MayWrite()
	}
	if err == nil && b.folder == "" {
		b.folder, err = os.MkdirTemp("", "wick-pictures-")
	}
	if err != nil {
		return "", err
	}
	path = filepath.Join(b.folder, p.name+".png")
	return path, atomicfile.Save(nil, path, func(w io.Writer) error { return encodeQuickly(w, p.picture.Pixels(0, 0)) })
}
