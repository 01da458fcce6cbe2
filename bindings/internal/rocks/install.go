package rocks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Outcome is what an install did.
type Outcome struct {
	// Installed lists each rock before those that need it.
	Installed []Rock
	// BuiltIn are the names that were asked for, and need no installing.
	BuiltIn []string
	// Missing are dependencies that were not followed, and are not installed.
	Missing []string
}

// Install installs all of sources or, if it fails, none. Each is a name from
// [Known], a folder, or a git URL that may end in #branch, #tag or #commit.
// Known dependencies follow, except from a folder, which needs no network.
// Fetching runs the user's git.
func (s Store) Install(ctx context.Context, sources ...string) (Outcome, error) {
	present, err := s.List()
	if err != nil {
		return Outcome{}, err
	}
	p := &plan{store: s, present: present}
	for _, source := range sources {
		if err := p.request(ctx, source); err != nil {
			return Outcome{}, fmt.Errorf("%s: %w", withoutSecrets(source), err)
		}
	}
	// Dependencies come second, so that a source which was named stands for one.
	for _, u := range slices.Clone(p.requested) {
		if err := p.follow(ctx, u); err != nil {
			return Outcome{}, err
		}
	}
	if len(p.ordered) == 0 {
		return p.Outcome, nil
	}
	err = s.change(ctx, func(d *draft) error {
		for _, u := range p.ordered {
			if err := d.add(u); err != nil {
				return err
			}
			p.Installed = append(p.Installed, u.Rock)
		}
		p.Missing = slices.DeleteFunc(p.Missing, func(name string) bool { return indexOf(d.rocks, name) >= 0 })
		return nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return p.Outcome, nil
}

// A plan gathers rocks in memory, before the store is touched.
type plan struct {
	Outcome
	store     Store
	present   []Rock
	requested []*unpacked // also for being needed
	ordered   []*unpacked
	followed  []*unpacked
}

var gitURL = regexp.MustCompile(`^(\w[\w+]*://|[\w.-]+@[\w.-]+:)`)

func (p *plan) request(ctx context.Context, source string) (err error) {
	var u *unpacked
	k, isKnown := lookUp(source)
	info, missing := os.Stat(source)
	switch {
	case isBuiltIn(source):
		p.BuiltIn = append(p.BuiltIn, source)
		return nil
	case isKnown:
		u, err = p.fetch(ctx, k.url(), k.commit)
	case gitURL.MatchString(source):
		address, revision, _ := strings.Cut(strings.TrimPrefix(source, "git+"), "#")
		u, err = p.fetch(ctx, address, revision)
	case missing == nil && info.IsDir():
		if source, err = filepath.Abs(source); err == nil {
			u, err = p.store.unpack(ctx, source)
		}
	default:
		err = errors.New("this is no folder, no git URL and no known name; --list shows the names")
	}
	switch {
	case err != nil:
		return err
	case isBuiltIn(u.Name):
		p.BuiltIn = append(p.BuiltIn, u.Name)
	default:
		p.requested = append(slices.DeleteFunc(p.requested, func(other *unpacked) bool { return other.Name == u.Name }), u)
	}
	return nil
}

func (p *plan) follow(ctx context.Context, u *unpacked) error {
	if slices.Contains(p.followed, u) {
		return nil
	}
	p.followed = append(p.followed, u)
	for _, name := range u.Needs {
		i := slices.IndexFunc(p.requested, func(other *unpacked) bool { return other.Name == name })
		switch k, isKnown := lookUp(name); {
		case i >= 0:
		case indexOf(p.present, name) >= 0 || slices.Contains(p.Missing, name) && u.Commit == "":
			continue
		case isKnown && u.Commit != "":
			needed, err := p.fetch(ctx, k.url(), k.commit)
			if err != nil {
				return fmt.Errorf("%s, which %s needs: %w", name, u.Name, err)
			}
			i, p.requested = len(p.requested), append(p.requested, needed)
		default:
			if !slices.Contains(p.Missing, name) {
				p.Missing = append(p.Missing, name)
			}
			continue
		}
		if err := p.follow(ctx, p.requested[i]); err != nil {
			return err
		}
	}
	p.ordered = append(p.ordered, u)
	return nil
}

// fetch reads a repository at a revision, or at its head if that is "".
func (p *plan) fetch(ctx context.Context, address, revision string) (*unpacked, error) {
	if strings.HasPrefix(revision, "-") {
		return nil, fmt.Errorf("%q is not a revision", revision)
	}
	folder, err := os.MkdirTemp("", "wick-rock")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	steps := [][]string{{"clone", "--quiet", "--depth=1", "--", address, "."}}
	if revision != "" {
		steps = [][]string{{"clone", "--quiet", "--no-checkout", "--", address, "."}, {"checkout", "--quiet", revision, "--"}}
	}
	var commit string
	for _, step := range append(steps, []string{"rev-parse", "HEAD"}) {
		if commit, err = git(ctx, folder, step...); err != nil {
			return nil, err
		}
	}
	u, err := p.store.unpack(ctx, folder)
	if err == nil {
		u.Source, u.Commit = withoutSecrets(address), commit
	}
	return u, err
}

// repositoryVariables would point git away from the clone, as they do in a hook.
var repositoryVariables = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR)=`)

func git(ctx context.Context, folder string, args ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Stderr, command.WaitDelay = folder, &complaint, patience/10
	command.Env = slices.DeleteFunc(command.Environ(), repositoryVariables.MatchString)
	output, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("fetching a rock needs git; without it, install from a folder")
	case err != nil:
		return "", fmt.Errorf("git %s failed: %s", args[0], bytes.TrimSpace(complaint.Bytes()))
	}
	return string(bytes.TrimSpace(output)), nil
}

// withoutSecrets keeps a password or a token in a URL out of messages and of the manifest.
func withoutSecrets(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}
