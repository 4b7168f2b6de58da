package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/elizago/elizago/connector"
)

const (
	// userAgent has the form that Discord demands.
	userAgent      = "DiscordBot (https://github.com/elizago/elizago, 1)"
	maxRefusalSize = 64 << 10
)

// api calls Discord over HTTP.
type api struct {
	root, token string
	client      interface {
		Do(*http.Request) (*http.Response, error)
	}
}

// refusal is an answer other than success.
type refusal struct {
	status  int
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	return fmt.Sprintf("Discord answered %d: %s (code %d)", r.status, r.Message, r.Code)
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	return refused
}

func (a api) get(ctx context.Context, path string, result any) error {
	return a.do(ctx, http.MethodGet, path, "", nil, result)
}

func (a api) send(ctx context.Context, method, path string, params, result any) error {
	doc, err := json.Marshal(params)
	if err != nil {
		return err
	}
	return a.do(ctx, method, path, "application/json", doc, result)
}

// do decodes the answer into result, unless that is nil.
func (a api) do(ctx context.Context, method, path, contentType string, body []byte, result any) error {
	request, err := http.NewRequestWithContext(ctx, method, a.root+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bot "+a.token)
	request.Header.Set("User-Agent", userAgent)
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return errBadToken
	case response.StatusCode >= http.StatusMultipleChoices:
		refused := &refusal{status: response.StatusCode, Message: http.StatusText(response.StatusCode)}
		_ = json.NewDecoder(io.LimitReader(response.Body, maxRefusalSize)).Decode(refused) // A proxy's page has only the status.
		return refused
	case result == nil:
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}

const everyRoute = "*"

// pacer holds back a request that Discord has said it would refuse. Too many
// refusals get an address banned, so waiting after each one is not enough.
type pacer struct {
	mu sync.Mutex
	// blocked says until when a route is used up.
	blocked map[string]time.Time
}

func (p *pacer) RoundTrip(request *http.Request) (*http.Response, error) {
	route := request.Method + " " + request.URL.Path
	for wait := p.wait(route); wait > 0; wait = p.wait(route) {
		if err := connector.Sleep(request.Context(), wait); err != nil {
			return nil, err
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	switch {
	case err != nil:
	case response.Header.Get("X-RateLimit-Global") != "":
		p.block(everyRoute, response.Header.Get("Retry-After"))
	case response.Header.Get("X-RateLimit-Remaining") == "0":
		p.block(route, response.Header.Get("X-RateLimit-Reset-After"))
	}
	return response, err
}

func (p *pacer) wait(route string) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return max(time.Until(p.blocked[route]), time.Until(p.blocked[everyRoute]))
}

func (p *pacer) block(route, seconds string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(p.blocked, func(_ string, until time.Time) bool { return until.Before(now) })
	wait, _ := time.ParseDuration(seconds + "s") // What is no number asks for no wait.
	p.blocked[route] = now.Add(min(wait, 24*time.Hour))
}

// retryAfter reads a refusal's body, which is more exact than its header.
func retryAfter(body []byte) float64 {
	var refusal struct {
		Seconds float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(body, &refusal) // A proxy's page has only the header.
	return refusal.Seconds
}
