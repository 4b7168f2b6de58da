package elizago

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/seal"
)

// Reasons why [Runtime.Submit] refuses a message, which is then not stored. [Runtime.Send] gives the last too.
var (
	ErrBusy    = errors.New("too many messages are waiting")
	ErrStopped = errors.New("the agent is not running")
	ErrTooLong = errors.New("the message is too long")
)

// ErrRateLimit matches every [RateLimitError].
var ErrRateLimit = errors.New("the author is over a limit")

// RateLimitError is why [Runtime.Submit] refuses the message of a person who is over their rate or their
// daily allowance. Drop the message: the runtime tells the person, once. The text is for them to read.
type RateLimitError struct {
	RetryAfter time.Duration
	// Daily says that it is the allowance, which is renewed at midnight UTC.
	Daily bool
}

func (e *RateLimitError) Error() string {
	if e.Daily {
		return "Sorry, that is as much as I can do for you today. Please come back after midnight UTC."
	}
	return "Sorry, that is more than I can keep up with. Please wait a minute, and then send again what I have not answered."
}

// Is matches [ErrRateLimit].
func (e *RateLimitError) Is(target error) bool { return target == ErrRateLimit }

// MetadataNotice is true in a message that tells of a [RateLimitError]. It is delivered, but not stored.
const MetadataNotice = "notice"

// Incoming is a message for [Runtime.Submit].
type Incoming struct {
	// Message needs a RoomID that [Runtime.Connect] has seen, and an EntityID.
	// Give it an ID if it may be submitted twice. Give one that has waited, as in an outage, the
	// CreatedAt at which it was written: its author's rate is judged by that.
	Message Memory
	// Deliver is given each reply once it is stored, and its error fails the
	// turn. If it is nil, the [Sender] of the room's source is used, if any.
	Deliver func(ctx context.Context, reply Memory) error
	// Stream asks for [UpdateText] while the model writes.
	Stream bool
	// Call runs one action without asking the model. It is for the agent's
	// operator: never fill it from a stranger's text.
	Call *Call
	// Trust says who hands the message in. Unset, it is [TrustPerson], except
	// for the Submit of package agent, whose program is the operator. A message that a
	// turn hands in stands no higher than that turn, and for the same author as high.
	Trust Trust
}

// Trust is the standing of whoever hands in a message.
type Trust string

const (
	// TrustPerson holds a message's author to their role, their rate and their allowance.
	TrustPerson Trust = "person"
	// TrustOperator may use every action, without limits, whoever the author is.
	// A plugin in another process cannot claim it.
	TrustOperator Trust = "operator"
)

// Run is the turn that answers one message, and is known by that message's id.
// It goes on whether or not anyone is watching.
type Run interface {
	// Message returns the message as it was accepted.
	Message() Memory
	// Updates yields all that has happened and then what happens, until the
	// turn or ctx ends. A slow reader holds up nobody.
	Updates(ctx context.Context) iter.Seq[Update]
	// Wait returns when the turn has ended. How it went is in the outcome: the
	// error is that of ctx, or [ErrStopped] if the agent stopped first and will
	// answer when it starts again.
	//
	// A turn never waits for another room of the same agent, which could be
	// waiting for it. There Wait returns at once, with [StatusQueued].
	Wait(ctx context.Context) (Outcome, error)
	// Cancel ends the turn early. Its status becomes [StatusCancelled].
	Cancel()

	// Sealed lets this interface gain methods.
	Sealed(seal.Token)
}

// Update is one thing that happened during a [Run]. Ignore kinds that you do not know.
type Update struct {
	Kind UpdateKind `json:"kind"`
	// Text is the next piece of the reply that will have the id ReplyID. It is a
	// draft: if the model has to start again, the reply differs from the pieces.
	Text    string `json:"text,omitempty"`
	ReplyID ID     `json:"replyId,omitempty"`
	Reply   Memory `json:"reply,omitzero"`
	Step    Step   `json:"step,omitzero"`
}

// UpdateKind says which fields of an [Update] are set.
type UpdateKind string

// The kinds of update.
const (
	UpdateText          UpdateKind = "text"           // Text, ReplyID
	UpdateReply         UpdateKind = "reply"          // Reply, ReplyID
	UpdateActionStarted UpdateKind = "action_started" // Step, without its result
	UpdateActionEnded   UpdateKind = "action_ended"   // Step
	// UpdateHeld says that the turn waits for a write that has failed, as to a full disk. Text is the cause.
	UpdateHeld UpdateKind = "held"
)

// Outcome is how a turn ended.
type Outcome struct {
	Status Status
	// Err is the cause of a failed or interrupted turn. A cancelled one has it if a step is uncertain.
	Err     error
	Replies []Memory
	Steps   []Step
	Usage   Usage
}

// Text joins the replies with blank lines.
func (o Outcome) Text() string {
	var texts []string
	for _, reply := range o.Replies {
		if reply.Content.Text != "" {
			texts = append(texts, reply.Content.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Sources lists those of all replies, each once.
func (o Outcome) Sources() (sources []Source) {
	for _, reply := range o.Replies {
		for _, source := range reply.Content.Sources {
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// Status is the state of a turn. Later releases may add more.
type Status string

// Every turn leaves StatusQueued for exactly one of the others.
const (
	StatusQueued      Status = "queued"
	StatusCompleted   Status = "completed"
	StatusIgnored     Status = "ignored"
	StatusFailed      Status = "failed"
	StatusCancelled   Status = "cancelled"
	StatusInterrupted Status = "interrupted"
	// StatusAwaitingApproval says that the last reply has a pending [Approval].
	StatusAwaitingApproval Status = "awaiting_approval"
)
