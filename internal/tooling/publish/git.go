package publish

import (
	"context"
	"encoding/base64"
	"slices"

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
