// Package github makes the few calls of GitHub's REST API that publishing needs.
package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// User is an account.
type User struct {
	Login string `json:"login"`
	Page  string `json:"html_url"`
}

// Repository is one as the token's owner sees it.
type Repository struct {
	// FullName is OWNER/NAME.
	FullName    string `json:"full_name"`
	Owner       User   `json:"owner"`
	CloneURL    string `json:"clone_url"`
	Private     bool   `json:"private"`
	Permissions struct {
		Push bool `json:"push"`
	} `json:"permissions"`
}

// Release is a request to release a tag that exists.
type Release struct {
	Tag        string `json:"tag_name"`
	Name       string `json:"name"`
	Prerelease bool   `json:"prerelease"`
}

// PullRequest is a request to merge Head, which is OWNER:BRANCH, into the branch Base.
type PullRequest struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head"`
	Base  string `json:"base"`
}

type page struct {
	URL string `json:"html_url"`
}

// User returns the token's owner.
func (c Client) User(ctx context.Context) (User, error) {
	return call[User](ctx, c, http.MethodGet, "/user", nil)
}

// Repository looks up OWNER/NAME. It may return [ErrNotFound].
func (c Client) Repository(ctx context.Context, fullName string) (Repository, error) {
	return call[Repository](ctx, c, http.MethodGet, "/repos/"+fullName, nil)
}

// CreateRepository makes an empty, public one, which belongs to user or to an organization.
func (c Client) CreateRepository(ctx context.Context, user User, fullName, description string) (Repository, error) {
	owner, name, _ := strings.Cut(fullName, "/")
	path := "/orgs/" + owner + "/repos"
	if strings.EqualFold(owner, user.Login) {
		path = "/user/repos"
	}
	return call[Repository](ctx, c, http.MethodPost, path, map[string]string{"name": name, "description": description})
}

// Fork returns the user's fork, new or not. A new one takes a while to get its commits.
func (c Client) Fork(ctx context.Context, fullName string) (Repository, error) {
	return call[Repository](ctx, c, http.MethodPost, "/repos/"+fullName+"/forks", struct{}{})
}

// EnsureTopic adds a topic to those that a repository has.
func (c Client) EnsureTopic(ctx context.Context, fullName, topic string) error {
	type topics struct {
		Names []string `json:"names"`
	}
	path := "/repos/" + fullName + "/topics" // A repository has at most 20, which is less than a page.
	old, err := call[topics](ctx, c, http.MethodGet, path, nil)
	if err == nil && !slices.Contains(old.Names, topic) {
		_, err = call[topics](ctx, c, http.MethodPut, path, topics{append(old.Names, topic)})
	}
	return err
}

// EnsureRelease returns the address of a tag's release, new or not.
func (c Client) EnsureRelease(ctx context.Context, fullName string, release Release) (string, error) {
	path := "/repos/" + fullName + "/releases"
	found, err := call[page](ctx, c, http.MethodGet, path+"/tags/"+url.PathEscape(release.Tag), nil)
	if errors.Is(err, ErrNotFound) {
		found, err = call[page](ctx, c, http.MethodPost, path, release)
	}
	return found.URL, err
}

// FindPullRequest returns the address of the open one from head, or "".
func (c Client) FindPullRequest(ctx context.Context, fullName, head string) (string, error) {
	query := url.Values{"head": {head}, "state": {"open"}}
	open, err := call[[]page](ctx, c, http.MethodGet, "/repos/"+fullName+"/pulls?"+query.Encode(), nil)
	if err != nil || len(open) == 0 {
		return "", err
	}
	return open[0].URL, nil
}

// CreatePullRequest returns the address of a new one.
func (c Client) CreatePullRequest(ctx context.Context, fullName string, request PullRequest) (string, error) {
	created, err := call[page](ctx, c, http.MethodPost, "/repos/"+fullName+"/pulls", request)
	return created.URL, err
}
