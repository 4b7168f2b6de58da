package publish

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/github"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const tokenPage = "https://github.com/settings/tokens/new?scopes=public_repo" //nolint:gosec // Where to get one.

// account is the author's on GitHub.
type account struct {
	github.Client
	user github.User
}

func newAccount(env settings.Environment) account {
	return account{Client: github.Client{
		API:   cmp.Or(env["GITHUB_API_URL"], github.DefaultAPI),
		Token: strings.TrimSpace(cmp.Or(env["GITHUB_TOKEN"], env["GH_TOKEN"])),
	}}
}

func (a *account) signIn(out *ui.UI) step {
	return step{title: "Sign in to GitHub", asks: true, do: func(ctx context.Context) (_ string, err error) {
		if a.Token == "" && out.CanAsk() {
			out.Say("GitHub needs a token. Make one at %s\nIt is not stored; set GITHUB_TOKEN to skip this question.", tokenPage)
			a.Token, err = out.AskSecret("Token")
			if err != nil {
				return "", err
			}
		}
		if a.Token == "" {
			return "", errors.New("GITHUB_TOKEN is not set; take it from gh auth token, or make one at " + tokenPage)
		}
		a.user, err = a.User(ctx)
		return "as " + a.user.Login, err
	}}
}

// source is how a registry names one of this server's repositories. The short form means github.com.
func (a *account) source(fullName string) string {
	server := strings.TrimSuffix(a.user.Page, a.user.Login)
	if server == "https://github.com/" || server == "" {
		return "github:" + fullName
	}
	return server + fullName + ".git"
}
