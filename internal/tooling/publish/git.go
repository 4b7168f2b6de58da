package publish

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/program"
)

// git runs commands in one folder.
type git struct{ program.Command }

func gitIn(dir string) git { return git{program.Git(dir)} }

func (g git) with(options ...string) git { return git{g.With(options...)} }

// withToken signs in at one URL. The token is in no argument and no file.
func (g git) withToken(url, token string) git {
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	g.Env = append(slices.Clip(g.Env), "ELIZAGO_GIT_HEADER="+header)
	key := "http." + url + ".extraHeader"
	return g.with("-c", key+"=", "--config-env="+key+"=ELIZAGO_GIT_HEADER") // The empty value drops other headers.
}

// ask returns the answer to a query, or "" if there is none.
func (g git) ask(ctx context.Context, args ...string) string {
	answer, _ := g.Run(ctx, args...)
	return answer
}

// commit commits the given paths, in the user's name if git knows it.
func (g git) commit(ctx context.Context, message string, paths ...string) error {
	if g.ask(ctx, "var", "GIT_AUTHOR_IDENT") == "" || g.ask(ctx, "var", "GIT_COMMITTER_IDENT") == "" {
		g = g.with("-c", "user.name=elizago", "-c", "user.email=elizago@localhost")
	}
	if _, err := g.Run(ctx, append([]string{"add", "--"}, paths...)...); err != nil {
		return err
	}
	_, err := g.Run(ctx, "commit", "--quiet", "--message", message)
	return err
}

// worktree is the plugin's folder as git sees it. It need not be a repository yet.
type worktree struct {
	git
	isRepository bool
	// head is "" before the first commit.
	head string
	// origin is the URL of the remote of that name, as it is written.
	origin string
}

func openWorktree(ctx context.Context, dir string) (*worktree, error) {
	w := &worktree{git: gitIn(dir)}
	if !disk.Exists(dir, ".git") {
		return w, nil
	}
	if _, err := w.Run(ctx, "rev-parse", "--git-dir"); err != nil {
		return nil, err
	}
	w.isRepository, w.head, w.origin = true, w.commitOf(ctx, "HEAD"), w.ask(ctx, "config", "--local", "remote.origin.url")
	return w, nil
}

func (w *worktree) commitOf(ctx context.Context, ref string) string {
	return w.ask(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
}

// changes lists what differs from the last commit, if there is one.
func (w *worktree) changes(ctx context.Context) (names []string, err error) {
	if w.head == "" {
		return nil, nil
	}
	status, err := w.Run(ctx, "status", "--porcelain", "--untracked-files=normal")
	for line := range strings.Lines(status) {
		names = append(names, strings.TrimSpace(line[2:]))
	}
	return names, err
}

// addFiles adds what is committed, or would be. A folder without a repository borrows one in scratch.
func (w *worktree) addFiles(ctx context.Context, p *parcel, scratch string) error {
	g := w.git
	if !w.isRepository {
		borrowed := filepath.Join(scratch, "borrowed.git")
		if _, err := g.Run(ctx, "init", "--quiet", "--bare", "--template=", borrowed); err != nil {
			return err
		}
		g = g.with("--git-dir="+borrowed, "--work-tree=.")
	}
	names, err := g.Run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(names, "\x00") {
		if strings.Contains("/"+name, "/node_modules/") {
			return errors.New("node_modules would be published; add it to .gitignore")
		}
		path := filepath.Join(w.Dir, name)
		if info, err := os.Lstat(path); err != nil || info.IsDir() { // It is deleted, or a submodule.
			continue
		}
		if err := addFile(p, name, path); err != nil {
			return err
		}
	}
	return nil
}

// addFile takes a link as git does, without following it.
func addFile(p *parcel, name, path string) error {
	if target, err := os.Readlink(path); err == nil {
		return p.add(name, strings.NewReader(target))
	}
	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	return p.add(name, content)
}

// addHistory adds every version of every file in the given commits.
func (w *worktree) addHistory(ctx context.Context, p *parcel, revisions ...string) error {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	objects, err := w.Run(ctx, append(append([]string{"rev-list", "--objects"}, revisions...), "--")...)
	if err != nil {
		return err
	}
	cmd := w.Cmd(ctx, "cat-file", "--batch=%(objecttype) %(objectsize) %(rest)")
	cmd.Stdin = strings.NewReader(objects)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = readBlobs(p, bufio.NewReader(pipe))
	if err != nil {
		cancel()
	}
	return cmp.Or(err, cmd.Wait())
}

func readBlobs(p *parcel, objects *bufio.Reader) error {
	for {
		header, err := objects.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		var kind string
		var size int64
		if _, err := fmt.Sscan(header, &kind, &size); err != nil {
			return fmt.Errorf("git cannot read the history at %.100q; see git fsck", header)
		}
		if kind == "blob" {
			name := strings.TrimPrefix(strings.TrimSuffix(header, "\n"), fmt.Sprintf("blob %d ", size))
			f, err := p.read(name, io.LimitReader(objects, size))
			if err != nil {
				return err
			}
			p.history, size = append(p.history, f), 0
		}
		if _, err := io.CopyN(io.Discard, objects, size+1); err != nil { // A newline follows each object.
			return err
		}
	}
}

// commitFirst makes the folder a repository with one commit.
func (w *worktree) commitFirst(ctx context.Context, message string) error {
	if !w.isRepository {
		if _, err := w.Run(ctx, "init", "--quiet", "--initial-branch=main"); err != nil {
			return err
		}
	}
	if err := w.commit(ctx, message, "."); err != nil {
		return err
	}
	w.isRepository, w.head = true, w.commitOf(ctx, "HEAD")
	return nil
}
