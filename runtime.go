package elizago

import (
	"context"
	"log/slog"
	"net"

	"github.com/elizago/elizago/internal/seal"
)

// Runtime is one running agent, as its plugins see it. It is safe for concurrent
// use. Pass on the context that you were given: it says which turn and which
// plugin a call belongs to.
//
// Runtime cannot be implemented or mocked outside this module, so that it can
// grow. Package plugintest starts a real one in a few milliseconds.
type Runtime interface {
	AgentID() ID
	// Character returns the agent's character without its secrets, which only
	// Setting gives out. Treat it as read-only.
	Character() Character
	// Setting looks a name up in the character's secrets, then its settings, then
	// the environment, then the defaults of the plugins' parameters. A dotted name
	// such as "example.enableFeatureX" reaches into an object.
	Setting(name string) Setting
	// OperatorSetting is Setting without what came over the API, or from a plugin. Use it for a
	// setting that grants something, which whoever may edit the agent must not grant themselves.
	OperatorSetting(name string) Setting
	// SetCharacter replaces the character, for every plugin, until the agent stops. The
	// id, the settings and the secrets stay, as does the name if none is given.
	SetCharacter(character Character)
	// SetSetting overrides every other source of a setting, for every plugin, until the agent
	// stops. The value must have a JSON form, and nil unsets it. A secret is masked wherever it shows.
	SetSetting(name string, value any, secret bool)
	// Logger removes the agent's secrets from what it writes.
	Logger() *slog.Logger
	// Store is always an [AtomicStore] too, and a [VectorStore] if it keeps vectors.
	Store() Store
	// Encrypt returns a secret in a form that is safe to store, and Decrypt
	// reverses it. After either, it is masked wherever it shows.
	Encrypt(secret string) string
	Decrypt(encrypted string) (string, error)

	// Connect records that an entity is in a room with the agent, creating or
	// completing the entity, the room and the world. It writes only what is new.
	Connect(ctx context.Context, connection Connection) error
	// Identities lists the entities that are one person with an entity, itself included: those that the operator
	// has linked. Each of them gives the same list, whose first entry stands for the person.
	Identities(ctx context.Context, entity ID) ([]ID, error)
	// Submit queues a message, and returns once it is on disk. A message id that
	// was submitted before gives that earlier run.
	//
	// From inside a turn of the same room, the message is answered before Submit returns.
	Submit(ctx context.Context, incoming Incoming) (Run, error)
	// Admit counts a person's message that is kept without Submit, for now or for good. It returns
	// a [RateLimitError] for one that is to be dropped. This leaves their rate for Submit untouched.
	Admit(ctx context.Context, message Memory) error
	// Send stores a message from the agent and delivers it to a room. It never
	// waits for the room's queue. Known secrets are masked. The text may have 1 MiB,
	// the attachments' data: URLs 16 MiB together, and all else 1 MiB.
	Send(ctx context.Context, room ID, content Content) (Memory, error)
	// SendOnce is Send for work that may be repeated, as a task's is. The message is stored once
	// under its id, and belongs to no turn. A repeat gives that same message to the [Sender] again.
	SendOnce(ctx context.Context, id, room ID, content Content) (Memory, error)
	// Decide settles a pending [Approval], and returns once that is on disk. The run
	// tells the room and, if the call was approved, makes it. It refuses whoever is
	// no owner or admin in its room, and any call from inside a turn.
	Decide(ctx context.Context, decision Decision) (Run, error)
	// RoleOf returns the role that counts for actions and limits: the highest that the
	// settings OWNERS and ADMINS, and the world of a room, give a person. The room is optional. A world
	// with an "ownership.ownerId" gives none, unless that is the agent or one of OWNERS.
	RoleOf(ctx context.Context, entity, room ID) (Role, error)
	// Permit returns the error, if any, with which an action's Handler in Actions would refuse a message,
	// for want of a role or of approval. Inside a turn, that turn's rights count in place of the author's.
	Permit(ctx context.Context, action string, message Memory) error
	// Vouch returns the trust of the turn that ctx belongs to, in a form that is safe to store. It holds for a later
	// [Incoming] with this text, from the same author in the same room. In another process it is [TrustPerson].
	Vouch(ctx context.Context, text string) Trust

	// UseModel calls the model of that type with the highest priority. It retries
	// a temporary fault, and falls back to the next provider. Known secrets are masked.
	UseModel(ctx context.Context, modelType ModelType, request ModelRequest) (ModelResponse, error)
	// PromptFit describes the model of a type that would be tried first.
	PromptFit(ctx context.Context, modelType ModelType) PromptFit
	// ComposeState runs providers for a message.
	ComposeState(ctx context.Context, message Memory, compose Compose) (State, error)
	// Recall finds the query's memories that bear on text, best first: by their
	// words, and by meaning too if the agent has an embedding model. The query's
	// Limit defaults to 10.
	Recall(ctx context.Context, query MemoryQuery, text string) ([]Match, error)
	// SearchHistory finds the messages that bear on a topic, with their neighbours, oldest first.
	SearchHistory(ctx context.Context, query HistoryQuery) ([]Excerpt, error)
	// ReadDocument returns a file's text, and names what it could not read. Scanned pages go to
	// the [ImageDescription] model. Unless ctx has ended, an error says why the file is refused,
	// and the same bytes would be refused again.
	ReadDocument(ctx context.Context, file File) (Document, error)
	// DialPublic is [net.Dialer.DialContext] for an address that a stranger chose. It
	// reaches only the public internet, and the operator's FETCH_ALLOWED_NETWORKS.
	DialPublic(ctx context.Context, network, address string) (net.Conn, error)
	// RunProgram runs a command in the sandbox until it exits, or until ctx ends. Nothing that it
	// starts outlives the call. From a plugin that is in a sandbox already, it runs in that one.
	RunProgram(ctx context.Context, program Program) error
	// Emit runs the handlers of an event, and returns their errors.
	Emit(ctx context.Context, event Event) error

	// Add registers components, all or none, and starts the services among them.
	// Calling remove takes them away again, and stops those services.
	Add(ctx context.Context, components ...Component) (remove func(context.Context) error, err error)

	// These list what is registered. Treat the slices as read-only.
	Actions() []Action
	Providers() []Provider
	Evaluators() []Evaluator
	Senders() []Sender
	TaskWorkers() []TaskWorker
	Services() []ServiceStatus
	// Models lists the handlers of a type in the order in which they are tried.
	Models(modelType ModelType) []Model
	// Snapshot returns all that plugins have added and set, and a way to wait for more.
	Snapshot() Snapshot

	// Sealed lets this interface gain methods.
	Sealed(seal.Token)
}

// Snapshot is what plugins have made of an agent, at one moment. Treat it as read-only.
type Snapshot struct {
	// Components lists every component, in the order in which they were added.
	Components []Registration
	// Settings holds the values that were given to [Runtime.SetSetting].
	Settings map[string]any
	// Outdated is closed once a component has been added or removed, or a setting or the character set.
	Outdated <-chan struct{}
}

// Registration is a component, and the name of the plugin that added it.
type Registration struct {
	Component Component
	Plugin    string
}
