package publish

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/tooling/github/githubtest"
)

// wantPublished holds GitHub to exactly one of everything.
func (a *author) wantPublished(registry *githubtest.Repository) {
	a.Helper()
	repository := a.github.Repository("author/plugin-tide")
	a.equal("description", repository.Description, "Tells the tides")
	a.equal("topics", repository.Topics, []string{"elizaos-plugins"})
	a.equal("releases", repository.Releases, []githubtest.Release{{Tag: "v1.0.0", Name: "v1.0.0"}})
	a.equal("files", strings.Fields(a.git(repository.Dir, "ls-tree", "-r", "--name-only", "v1.0.0")),
		[]string{".gitignore", "README.md", "go.mod", "images/banner.png", "images/logo.png", "plugin.go", "plugin.json"})
	a.equal("branch", a.git(repository.Dir, "rev-list", "main"), a.git(a.Dir, "rev-parse", "HEAD"))
	a.equal("pull requests", len(a.github.Repository("acme/registry").PullRequests), 1)
	a.equal("proposed index", a.git(registry.Dir, "show", "refs/pull/1/head:index.json"), indexAfter)
	a.equal("proposed change", a.git(registry.Dir, "diff", "--numstat", "main", "refs/pull/1/head"), "1\t0\tindex.json")
}

func TestPublishesToGitHub(t *testing.T) {
	a := newAuthor(t)
	registry := a.useGitHubRegistry("acme")
	a.succeeds("https://github.com/author/plugin-tide/releases/tag/v1.0.0", "https://github.com/acme/registry/pull/1", "plugins add github:author/plugin-tide\n")
	a.wantPublished(registry)
	request := registry.PullRequests[0]
	a.equal("request", []string{request.Title, request.Head, request.Base}, []string{"Add plugin-tide to registry", "author:add-plugin-tide", "main"})
	if !strings.Contains(request.Body, "3 passed") || !strings.Contains(request.Body, "TIDE_PORT: Where") {
		t.Errorf("the request lacks the tests or the settings:\n%s", request.Body)
	}
	a.equal("status", a.git(a.Dir, "status", "--short", "--branch"), "## main...origin/main")
	if config := a.git(a.Dir, "config", "--local", "--list"); strings.Contains(config, githubtest.Token) || strings.Contains(config, "Basic") {
		t.Errorf("the token is stored:\n%s", config)
	}

	a.succeeds("It was pushed before", "pull/1")
	a.wantPublished(registry)

	a.git(registry.Dir, "update-ref", "refs/heads/main", "refs/pull/1/head")
	registry.PullRequests[0].Closed = true
	a.editManifest("1.0.0", "1.1.0-rc.1")
	a.fails("commit or discard the changes to plugin.json")
	a.commit()
	a.succeeds("It is listed already", "plugins add 'github:author/plugin-tide#v1.1.0-rc.1'")
	a.equal("release", a.github.Repository("author/plugin-tide").Releases[1], githubtest.Release{Tag: "v1.1.0-rc.1", Name: "v1.1.0-rc.1", Prerelease: true})
	a.equal("pull requests", len(registry.PullRequests), 1)
}

// Each request that changes something fails once: before it has had its effect, or after.
func TestResumesAfterEveryStep(t *testing.T) {
	t.Parallel()
	for name, hasEffect := range map[string]bool{"refused": false, "answer lost": true} {
		t.Run(name, func(t *testing.T) {
			a := newAuthor(t)
			registry := a.useGitHubRegistry("acme")
			for _, request := range []string{
				"POST /api/v3/user/repos",
				"POST /author/plugin-tide.git/git-receive-pack",
				"PUT /api/v3/repos/author/plugin-tide/topics",
				"POST /api/v3/repos/author/plugin-tide/releases",
				"POST /api/v3/repos/acme/registry/forks",
				"POST /author/registry.git/git-receive-pack",
				"POST /api/v3/repos/acme/registry/pulls",
			} {
				a.github.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.Handler) {
					if r.Method+" "+r.URL.Path != request {
						serve.ServeHTTP(w, r)
						return
					}
					if hasEffect {
						serve.ServeHTTP(httptest.NewRecorder(), r)
					}
					githubtest.Refuse(w, http.StatusBadGateway, "Server Error")
				})
				a.fails("502", "the same command goes on from this step")
			}
			a.github.Intercept(nil)
			a.succeeds()
			a.wantPublished(registry)
		})
	}
}

