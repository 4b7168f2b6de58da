// Package github makes the few calls of GitHub's REST API that publishing needs.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/tooling/ui"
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

// DefaultAPI is that of github.com.
const DefaultAPI = "https://api.github.com"

const (
	timeout       = time.Minute
	maxReplyBytes = 8 << 20
)

// ErrNotFound is also GitHub's answer about what a token may not see.
var ErrNotFound = errors.New("it does not exist, or the token has no access to it")

// Client calls one server with one token.
type Client struct{ API, Token string }

// call sends input, unless that is nil, and reads the reply as a T.
func call[T any](ctx context.Context, c Client, method, path string, input any) (output T, err error) {
	var body []byte
	if input != nil {
		body, _ = json.Marshal(input) // Each has only text and flags.
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.API, "/")+path, bytes.NewReader(body))
	if err != nil {
		return output, err
	}
	request.Header = http.Header{
		"Accept":               {"application/vnd.github+json"},
		"Authorization":        {"Bearer " + c.Token},
		"Content-Type":         {"application/json"},
		"User-Agent":           {"elizago"},
		"X-Github-Api-Version": {"2022-11-28"},
	}
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	if err != nil {
		return output, fmt.Errorf("cannot reach GitHub: %w", err)
	}
	defer response.Body.Close()
	reply := json.NewDecoder(io.LimitReader(response.Body, maxReplyBytes))
	if response.StatusCode >= http.StatusMultipleChoices {
		return output, fmt.Errorf("GitHub answered %s %s with %d%s: %w", method, path, response.StatusCode, reasons(reply), remedy(response))
	}
	if err := reply.Decode(&output); err != nil {
		return output, fmt.Errorf("the answer to %s %s is not GitHub's; check GITHUB_API_URL: %w", method, request.URL.Redacted(), err)
	}
	return output, nil
}

// reasons quotes what GitHub says of a refusal, if anything.
func reasons(reply *json.Decoder) string {
	var refusal struct {
		Message string
		Errors  []struct{ Field, Code, Message string }
	}
	_ = reply.Decode(&refusal) // Not every refusal is JSON.
	if refusal.Message == "" {
		return ""
	}
	all := []string{refusal.Message}
	for _, detail := range refusal.Errors {
		all = append(all, cmp.Or(detail.Message, detail.Field+" "+detail.Code))
	}
	return fmt.Sprintf(" (%.500s)", ui.Line(strings.Join(all, "; ")))
}

func remedy(response *http.Response) error {
	status := response.StatusCode
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return fmt.Errorf("wait %d seconds", seconds)
	}
	switch {
	case (status == http.StatusForbidden || status == http.StatusTooManyRequests) && response.Header.Get("X-Ratelimit-Remaining") == "0":
		reset, _ := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
		return fmt.Errorf("the rate limit is used up; wait until %s", time.Unix(reset, 0).Format("15:04 MST"))
	case status == http.StatusUnauthorized:
		return errors.New("the token is wrong or has expired; set a new GITHUB_TOKEN")
	case status == http.StatusForbidden:
		return errors.New("the token may not do this; it needs the scope public_repo")
	case status == http.StatusNotFound:
		return ErrNotFound
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return errors.New("try again in a minute")
	}
	return errors.New("it refuses the request")
}
