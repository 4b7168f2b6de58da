package discord

import (
	"encoding/json"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/elizago/elizago/connector"
)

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