func TestKeepsWhatGitHubHas(t *testing.T) {
	a := newAuthor(t)
	repository := a.github.Add(githubtest.Organization, "Tides")
	repository.Topics, repository.Private = []string{"ocean"}, true
	registry := a.useGitHubRegistry(githubtest.Organization)
	a.commit()
	a.git(a.Dir, "tag", "-a", "v1.0.0", "-m", "By hand")
	a.git(a.Dir, "remote", "add", "origin", "git@github.com:authors-guild/tides.git")

	a.succeeds("private, and stays so", "not by its module path", "plugins add github:authors-guild/Tides")
	a.equal("topics", repository.Topics, []string{"ocean", "elizaos-plugins"})
	a.equal("tag", a.git(repository.Dir, "cat-file", "-t", "v1.0.0"), "tag")
	a.equal("head, with no fork", registry.PullRequests[0].Head, "authors-guild:add-plugin-tide")
	a.succeeds("It was pushed before")
}

func TestChoosesTheRepository(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ flag, declared, want string }{
		"the account":      {"", `""`, "author/plugin-tide"},
		"npm's short form": {"", `"author/short"`, "author/short"},
		"npm's object":     {"", `{"url": "git+https://github.com/authors-guild/long.git"}`, "authors-guild/long"},
		"the flag":         {"github.com/author/flag", `"author/short"`, "author/flag"},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAuthor(t)
			a.write("go.mod", "module example.com/tide\n")
			a.editManifest(`"plugin-tide"`, `"@sea/plugin-tide", "repository": `+test.declared)
			a.Repository = test.flag
			a.succeeds("plugins add github:" + test.want + "\n")
			a.equal("releases", len(a.github.Repository(test.want).Releases), 1)
		})
	}
}

func TestNamesAnEnterpriseServerInFull(t *testing.T) {
	a := newAuthor(t)
	a.github.Site = "https://git.example.com"
	a.succeeds("plugins add https://git.example.com/author/plugin-tide.git")
}

func TestRefusesBeforeAnyChange(t *testing.T) {
	t.Parallel()
	for want, prepare := range map[string]func(*author){
		"GITHUB_TOKEN is not set":                   func(a *author) { delete(a.Env, "GITHUB_TOKEN") },
		"401 (Bad credentials): the token is wrong": func(a *author) { a.Env["GITHUB_TOKEN"] = "expired" },
		"the rate limit is used up": func(a *author) {
			a.github.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				w.Header().Set("X-Ratelimit-Remaining", "0")
				githubtest.Refuse(w, http.StatusForbidden, "API rate limit exceeded")
			})
		},
		"the name is taken": func(a *author) {
			a.seed(a.useGitHubRegistry("acme").Dir, "index.json", `{"plugin-tide": "github:acme/tide"}`)
		},
		"only a generated index": func(a *author) {
			a.Registry = a.bare()
			a.seed(a.Registry, "generated-registry.json", "{}")
		},
		"the index is not JSON": func(a *author) {
			a.Registry = a.bare()
			a.seed(a.Registry, "index.json", "{")
		},
		"it does not exist, or the token has no access": func(a *author) { a.Registry = "github:acme/nothing" },
		"served as files":           func(a *author) { a.Registry = a.github.URL + "/index.json" },
		"there is no repository at": func(a *author) { a.Repository = filepath.Join(a.Dir, "nothing.git") },
		"is no repository":          func(a *author) { a.Repository = "--upload-pack=x" },
		"as a whole repository":     func(a *author) { a.Repository = "github:author/all#main:tide" },
		"npm is for TypeScript":     func(a *author) { a.NPM = true },
		"part of a larger repository": func(a *author) {
			a.git(filepath.Dir(a.Dir), "init")
			a.git(a.Dir, "add", ".")
		},
	} {
		t.Run(want, func(t *testing.T) {
			a := newAuthor(t)
			prepare(a)
			a.fails(want)
			if _, err := os.Stat(filepath.Join(a.Dir, ".git")); err == nil || a.github.Repository("author/plugin-tide") != nil {
				t.Error("a repository was made")
			}
		})
	}
}

