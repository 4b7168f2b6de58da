// Package engine runs agents: the lifecycle of their plugins, and the turn that
// answers each message.
//
// To follow a message, read submit.go. Package schedule queues it, and gives it back through
// worker.go to turn.go, which calls on gate.go, compose.go, plan.go, act.go, outbox.go and evaluate.go in that order.
package engine

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/recall"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/engine/throttle"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
	"github.com/elizago/elizago/internal/seal"
	"github.com/elizago/elizago/internal/store"
)

// Config is what an agent is made of.
type Config struct {
	Character elizago.Character
	// Granted is the character as the operator gave it. Nil means Character.
	Granted *elizago.Character
	// Plugins starts with bootstrap.
	Plugins      []elizago.Plugin
	Env          settings.Environment
	Installation *Installation
	Logger       *slog.Logger
	Hooks        Hooks
	// Sandbox runs the programs of its plugins. Nil means one around the installation's folder.
	Sandbox *sandbox.Sandbox
	// Sole keeps the agent from running on any other node.
	Sole bool
}

// Agent is a running character, and the [elizago.Runtime] of its linked plugins. It joins
// the parts, each of which has one job, and is safe for concurrent use.
type Agent struct {
	id        elizago.ID
	character atomic.Pointer[elizago.Character]
	plugins   []elizago.Plugin
	settings  *settings.Settings
	granted   *settings.Settings
	sandbox   *sandbox.Sandbox
	limits    limits
	redactor  secret.Redactor
	screen    screen
	logger    *slog.Logger
	hooks     Hooks

	installation *Installation
	journal      store.Journal
	// store is the built-in one or a plugin's, and runtimeStore is how plugins see it.
	store, runtimeStore elizago.Store
	// pluginStore is set when store is a plugin's, and has to be closed.
	pluginStore io.Closer

	directory   directory
	registry    registry
	events      events
	composer    composer
	leader      leader
	scheduler   schedule.Scheduler
	evaluations evaluations
	throttle    *throttle.Throttle
	models      *models.Router
	meter       *usage.Meter
	approvals   *approvals.Manager
	attachments attachments.Reader
	index       *recall.Index
	admin       *Admin

	// life is the parent of every turn. It ends when stopping can wait no longer.
	life     context.Context
	abandon  context.CancelCauseFunc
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

// OperatorSetting implements [elizago.Runtime].
func (a *Agent) OperatorSetting(name string) elizago.Setting { return a.granted.Get(name) }

// Logger implements [elizago.Runtime].
func (a *Agent) Logger() *slog.Logger { return a.logger }

// Store implements [elizago.Runtime].
func (a *Agent) Store() elizago.Store { return a.runtimeStore }

// UseModel implements [elizago.Runtime].
func (a *Agent) UseModel(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return a.models.Use(ctx, modelType, request)
}

// PromptFit implements [elizago.Runtime].
func (a *Agent) PromptFit(ctx context.Context, modelType elizago.ModelType) elizago.PromptFit {
	return a.models.PromptFit(ctx, modelType)
}

// Recall implements [elizago.Runtime].
func (a *Agent) Recall(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Match, error) {
	charge := a.scopeOf(ctx).charge
	charge.Awaited = true // A search is not loading.
	return a.index.Search(a.charged(ctx, charge), query, text)
}

// SearchHistory implements [elizago.Runtime].
func (a *Agent) SearchHistory(ctx context.Context, query elizago.HistoryQuery) ([]elizago.Excerpt, error) {
	query.Before = a.scopeOf(ctx).run.historyBefore(query.Before)
	return a.index.History(ctx, query)
}

// Decide implements [elizago.Runtime].
func (a *Agent) Decide(ctx context.Context, decision elizago.Decision) (elizago.Run, error) {
	// Whatever runs in a turn may be doing the model's bidding.
	if a.scopeOf(ctx).run != nil {
		return nil, fmt.Errorf("%w, and never from inside a turn", elizago.ErrNotApprover)
	}
	return a.approvals.Decide(ctx, decision)
}

// DialPublic implements [elizago.Runtime].
func (a *Agent) DialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	return a.attachments.Policy.Dial(ctx, network, address)
}

// RunProgram implements [elizago.Runtime].
func (a *Agent) RunProgram(ctx context.Context, program elizago.Program) error {
	logger := a.logger.With("program", program.Name)
	return a.sandbox.Run(ctx, program.Cmd, sandbox.Program{
		Name: program.Name, Home: program.Name, Logger: func() *slog.Logger { return logger },
		Wants: access.Wants{Code: program.Code, Asked: access.Paths{Write: program.Paths}},
	})
}

// Encrypt implements [elizago.Runtime].
func (a *Agent) Encrypt(plain string) string {
	a.redactor.Add(plain)
	return a.installation.Encrypt(a.id, plain)
}

// Decrypt implements [elizago.Runtime].
func (a *Agent) Decrypt(encrypted string) (string, error) {
	sealed, err := base64.RawURLEncoding.DecodeString(encrypted)
	if err != nil {
		return "", errors.New("the text did not come from Encrypt")
	}
	plain, err := a.installation.keys.Open(sealed, string(a.id))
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

// Approvals returns the agent's requests for approval.
func (a *Agent) Approvals() *approvals.Manager { return a.approvals }

// People returns who is who in the agent's installation.
func (a *Agent) People() *people.Directory { return a.installation.People() }

// Attachments returns the reader that the agent's turns use.
func (a *Agent) Attachments() attachments.Reader { return a.attachments }

// errorText is "" for nil.
func (a *Agent) errorText(err error) string {
	if err == nil {
		return ""
	}
	return planner.Clip(a.redactor.Text(err.Error()), maxErrorBytes)
}

// SetCharacter implements [elizago.Runtime].
func (a *Agent) SetCharacter(character elizago.Character) {
	if earlier := a.character.Load(); earlier != nil {
		character.Name, character.Dir = cmp.Or(character.Name, earlier.Name), earlier.Dir
	}
	character.ID, character.Secrets, character.Settings = a.id, nil, a.settings.Plain()
	character.Templates, character.Extra = maps.Clone(character.Templates), jsonx.Clone(character.Extra)
	a.character.Store(&character)
	a.registry.outdate()
}

// SetSetting implements [elizago.Runtime].
func (a *Agent) SetSetting(name string, value any, secret bool) {
	if secret {
		a.redactor.Add(elizago.Setting{Value: value}.String())
	}
	if changed := a.settings.Set(name, value); changed {
		a.registry.outdate()
	}
}
