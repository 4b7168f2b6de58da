package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store"
)

// Source marks the rooms of this API. An agent can always send to them.
const Source = store.ChannelSource

// Host is the process that the routes serve.
type Host struct {
	Fleet *fleet.Fleet
	Data  *engine.Installation
	Env   settings.Environment

	Logger *slog.Logger
	// Logbook holds the newest lines of Logger.
	Logbook *logbook.Book
	Version string
	Started time.Time
	// Token, if set, is asked of every request that is not public.
	Token string
	// MaxMessageLength is the most characters in a message.
	MaxMessageLength int
	// Stop begins an orderly end of the process.
	Stop func()
	// Leaving is set once that end has begun.
	Leaving atomic.Bool
}

// Agent returns an agent that is running.
func (h *Host) Agent(id elizago.ID) (*engine.Agent, error) {
	if agent, ok := h.Fleet.Agent(id); ok {
		return agent, nil
	}
	return nil, NotFound("no agent with this id is running; GET /api/agents lists them")
}

// AgentPath is the part of a route's input that names a running agent.
type AgentPath struct {
	AgentID elizago.ID `path:"agentId"`
	Agent   *engine.Agent
}

// Resolve implements [Resolver].
func (p *AgentPath) Resolve(_ context.Context, h *Host) (err error) {
	p.Agent, err = h.Agent(p.AgentID)
	return err
}

// Agents returns the running agent that has an id, or all of them for none.
func (h *Host) Agents(id elizago.ID) ([]*engine.Agent, error) {
	if id == "" {
		return h.Fleet.Running(), nil
	}
	agent, err := h.Agent(id)
	return []*engine.Agent{agent}, err
}

// AgentsCalled returns the running agents that have a name or an id, in any case.
func (h *Host) AgentsCalled(name string) []*engine.Agent {
	return slices.DeleteFunc(slices.Clone(h.Fleet.Running()), func(agent *engine.Agent) bool {
		return !strings.EqualFold(name, agent.Character().Name) && !strings.EqualFold(name, string(agent.AgentID()))
	})
}

// Admin returns the data of an agent, whether or not it runs.
func (h *Host) Admin(ctx context.Context, id elizago.ID) (*engine.Admin, error) {
	if agent, ok := h.Fleet.Agent(id); ok {
		return agent.Admin(), nil
	}
	admin, err := h.Data.Admin(ctx, id)
	return admin, OrNotFound(err, "no agent has this id; GET /api/agents lists them")
}

// Explain returns what the client may read of an error, and logs one that has more to say.
func (h *Host) Explain(where string, err error) *Error {
	failure := Explain(err)
	if failure == ErrInternal || store.Outage(err) != nil {
		h.Logger.Error("request failed", "route", where, "error", h.Redact(err.Error()))
	}
	return failure
}

// Redact masks the secrets of all running agents in text.
func (h *Host) Redact(text string) string {
	for _, agent := range h.Fleet.Running() {
		text = agent.Redact(text)
	}
	return text
}

// Handler serves one route of a group.
func (h *Host) Handler(group Group, route Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := route.Serve(h, w, r, route.Status)
		if err != nil && errors.Is(err, r.Context().Err()) {
			err = context.Cause(r.Context()) // Such as a revoked token.
		}
		if err != nil && (r.Context().Err() == nil || Explain(err) != ErrInternal) {
			group.Errors.Write(w, h.Explain(r.Pattern, err))
		}
	})
}

// IsToken reports, in constant time, whether given is the server's token. If
// the server has none, only the empty string is.
func (h *Host) IsToken(given string) bool {
	// Comparing hashes hides the token's length too.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(h.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// Admits reports whether the headers hold the token, as X-API-KEY or as a
// bearer token. A server without a token admits all.
func (h *Host) Admits(header http.Header) bool {
	return h.Token == "" || h.IsToken(header.Get("X-Api-Key")) || h.IsToken(Bearer(header))
}

// IsLoopback reports whether a host name or address stays on this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// Bearer returns the bearer token of an Authorization header.
func Bearer(header http.Header) string {
	if scheme, token, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