func TestPublishesToPlainGit(t *testing.T) {
	a := newAuthor(t)
	delete(a.Env, "GITHUB_TOKEN")
	a.Repository, a.Registry = a.bare(), a.bare()
	a.check(os.WriteFile(filepath.Join(a.Registry, "hooks", "pre-receive"), []byte("#!/bin/sh\necho closed today; rm \"$0\"; exit 1\n"), 0o700))
	a.fails("closed today", "the same command goes on")
	a.succeeds("It was pushed before", "plugins add plugin-tide --registry "+a.Registry)
	a.equal("index", a.git(a.Registry, "show", "trunk:index.json"), "{\n  \"plugin-tide\": \"file://"+a.Repository+"\"\n}")
	released := a.git(a.Dir, "rev-parse", "HEAD")
	a.equal("tag", a.git(a.Repository, "rev-parse", "v1.0.0"), released)

	repository := a.Repository
	a.Repository = "" // It is the origin by now.
	a.succeeds("It is listed already")
	a.equal("commits", a.git(a.Registry, "rev-list", "--count", "trunk"), "1")

	a.commit()
	a.fails("in this folder, v1.0.0 is another commit; raise the version")
	a.git(a.Dir, "tag", "-d", "v1.0.0")
	a.fails("in file://" + repository + ", v1.0.0 is another commit")
	a.equal("refs", a.git(repository, "rev-parse", "main", "v1.0.0"), released+"\n"+released)
}

func TestOverwritesNoCommits(t *testing.T) {
	a := newAuthor(t)
	repository := a.github.Add("author", "plugin-tide")
	a.seed(repository.Dir, "NOTES", "Made in the browser")
	before := a.git(repository.Dir, "show-ref")
	a.fails("rejected")
	a.equal("refs", a.git(repository.Dir, "show-ref"), before)
	a.git(a.Dir, "pull", "--rebase", "origin", "main")
	a.succeeds()
}

func TestListsInABranchAndAFolder(t *testing.T) {
	a := newAuthor(t)
	registry := a.bare()
	a.seed(registry, "plugins/index.json", indexBefore)
	a.git(registry, "branch", "stable")
	a.Registry = "file://" + registry + "#stable:plugins"
	a.succeeds()
	a.equal("stable", a.git(registry, "show", "stable:plugins/index.json"), indexAfter)
	a.equal("trunk", a.git(registry, "show", "trunk:plugins/index.json"), indexBefore)

	a.Registry = a.TempDir()
	path := filepath.Join(a.Registry, "index.json")
	a.check(os.WriteFile(path, []byte(indexBefore), 0o600))
	a.succeeds()
	index, _ := os.ReadFile(path)
	a.equal("folder", string(index), indexAfter)
}

func TestTrialsChangeNothing(t *testing.T) {
	a := newAuthor(t)
	delete(a.Env, "GITHUB_TOKEN")
	a.Registry = "github:acme/registry"
	a.github.Intercept(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		t.Errorf("GitHub got %s %s", r.Method, r.URL)
	})
	before, _ := filepath.Glob(filepath.Join(a.Dir, "*"))
	a.Mode = Check
	a.succeeds("passes the checklist")
	a.Mode = DryRun
	if shown := a.succeeds("  images/logo.png\n", "v1.0.0 in github:author/plugin-tide", "Open a pull request at github:acme/registry"); strings.Contains(shown, ".env") {
		t.Errorf("an ignored file is listed:\n%s", shown)
	}
	after, _ := filepath.Glob(filepath.Join(a.Dir, "*"))
	a.equal("folder", after, before)
}
