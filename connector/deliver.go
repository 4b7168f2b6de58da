package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
)

// keptReceipts is how many of a room's latest messages are known to have been posted.
const keptReceipts = 50

// receipt lists the posts that a message has become so far.
type receipt struct {
	Message elizago.ID `json:"message"`
	Posts   []string   `json:"posts"`
}

type receipts []receipt

func (all receipts) messageOf(postID string) elizago.ID {
	for _, r := range all {
		if slices.Contains(r.Posts, postID) {
			return r.Message
		}
	}
	return ""
}

func (s *service) receiptsKey(room elizago.ID) string {
	return s.source() + ":receipts:" + string(room)
}

func (s *service) receipts(ctx context.Context, room elizago.ID) (receipts, error) {
	return Load[receipts](ctx, s.rt, s.receiptsKey(room))
}

// deliver posts what is left of a message. After a restart that may be a part, or nothing.
func (s *service) deliver(ctx context.Context, room elizago.Room, message elizago.Memory) error {
	posts, err := postsOf(message, s.MaxText)
	if err != nil || len(posts) == 0 {
		return err
	}
	posts[0].ReplyTo, err = s.replyTarget(ctx, room, message)
	if err != nil {
		return err
	}
	all, err := s.receipts(ctx, room.ID)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(r receipt) bool { return r.Message == message.ID })
	if at < 0 {
		all = append(all[max(0, len(all)-keptReceipts+1):], receipt{Message: message.ID})
		at = len(all) - 1
	}
	done := &all[at]
	for len(done.Posts) < len(posts) {
		id, err := s.platform.Post(ctx, room, posts[len(done.Posts)])
		if err != nil {
			return fmt.Errorf("posting to %s: %w", s.Name, err)
		}
		done.Posts = append(done.Posts, id)
		if err := Save(ctx, s.rt, s.receiptsKey(room.ID), all); err != nil {
			return err
		}
	}
	if approval := message.Content.Approval; approval != nil {
		// Buttons that stay do no harm: a press is refused.
		if err := s.trackButtons(ctx, room, approval, done.Posts[len(done.Posts)-1]); err != nil && ctx.Err() == nil {
			s.log.Warn("the buttons of a request may stay after its decision", "error", err)
		}
	}
	return nil
}

// replyTarget is the post that a message answers. Between two people that goes without saying.
func (s *service) replyTarget(ctx context.Context, room elizago.Room, message elizago.Memory) (string, error) {
	if room.Type.Direct() || message.Content.InReplyTo == "" {
		return "", nil
	}
	asked, err := s.rt.Store().Memory(ctx, message.Content.InReplyTo)
	if errors.Is(err, elizago.ErrNotFound) || err == nil && asked.RoomID != room.ID {
		return "", nil
	}
	id, _ := asked.Metadata[postIDKey].(string)
	return id, err
}
