// Package engine runs agents: the lifecycle of their plugins, and the turn that
// answers each message.
//
// To follow a message, read submit.go, then turn.go, which calls on gate.go,
// compose.go, plan.go, act.go, deliver.go and evaluate.go in that order.
package engine

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/engine/recall"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/seal"
	"github.com/elizago/elizago/internal/store"
)

// Config is what an agent is made of.
type Config struct {
	Character elizago.Character
	// Plugins starts with bootstrap.
	Plugins      []elizago.Plugin
	Env          settings.Environment
	Installation *Installation
	Logger       *slog.Logger
	Observers    []Observer
	// Sole keeps the agent from running on any other node.
	Sole bool
}

// Agent is a running character. It is the only implementation of [elizago.Runtime].
type Agent struct {
	id        elizago.ID
	character atomic.Pointer[elizago.Character]
	plugins   []elizago.Plugin
	settings  *settings.Settings
	limits    limits
	sources   sources
	redactor  secret.Redactor
	logger    *slog.Logger
	observers []Observer

	store        elizago.Store
	runtimeStore elizago.Store
	journal      store.Journal
	index        *recall.Index
	admin        *Admin
	keys         *secret.Keyring
	cluster      cluster.Cluster
	// seat stays nil unless the database is one that nodes share.
	seat atomic.Pointer[seat]
	// pluginStore is set when store is a plugin's, and has to be closed.
	pluginStore io.Closer

	registry   registry
	health     modelHealth
	allowance  allowance
	connecting recordLocks
	approvals  approvals

	pacer              pacer
	turns, evaluations queue
	runs               sync.Map // elizago.ID → *run, while it is open

	// life is the parent of every turn. It ends when stopping can wait no longer.
	life    context.Context
	abandon context.CancelCauseFunc
	// ready is closed once the plugins are loaded. Turns wait for it.
	ready    chan struct{}
	stopping atomic.Bool
	stopOnce sync.Once
	handover atomic.Pointer[handover]
}

var _ elizago.Runtime = (*Agent)(nil)

// AgentID implements [elizago.Runtime].
func (a *Agent) AgentID() elizago.ID { return a.id }

// Character implements [elizago.Runtime].
func (a *Agent) Character() elizago.Character { return *a.character.Load() }

// Setting implements [elizago.Runtime].
func (a *Agent) Setting(name string) elizago.Setting { return a.settings.Get(name) }

// Logger implements [elizago.Runtime].
func (a *Agent) Logger() *slog.Logger { return a.logger }

// Store implements [elizago.Runtime].
func (a *Agent) Store() elizago.Store {
	return a.runtimeStore
}

// Recall implements [elizago.Runtime].
func (a *Agent) Recall(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Match, error) {
	return a.index.Search(ctx, query, text)
}

// Encrypt implements [elizago.Runtime].
func (a *Agent) Encrypt(plain string) string {
	a.redactor.Add(plain)
	return encrypt(a.keys, a.id, plain)
}

// Decrypt implements [elizago.Runtime].
func (a *Agent) Decrypt(encrypted string) (string, error) {
	sealed, err := base64.RawURLEncoding.DecodeString(encrypted)
	if err != nil {
		return "", errors.New("the text did not come from Encrypt")
	}
	plain, err := a.keys.Open(sealed, string(a.id))
	a.redactor.Add(string(plain))
	return string(plain), err
}

// Sealed implements [elizago.Runtime].
func (a *Agent) Sealed(seal.Token) {}

// Plugins lists the agent's plugins in the order in which they were loaded.
func (a *Agent) Plugins() []elizago.Plugin { return a.plugins }

// Redact masks the agent's secrets in text.
func (a *Agent) Redact(text string) string { return a.redactor.Text(text) }

// RedactJSON masks the agent's secrets in the strings of a document.
func (a *Agent) RedactJSON(doc []byte) []byte { return a.redactor.JSON(doc) }

// Admin returns the operator's view of the agent's data.
func (a *Agent) Admin() *Admin { return a.admin }
