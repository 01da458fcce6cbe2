package editor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const mostRemembered = 5000

// history is the past inputs, oldest first, and the file that keeps them. That
// has one line of input on each of its lines, with Continuation before those
// that are not an input's first. People type secrets, so the file is private.
// Trouble with it is no reason to stop: the editor works without.
type history struct {
	path    string
	entries []string
}

func openHistory(path string) *history {
	h := &history{path: path}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return h
	}
	_ = os.Chmod(path, 0o600)
	content, _ := os.ReadFile(path)
	if h.entries = parseHistory(string(content)); len(h.entries) > mostRemembered {
		h.entries = h.entries[len(h.entries)-mostRemembered:]
		h.rewrite()
	}
	return h
}

func parseHistory(content string) (entries []string) {
	var block []string
	end := func() {
		if entry := strings.Join(block, "\n"); strings.TrimSpace(entry) != "" {
			entries = append(entries, entry)
		}
	}
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		line, continued := strings.CutPrefix(strings.TrimRight(line, "\r\n"), Continuation)
		if !continued {
			end()
			block = nil
		}
		block = append(block, line)
	}
	end()
	return entries
}

func formatHistory(entries ...string) string {
	var content strings.Builder
	for _, entry := range entries {
		if strings.HasPrefix(entry, Continuation) {
			content.WriteString(" ")
		}
		content.WriteString(strings.ReplaceAll(entry, "\n", "\n"+Continuation) + "\n")
	}
	return content.String()
}

func (h *history) rewrite() {
	path, err := filepath.EvalSymlinks(h.path)
	if err != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".wick-*.tmp") // which is private
	if err != nil {
		return
	}
	defer os.Remove(file.Name()) // already gone after the rename
	if _, err := file.WriteString(formatHistory(h.entries...)); errors.Join(err, file.Close()) == nil {
		_ = os.Rename(file.Name(), path)
	}
}

func (h *history) add(entry string) {
	if strings.TrimSpace(entry) == "" || len(h.entries) > 0 && h.entries[len(h.entries)-1] == entry {
		return
	}
	h.entries = append(h.entries, entry)
	// The file is opened each time, because another prompt may have rewritten it.
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(formatHistory(entry))
		_ = file.Close()
	}
}
