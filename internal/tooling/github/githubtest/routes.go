package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	validName  = regexp.MustCompile(`^[\w.-]{1,100}$`)
	validTopic = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,49}$`)
)

func (s *Server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	handle := func(pattern string, serve func(http.ResponseWriter, *http.Request, *Repository)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			repository := s.find(r.PathValue("owner") + "/" + r.PathValue("repo"))
			needsPush := r.Method == http.MethodPut || strings.HasSuffix(pattern, "/releases")
			switch {
			case r.UserAgent() == "":
				Refuse(w, http.StatusForbidden, "A request needs a User-Agent")
			case r.Header.Get("Authorization") != "Bearer "+Token:
				Refuse(w, http.StatusUnauthorized, "Bad credentials")
			case r.PathValue("repo") != "" && (repository == nil || needsPush && !repository.isWritable()):
				Refuse(w, http.StatusNotFound, "Not Found")
			default:
				serve(w, r, repository)
			}
		})
	}
	handle("GET /user", func(w http.ResponseWriter, _ *http.Request, _ *Repository) { reply(w, http.StatusOK, s.user(Login)) })
	handle("POST /user/repos", s.create)
	handle("POST /orgs/{org}/repos", s.create)
	handle("GET /repos/{owner}/{repo}", func(w http.ResponseWriter, _ *http.Request, repository *Repository) {
		reply(w, http.StatusOK, s.describe(repository))
	})
	handle("GET /repos/{owner}/{repo}/topics", topics)
	handle("PUT /repos/{owner}/{repo}/topics", replaceTopics)
	handle("GET /repos/{owner}/{repo}/releases/tags/{tag}", s.release)
	handle("POST /repos/{owner}/{repo}/releases", s.createRelease)
	handle("POST /repos/{owner}/{repo}/forks", s.fork)
	handle("GET /repos/{owner}/{repo}/pulls", s.pullRequests)
	handle("POST /repos/{owner}/{repo}/pulls", s.createPullRequest)
	return mux
}

func decode(w http.ResponseWriter, r *http.Request, body any) bool {
	err := json.NewDecoder(r.Body).Decode(body)
	if err != nil {
		Refuse(w, http.StatusBadRequest, "Problems parsing JSON")
	}
	return err == nil
}

func invalid(w http.ResponseWriter, field, code string) {
	Refuse(w, http.StatusUnprocessableEntity, "Validation Failed", object{"field": field, "code": code})
}

func (s *Server) user(login string) object {
	return object{"login": login, "html_url": s.Site + "/" + login}
}

func (s *Server) page(r *Repository, path string) object {
	return object{"html_url": s.Site + "/" + r.fullName() + path}
}

func (s *Server) describe(r *Repository) object {
	return object{
		"name": r.Name, "full_name": r.fullName(), "owner": s.user(r.Owner), "description": r.Description,
		"private": r.Private, "fork": r.parent != nil, "default_branch": "main",
		"html_url": s.Site + "/" + r.fullName(), "clone_url": s.URL + "/" + r.fullName() + ".git",
		"permissions": object{"admin": r.isWritable(), "push": r.isWritable(), "pull": true},
	}
}

func (s *Server) create(w http.ResponseWriter, r *http.Request, _ *Repository) {
	var body struct {
		Name, Description string
		Private           bool
	}
	owner := Login
	if r.PathValue("org") != "" {
		owner = Organization
	}
	switch {
	case !decode(w, r, &body):
	case owner == Organization && !strings.EqualFold(r.PathValue("org"), Organization):
		Refuse(w, http.StatusForbidden, "You need admin access to the organization")
	case !validName.MatchString(body.Name):
		invalid(w, "name", "invalid")
	case s.find(owner+"/"+body.Name) != nil:
		invalid(w, "name", "already_exists")
	default:
		created := s.add(owner, body.Name)
		created.Description, created.Private = body.Description, body.Private
		reply(w, http.StatusCreated, s.describe(created))
	}
}

func topics(w http.ResponseWriter, _ *http.Request, repository *Repository) {
	reply(w, http.StatusOK, object{"names": repository.Topics})
}

func replaceTopics(w http.ResponseWriter, r *http.Request, repository *Repository) {
	var body struct{ Names []string }
	switch {
	case !decode(w, r, &body):
	case body.Names == nil || len(body.Names) > 20 || slices.ContainsFunc(body.Names, func(name string) bool { return !validTopic.MatchString(name) }):
		invalid(w, "names", "invalid")
	default:
		repository.Topics = body.Names
		topics(w, r, repository)
	}
}

func (r *Repository) hasRelease(tag string) bool {
	return slices.ContainsFunc(r.Releases, func(release Release) bool { return release.Tag == tag })
}

func (s *Server) release(w http.ResponseWriter, r *http.Request, repository *Repository) {
	if tag := r.PathValue("tag"); repository.hasRelease(tag) {
		reply(w, http.StatusOK, s.page(repository, "/releases/tag/"+tag))
	} else {
		Refuse(w, http.StatusNotFound, "Not Found")
	}
}

func (s *Server) createRelease(w http.ResponseWriter, r *http.Request, repository *Repository) {
	var body Release
	switch {
	case !decode(w, r, &body):
	case repository.hasRelease(body.Tag):
		invalid(w, "tag_name", "already_exists")
	// A tag that is missing is made from the default branch.
	case !repository.git("show-ref", "--verify", "refs/tags/"+body.Tag) && !repository.git("tag", "--", body.Tag, "main"):
		invalid(w, "tag_name", "invalid")
	default:
		repository.Releases = append(repository.Releases, body)
		reply(w, http.StatusCreated, s.page(repository, "/releases/tag/"+body.Tag))
	}
}

func (s *Server) forkOf(parent *Repository) *Repository {
	for _, repository := range s.repositories {
		if repository.parent == parent {
			return repository
		}
	}
	return nil
}

func (s *Server) fork(w http.ResponseWriter, _ *http.Request, parent *Repository) {
	fork := s.forkOf(parent)
	if fork == nil {
		name := parent.Name
		if s.find(Login+"/"+name) != nil {
			name += "-1"
		}
		fork = s.add(Login, name)
		fork.parent, fork.unready = parent, 1
		fork.git("fetch", parent.Dir, "refs/heads/*:refs/heads/*")
	}
	reply(w, http.StatusAccepted, s.describe(fork))
}

func (s *Server) openPullRequests(repository *Repository, head string) []object {
	open := []object{}
	for i, request := range repository.PullRequests {
		if !request.Closed && (request.Head == head || !strings.Contains(head, ":")) { // A head without an owner filters nothing.
			open = append(open, s.page(repository, fmt.Sprint("/pull/", i+1)))
		}
	}
	return open
}

func (s *Server) pullRequests(w http.ResponseWriter, r *http.Request, repository *Repository) {
	reply(w, http.StatusOK, s.openPullRequests(repository, r.FormValue("head")))
}

func (s *Server) createPullRequest(w http.ResponseWriter, r *http.Request, repository *Repository) {
	var body PullRequest
	if !decode(w, r, &body) {
		return
	}
	owner, branch, _ := strings.Cut(body.Head, ":")
	head := repository
	if owner != repository.Owner {
		head = s.forkOf(repository)
	}
	switch {
	case body.Title == "":
		invalid(w, "title", "missing_field")
	case !repository.git("show-ref", "--verify", "refs/heads/"+body.Base):
		invalid(w, "base", "invalid")
	case len(s.openPullRequests(repository, body.Head)) > 0:
		invalid(w, "head", "already_exists")
	case head == nil || head.Owner != owner ||
		!repository.git("fetch", head.Dir, fmt.Sprintf("refs/heads/%s:refs/pull/%d/head", branch, len(repository.PullRequests)+1)):
		invalid(w, "head", "invalid")
	default:
		repository.PullRequests = append(repository.PullRequests, body)
		reply(w, http.StatusCreated, s.page(repository, fmt.Sprint("/pull/", len(repository.PullRequests))))
	}
}
