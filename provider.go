package elizago

import "context"

// Provider tells the model what it should know before it plans.
type Provider struct {
	Name        string
	Description string
	// Position orders providers, lowest first. Those with the same position run
	// in parallel, and later ones see the values of earlier ones.
	Position int
	// Dynamic providers run only when the model or a plugin asks for them.
	Dynamic bool
	// Relevant, if set, says whether the provider has anything to tell about the
	// message. If not, the model is not invited to ask for a dynamic one, and a small
	// model, which answers whatever it is shown, does not get the text. It must not change the turn.
	Relevant func(ctx context.Context, turn *Turn) bool
	// Private providers run only when a plugin asks for them.
	Private bool
	// Stable says that the text rarely changes between turns. It then goes ahead
	// of the conversation, where a vendor's prompt cache keeps it.
	Stable bool
	// Get is left out of the state if it fails or overruns its time.
	Get func(ctx context.Context, turn *Turn) (ProviderResult, error)
}

// ProviderResult is a provider's share of the [State].
type ProviderResult struct {
	// Text goes into the prompt.
	Text string `json:"text,omitempty"`
	// Values are for templates, and for the providers and actions that follow.
	Values map[string]any `json:"values,omitempty"`
	// Data is for code, which finds it in [State.Providers].
	Data map[string]any `json:"data,omitempty"`
	// Messages is set by the provider of the conversation: what Text says, as
	// chat messages that end with the one being answered.
	Messages []ChatMessage `json:"messages,omitempty"`
	// Quotes lists the memories that were chosen for the prompt. The run inspector shows
	// them, and the value of an [Action.Verbatim] argument may come from one by a person.
	Quotes []Quote `json:"quotes,omitempty"`
}

// Quote is a memory that a provider has put before the model, and why.
type Quote struct {
	MemoryID ID `json:"memoryId,omitempty"`
	// EntityID is its author, if it has one.
	EntityID ID `json:"entityId,omitempty"`
	// Label says where it is from, such as a speaker and a date.
	Label  string `json:"label"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
	// Source is set for a passage of a document. A reply that draws on the passage then names it.
	Source Source `json:"source,omitzero"`
}

// State is what the providers have said about a message.
type State struct {
	// Text joins the providers' texts in order of position.
	Text string `json:"text"`
	// Values merges those of the providers, and then those of the actions and
	// evaluators that have run. Text is there too, as "providers".
	Values map[string]any `json:"values"`
	// Providers holds each provider's result, by name. Treat it as read-only.
	Providers map[string]ProviderResult `json:"providers"`
}

// Compose chooses the providers for [Runtime.ComposeState]. The zero value runs
// all that are neither dynamic nor private.
type Compose struct {
	// Include names providers to run as well.
	Include []string
	// Only runs nothing but those in Include.
	Only bool
}
