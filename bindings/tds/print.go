package tds

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/vm/machine"
)

const (
	// maxRows is how many entries of one container are shown.
	maxRows = 20
	// maxShownDepth is how many containers are shown inside one another.
	maxShownDepth = 32
	// maxShownRows is how many entries are shown in all. Containers that hold
	// one another can have exponentially many paths.
	maxShownRows = 20_000
)

// A printer is the VM's call of tostring in progress. It spans the __tostring
// of any object on the way, which may lead back to a container.
type printer struct {
	open []elem.Object
	rows int
}

func returnText(c *sig.Call, container elem.Object) error {
	text, err := machine.Local(c.Host, func() *printer { return new(printer) }).show(c, container)
	if err != nil {
		return err
	}
	return c.ReturnString(text)
}

// A row is one entry, with its key as text.
type row struct {
	label string
	value elem.Value
}

func (p *printer) show(c *sig.Call, container elem.Object) (string, error) {
	size, rows := firstRows(container)
	title := fmt.Sprintf("%s[%d]{", container.TypeName(), size)
	if len(p.open) == 0 {
		p.rows = 0
	}
	if slices.Contains(p.open, container) || len(p.open) == maxShownDepth || p.rows > maxShownRows {
		return title + "...}", nil
	}
	outer := p.open
	p.open, p.rows = append(outer, container), p.rows+len(rows)
	defer func() { p.open = outer }()

	lines := []string{title}
	for _, r := range rows {
		text, err := toString(c, r.value)
		if err == nil {
			err = c.Env.Err()
		}
		if err == nil {
			err = c.Env.Allow(len(text)+(strings.Count(text, "\n")+1)*len(r.label), maxRows)
		}
		if err != nil {
			return "", err
		}
		lines = append(lines, hang(r.label, text))
	}
	if len(rows) == maxRows { // as in Torch7, even if there are no more
		lines = append(lines, "...")
	}
	return strings.Join(append(lines, "}"), "\n"), nil
}

func firstRows(container elem.Object) (size int, rows []row) {
	if v, ok := container.(*tds.Vec); ok {
		for i, value := range v.All() {
			if rows = append(rows, row{fmt.Sprintf("%5d : ", i+1), value}); len(rows) == maxRows {
				break
			}
		}
		return v.Len(), rows
	}
	h, width := container.(*tds.Hash), 0
	for key, value := range h.All() {
		label := keyText(key)
		width = max(width, len(label))
		if rows = append(rows, row{label, value}); len(rows) == maxRows {
			break
		}
	}
	for i := range rows {
		rows[i].label += strings.Repeat(" ", width-len(rows[i].label)) + " : "
	}
	return h.Len(), rows
}

func keyText(key elem.Value) string {
	switch key.Kind() {
	case elem.StringKind:
		return key.Text()
	case elem.NumberKind:
		return machine.FormatNumber(key.Number())
	}
	return key.String()
}

// hang puts label before text, and lines up the later lines with the first.
func hang(label, text string) string {
	lines, indent := strings.Split(text, "\n"), strings.Repeat(" ", len(label))
	for i := 1; i < len(lines); i++ {
		if lines[i] != "" {
			lines[i] = indent + lines[i]
		}
	}
	return label + strings.Join(lines, "\n")
}
