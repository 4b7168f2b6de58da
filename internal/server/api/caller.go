package api

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/store"
)

// Person is whoever has sent a person's token. Nil stands for the operator, who may do everything.
type Person struct {
	ID elizago.ID
	// UserID is what the token calls them.
	UserID string
	// Agents are those that the token is for.
	Agents []elizago.ID
}

type personKey struct{}

// WithPerson marks a request as a person's.
func WithPerson(ctx context.Context, person *Person) context.Context {
	return context.WithValue(ctx, personKey{}, person)
}

// PersonOf returns the person whose request this is, or nil for the operator's.
func PersonOf(ctx context.Context) *Person {
	person, _ := ctx.Value(personKey{}).(*Person)
	return person
}

// TrustOf returns the trust of the messages that a request submits.
func TrustOf(ctx context.Context) elizago.Trust {
	if PersonOf(ctx) != nil {
		return elizago.TrustPerson
	}
	return elizago.TrustOperator
}

// Why a person is refused.
var (
	ErrOperatorOnly = Errorf(http.StatusForbidden, "FORBIDDEN", "a person's token does not allow this; it needs the server's token")
	ErrOtherAgent   = Errorf(http.StatusForbidden, "FORBIDDEN", "the token is for another agent")
)

// MayUse reports whether the caller may talk to an agent.
func (p *Person) MayUse(agent elizago.ID) bool { return p == nil || slices.Contains(p.Agents, agent) }

// OwnsSession reports whether a session is open to the caller.
func (p *Person) OwnsSession(session store.Session) bool {
	return p == nil || session.UserID == p.ID && p.MayUse(session.AgentID)
}

// OwnsChannel reports whether a channel is open to the caller: it was made for only them and the
// agent, as a session's is, and they are still in it. Whoever is added later would read its past.
func (p *Person) OwnsChannel(channel store.Channel) bool {
	return p == nil || slices.Contains(channel.Pair, p.ID) && slices.ContainsFunc(channel.Pair, p.MayUse) && slices.Contains(channel.Participants, p.ID)
}

// Speaker returns the entity of the user id in a request's field, which is empty if that is. A person is always
// themselves. The operator gives any UUID, as in ElizaOS, or the user id of someone known.
func (h *Host) Speaker(ctx context.Context, field, userID string) (elizago.ID, error) {
	if person := PersonOf(ctx); person != nil {
		if userID != "" && elizago.PersonID(userID) != person.ID {
			return "", Errorf(http.StatusForbidden, "FORBIDDEN", "%s is not the user of this token; leave it out", field)
		}
		return person.ID, nil
	}
	id, notUUID := elizago.ParseID(userID)
	if notUUID == nil || userID == "" {
		return id, nil
	}
	known, err := h.Data.People().IsUser(ctx, userID)
	if err == nil && !known {
		err = Invalid("%s: %v, nor the user id of anyone in GET /api/people", field, notUUID)
	}
	return elizago.PersonID(userID), err
}

// NoteSpeaker returns the entity of a user id in a field that takes any text, and so may bring someone new.
func NoteSpeaker(ctx context.Context, agent *engine.Agent, field, userID string) (elizago.ID, error) {
	if elizago.PersonID(userID) == agent.AgentID() {
		return "", Invalid("%s is the agent's own id; give the speaker's", field)
	}
	id, err := agent.People().Note(ctx, userID)
	if errors.Is(err, people.ErrBadUserID) {
		err = Invalid("%s: %v", field, err)
	}
	return id, err
}
