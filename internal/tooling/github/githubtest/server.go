// Package githubtest is a GitHub on loopback. Its routes, statuses and fields are
// those of GitHub's REST reference, and its repositories are real, served by git.
package githubtest

import (
	"encoding/json"
	"net/http"
	"net/http/cgi" //nolint:gosec // It serves only tests.
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// The one account that can sign in, and an organization that it belongs to.
const (
	Login        = "author"
	Token        = "token-of-the-author"
	Organization = "authors-guild"
)

// Server is safe to inspect between requests.
type Server struct {
	// URL serves git, and API the rest.
	URL, API string
	// Site is the address of its web pages, which is another for GitHub Enterprise.
	Site string

	t            testing.TB
	root         string
	mu           sync.Mutex
	repositories map[string]*Repository
	intercept    Interceptor
}

// An Interceptor answers a request in the server's place, or passes it on to serve.
type Interceptor func(w http.ResponseWriter, r *http.Request, serve http.Handler)

// Repository is what the server knows of one.
type Repository struct {
	Owner, Name, Description string
	// Dir is the bare repository.
	Dir          string
	Private      bool
	Topics       []string
	Releases     []Release
	PullRequests []PullRequest

	parent *Repository
	// unready counts the git requests that a new fork has yet to refuse.
	unready int
}

// Release is one of a repository.
type Release struct {
	Tag        string `json:"tag_name"`
	Name       string
	Prerelease bool
}

// PullRequest is one against a repository.
type PullRequest struct {
	Title, Body, Head, Base string
	Closed                  bool `json:"-"`
}

// New starts a server that has no repositories.
func New(t testing.TB) *Server {
	s := &Server{Site: "https://github.com", t: t, root: t.TempDir(), repositories: map[string]*Repository{}}
	mux := http.NewServeMux()
	mux.Handle("/api/v3/", http.StripPrefix("/api/v3", s.routes()))
	mux.HandleFunc("/{owner}/{repo}/", s.serveGit)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.intercept != nil {
			s.intercept(w, r, mux)
		} else {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL, s.API = server.URL, server.URL+"/api/v3"
	return s
}

// Intercept replaces the interceptor, which may be nil.
func (s *Server) Intercept(interceptor Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = interceptor
}

// Repository returns OWNER/NAME, or nil.
func (s *Server) Repository(fullName string) *Repository {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.find(fullName)
}

// Add makes an empty repository.
func (s *Server) Add(owner, name string) *Repository {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.add(owner, name)
}

func (s *Server) find(fullName string) *Repository { return s.repositories[strings.ToLower(fullName)] }

func (s *Server) add(owner, name string) *Repository {
	r := &Repository{Owner: owner, Name: name, Dir: filepath.Join(s.root, owner, name+".git"), Topics: []string{}}
	if err := os.MkdirAll(r.Dir, 0o750); err != nil || !r.git("init", "--bare", "--initial-branch=main") {
		s.t.Errorf("cannot make %s: %v", r.Dir, err)
	}
	s.repositories[strings.ToLower(r.fullName())] = r
	return r
}

func (r *Repository) fullName() string { return r.Owner + "/" + r.Name }

func (r *Repository) isWritable() bool { return r.Owner == Login || r.Owner == Organization }

func (r *Repository) git(args ...string) bool {
	return exec.Command("git", append([]string{"--git-dir", r.Dir}, args...)...).Run() == nil //nolint:gosec // It serves only tests.
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	repository := s.find(r.PathValue("owner") + "/" + strings.TrimSuffix(r.PathValue("repo"), ".git"))
	_, password, hasPassword := r.BasicAuth()
	pushes := strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack")
	switch {
	case password != Token && (hasPassword || pushes || repository == nil || repository.Private):
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		w.WriteHeader(http.StatusUnauthorized)
	case repository == nil:
		w.WriteHeader(http.StatusNotFound)
	case repository.unready > 0:
		repository.unready--
		w.WriteHeader(http.StatusNotFound)
	case pushes && !repository.isWritable():
		w.WriteHeader(http.StatusForbidden)
	default:
		program, _ := exec.LookPath("git")
		env := []string{"GIT_PROJECT_ROOT=" + s.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + Login}
		(&cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: env}).ServeHTTP(w, r)
	}
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// Refuse answers as GitHub does, with a message and perhaps some details.
func Refuse(w http.ResponseWriter, status int, message string, details ...map[string]any) {
	body := object{"message": message, "documentation_url": "https://docs.github.com/rest"}
	if details != nil {
		body["errors"] = details
	}
	reply(w, status, body)
}
