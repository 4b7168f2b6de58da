package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

const (
	// maxQuote counts characters.
	maxQuote = 2000
	// apology gives no cause, which could tell a stranger too much.
	apology = "Sorry, something went wrong and I could not finish answering. Please try again."
	// absence is for all that a restart has left unanswered in a room.
	absence = "Sorry, I was away and could not answer what was sent here earlier. Please send it again if you still need an answer."
)

// typing shows that the agent is at work on one message.
type typing struct {
	start func()
	stop  context.CancelFunc
}

func (s *service) turnStarted(_ context.Context, event elizago.Event) error {
	typist, ok := s.platform.(Typist)
	if !ok {
		return nil
	}
	ctx, stop := context.WithCancel(s.life)
	show := func(ctx context.Context) error { return typist.ShowTyping(ctx, event.Room) }
	keepTyping := func() {
		for err := ctx.Err(); err == nil; err = Sleep(ctx, cmp.Or(s.TypingInterval, 4*time.Second)) {
			if err := briefly(s.life, show); err != nil {
				s.log.Debug("the sign of typing was not shown", "error", err)
			}
		}
	}
	s.turns.Store(event.Message.ID, &typing{sync.OnceFunc(func() { s.spawn(keepTyping) }), stop})
	return nil
}

// provide quotes the post that the message replies to. Providers run once the agent
// has chosen to answer, which makes this the moment to start typing, too.
func (s Spec) provide(_ context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
	running := s.serviceFor(turn.Runtime, turn.Room)
	if running == nil {
		return elizago.ProviderResult{}, nil
	}
	if t, ok := running.turns.Load(turn.Message.ID); ok {
		t.(*typing).start()
	}
	author, _ := turn.Message.Metadata[quoteAuthorKey].(string)
	text, _ := turn.Message.Metadata[quoteTextKey].(string)
	if text == "" {
		return elizago.ProviderResult{}, nil
	}
	return elizago.ProviderResult{Text: fmt.Sprintf("The latest message is a reply to this one, by %q: %.*q", author, maxQuote, text)}, nil
}

func (s *service) turnEnded(ctx context.Context, event elizago.Event) error {
	if t, ok := s.turns.LoadAndDelete(event.Message.ID); ok {
		t.(*typing).stop()
	}
	var err error
	switch event.Status {
	case elizago.StatusFailed:
		s.apologise(event.Room, event.Message)
	case elizago.StatusInterrupted:
		err = s.tellOfAbsence(ctx, event)
	}
	return errors.Join(err, s.dropDownloads(ctx, event.Message))
}

// awaitsAnswer reports whether a person has sent the message to the agent.
func awaitsAnswer(room elizago.Room, message elizago.Memory) bool {
	mention := message.Content.Mention
	fromBot, _ := message.Metadata["fromBot"].(bool)
	return !fromBot && message.Content.ScheduledBy == "" && (room.Type.Direct() || mention.IsMention || mention.IsReply)
}

// apologise answers a message that failed.
func (s *service) apologise(room elizago.Room, message elizago.Memory) {
	if awaitsAnswer(room, message) {
		s.enqueue(room, elizago.Memory{ID: elizago.NewID(), Content: elizago.Content{Text: apology, InReplyTo: message.ID}})
	}
}

// tellOfAbsence answers a message that was not taken up again after a crash. The notice has
// one id for a room and a start, so it is posted once however many messages there were.
func (s *service) tellOfAbsence(ctx context.Context, ended elizago.Event) error {
	// The runtime itself speaks of an action that was cut off, and of a call that was approved.
	told := strings.Contains(ended.Error, elizago.ErrUncertain.Error()) || ended.RunID != ended.Message.ID
	if told || !awaitsAnswer(ended.Room, ended.Message) {
		return nil
	}
	_, err := s.rt.SendOnce(ctx, elizago.ScopedID(s.startID, string(ended.Room.ID)), ended.Room.ID, elizago.Content{Text: absence, InReplyTo: ended.Message.ID})
	return err
}

func isInline(attachment elizago.Attachment) bool { return strings.HasPrefix(attachment.URL, "data:") }

// dropDownloads keeps what was read from a message's files. Their bytes would be loaded with every later turn.
func (s *service) dropDownloads(ctx context.Context, message elizago.Memory) error {
	if message.Metadata[postIDKey] == nil || !slices.ContainsFunc(message.Content.Attachments, isInline) {
		return nil
	}
	stored, err := s.rt.Store().Memory(ctx, message.ID)
	if errors.Is(err, elizago.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	for i, attachment := range stored.Content.Attachments {
		if isInline(attachment) {
			stored.Content.Attachments[i].URL = ""
		}
	}
	return s.rt.Store().PutMemories(ctx, stored)
}
