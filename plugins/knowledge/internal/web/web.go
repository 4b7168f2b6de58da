// Package web downloads documents and reads sitemaps. No error of it holds a link, which may hold a token.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"

	"github.com/elizago/elizago"
)

// Version is what a server calls the state of a page.
type Version struct{ ETag, LastModified string }

// Page is a download.
type Page struct {
	elizago.File
	Version
	// Address is where the redirects ended.
	Address *url.URL
}

// ErrUnchanged says that the page is still at the version that was asked about.
var ErrUnchanged = errors.New("it has not changed")

// statusError is the status of an answer that has no page.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("its server answered %d %s", int(e), http.StatusText(int(e)))
}

// IsGone reports whether a server said that there is no such page.
func IsGone(err error) bool {
	return errors.Is(err, statusError(http.StatusNotFound)) || errors.Is(err, statusError(http.StatusGone))
}

// IsBusy reports whether a server asked to be left alone.
func IsBusy(err error) bool {
	return errors.Is(err, statusError(http.StatusTooManyRequests)) || errors.Is(err, statusError(http.StatusServiceUnavailable))
}

// loginAddress matches the host and path to which sites send a stranger.
var loginAddress = regexp.MustCompile(`(?i)^(login|signin|sso|auth|accounts)\.|/(wp-)?(log|sign)[_-]?[io]n(\.\w+|/|$)|/(sso|saml2?|oauth2?|authorize)(/|$)`)

var errLogin = errors.New("its server asked for a login; use a public address, or add a copy of the page")

// vagueTypes are those that servers give to files of many formats.
var vagueTypes = []string{"", "text/plain", "application/octet-stream", "binary/octet-stream", "application/zip", "application/vnd.ms-excel"}

// Get downloads a page, unless it is at a known version. The client has to limit its size.
func Get(ctx context.Context, client *http.Client, link string, known Version) (Page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return Page{}, errors.New("it is not a URL")
	}
	if known.ETag != "" {
		request.Header.Set("If-None-Match", known.ETag)
	}
	if known.LastModified != "" {
		request.Header.Set("If-Modified-Since", known.LastModified)
	}
	response, err := client.Do(request)
	if err != nil {
		return Page{}, errors.Unwrap(err) // It is always a *url.Error.
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && known != (Version{}) {
		return Page{}, ErrUnchanged
	} else if response.StatusCode != http.StatusOK {
		return Page{}, statusError(response.StatusCode)
	}
	if loginAddress.MatchString(response.Request.URL.Host+response.Request.URL.Path) && !loginAddress.MatchString(request.URL.Host+request.URL.Path) {
		return Page{}, errLogin
	}
	page := Page{Version: Version{response.Header.Get("ETag"), response.Header.Get("Last-Modified")}, Address: response.Request.URL}
	page.Type = response.Header.Get("Content-Type")
	// Otherwise the name would mislead: index.php and a repository's view of main.go are HTML.
	if mediaType, _, _ := mime.ParseMediaType(page.Type); slices.Contains(vagueTypes, mediaType) {
		page.Name = path.Base(page.Address.Path)
	}
	page.Data, err = io.ReadAll(response.Body)
	return page, err
}
