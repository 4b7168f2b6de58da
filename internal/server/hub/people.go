package hub

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/uploads"
)

// Another's channel or file gets the same answer as one that does not exist.
var (
	errNotYourChannel = api.NotFound("you have no channel with this id; open a session, and use its channelId")
	// ErrNoFile is the error for an upload that the caller cannot have.
	ErrNoFile = api.NotFound("there is no such file")
)

// CheckChannel refuses a person a channel that is not theirs. The operator may name any id.
func CheckChannel(ctx context.Context, host *api.Host, id elizago.ID) error {
	person := api.PersonOf(ctx)
	if person == nil {
		return nil
	}
	channel, err := host.Data.Channels().Channel(ctx, id)
	if errors.Is(err, elizago.ErrNotFound) || err == nil && !person.OwnsChannel(channel) {
		return errNotYourChannel
	}
	return err
}

// CheckFile refuses a person a file that they have not uploaded, that is not of their channel, and that no agent has sent them.
func CheckFile(ctx context.Context, host *api.Host, key uploads.Key) error {
	person := api.PersonOf(ctx)
	switch {
	case person == nil, key.Area == uploads.People && key.Owner == person.ID,
		key.Area == uploads.Channels && CheckChannel(ctx, host, key.Owner) == nil:
		return nil
	case key.Area != uploads.Agents && key.Area != uploads.Generated, !person.MayUse(key.Owner):
		return ErrNoFile
	}
	agent, err := host.Admin(ctx, key.Owner)
	if err != nil {
		return err
	}
	rooms, err := agent.Store().Rooms(ctx, elizago.RoomQuery{EntityID: person.ID})
	if err != nil {
		return err
	}
	for _, room := range slices.Backward(rooms) {
		sent, err := agent.Store().Memories(ctx, elizago.MemoryQuery{RoomID: room.ID, EntityID: key.Owner, Limit: maxSearched})
		if err != nil || slices.ContainsFunc(sent, func(m elizago.Memory) bool { return slices.Contains(uploads.Attached(m.Content.Attachments), key) }) {
			return err
		}
	}
	return ErrNoFile
}

// maxSearched is how many of an agent's messages in each room are searched for a file.
const maxSearched = 1000

// CheckAttachments refuses a person's attachment that names a file which they cannot have, as the agent would read it to them.
func CheckAttachments(ctx context.Context, host *api.Host, attachments []elizago.Attachment) error {
	for _, key := range uploads.Attached(attachments) {
		if err := CheckFile(ctx, host, key); errors.Is(err, ErrNoFile) {
			return api.Errorf(http.StatusForbidden, "FORBIDDEN", "the attachment %.200s is no upload of yours", key.URL())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Screened is the payload of an event that has more than a person may read.
type Screened interface {
	// ForPeople returns their form of it, or nil if they get no such event.
	ForPeople() Screened
}

// ForPeople implements [Screened]. An action's progress has its arguments and results.
func (b Broadcast) ForPeople() Screened {
	if b.Source == store.ActionSource {
		return nil
	}
	b.Thought = ""
	return b
}

// ForPeople implements [Screened].
func (e End) ForPeople() Screened {
	e.Error = new(api.Person).ScreenCause(e.Error)
	return e
}

// ForPeople implements [Screened].
func (e streamError) ForPeople() Screened {
	e.Error = api.NoAnswer
	return e
}
