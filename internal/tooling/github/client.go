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
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/tooling/ui"
)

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
	if _ = reply.Decode(&refusal); refusal.Message == "" {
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
