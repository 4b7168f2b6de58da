package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

const approvePrefix, denyPrefix = "approve:", "deny:"

// Button is one answer to a request for approval.
type Button struct {
	Label string
	// Data goes to [Inbox.Press] when the button is pressed. It has at most 64 bytes.
	Data     string
	Approves bool
}

func buttonsFor(approval *elizago.Approval) []Button {
	if approval == nil || approval.Status != elizago.ApprovalPending {
		return nil
	}
	return []Button{{"Approve", approvePrefix + string(approval.ID), true}, {"Deny", denyPrefix + string(approval.ID), false}}
}

// Press records a person's press of a [Button]. If it does not count, the result says why, for that person alone.
// If ctx has ended by then, the platform must not forget the press.
func (in *Inbox) Press(ctx context.Context, place Place, person Person, data string) (refusal string) {
	s := in.service
	id, approve := strings.CutPrefix(data, approvePrefix)
	id, deny := strings.CutPrefix(id, denyPrefix)
	if approve == deny {
		return "This button has no use any more."
	}
	c := in.connection(place, person)
	err := s.rt.Connect(ctx, c)
	if err == nil {
		_, err = s.rt.Decide(ctx, elizago.Decision{ApprovalID: elizago.ID(id), By: c.Entity.ID, Approve: approve})
	}
	switch {
	case err == nil:
		return ""
	case errors.Is(err, elizago.ErrNotApprover):
		s.log.Info("someone who is no owner pressed a button; to make them one, add their id to the setting", "id", person.ID, "setting", s.Owners.Name)
		return fmt.Sprintf("Only an owner or an admin may decide. If you should be one, give the bot's operator your id, %s.", person.ID)
	case errors.Is(err, elizago.ErrNotPending), errors.Is(err, elizago.ErrNotFound):
		return "This request has been decided, or has expired."
	}
	s.log.Warn("a decision could not be recorded", "error", err)
	return "That could not be recorded. Press again in a moment."
}

// trackButtons notes the posts that ask for an approval, and takes their buttons away once it is settled.
func (s *service) trackButtons(ctx context.Context, room elizago.Room, approval *elizago.Approval, postID string) error {
	remover, ok := s.platform.(ButtonRemover)
	if !ok {
		return nil
	}
	key := s.source() + ":buttons:" + string(approval.ID)
	asking, err := Load[[]string](ctx, s.rt, key)
	switch {
	case err != nil:
		return err
	case approval.Status != elizago.ApprovalPending:
		for _, id := range asking {
			err = errors.Join(err, remover.RemoveButtons(ctx, room, id))
		}
		return errors.Join(err, s.rt.Store().DeleteCache(ctx, key))
	case slices.Contains(asking, postID):
		return nil
	}
	return Save(ctx, s.rt, key, append(asking, postID))
}
