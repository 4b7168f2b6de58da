package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// Keys of a message's metadata.
const (
	postIDKey      = "platformMessageId"
	quoteAuthorKey = "replyToAuthor"
	quoteTextKey   = "replyToText"
)

const (
	// maxBotStreak is how many messages of other bots are answered in a room before a
	// person has to speak. Two bots could keep each other going for ever.
	maxBotStreak = 6
	// maxBotRooms is how many such streaks are counted. With more, all begin again.
	maxBotRooms = 10_000
	// drainInterval is how often a full room is offered its backlog.
	drainInterval = 250 * time.Millisecond
	// maxFailures of one message take about an hour.
	maxFailures = 40
)

// Inbox takes what people send to the agent. Each room's messages are answered in the
// order of the calls, also across a crash, and a busy room does not hold up another.
// It is safe for concurrent use, until the [Platform.Listen] that was given it returns.
type Inbox struct {
	service  *service
	owners   []string
	backlog  backlog
	refusals refusals
	// pushed wakes drain.
	pushed chan struct{}

	mu sync.Mutex
	// botStreaks has an entry for each room in which a bot spoke last.
	botStreaks map[string]int
}

// Receive returns once the message is on disk; until then the platform must not forget it.
// A message that comes twice is answered once, and one that is over its author's limits is dropped.
// Receive waits while the store is down or the
// backlog is full, and fails only when ctx ends. A message that lacks a required field or
// a JSON form is logged and dropped, since repeating it would hold up all that follow.
func (in *Inbox) Receive(ctx context.Context, message Message) error {
	if message.ID == "" || message.Place.RoomKey == "" || message.Author.ID == "" {
		in.logDrop(message, errors.New("a message needs an ID, a Place.RoomKey and an Author.ID"))
		return nil
	}
	if in.botStreak(message) > maxBotStreak {
		message.StoreOnly = true
	}
	if message.SentAt.IsZero() { // Its author's rate is judged by this, however long it waits.
		message.SentAt = time.Now()
	}
	if in.refusals.covers(message) {
		return nil
	}
	var backoff Backoff
	for {
		err := in.accept(ctx, message)
		switch {
		case err == nil:
			return nil
		case errors.Is(err, errNotJSON):
			in.logDrop(message, err)
			return nil
		case ctx.Err() == nil && !errors.Is(err, elizago.ErrStopped):
			in.service.log.Warn("a message could not be stored, so no further one is read until it is", "error", err)
		}
		if err := backoff.Wait(ctx); err != nil {
			return err
		}
	}
}

func (in *Inbox) logDrop(message Message, cause error) {
	in.service.log.Error("a message cannot be taken in, and is dropped", "message", message.ID, "error", cause)
}

// botStreak counts the message, and returns how many in a row are from bots.
func (in *Inbox) botStreak(message Message) int {
	in.mu.Lock()
	defer in.mu.Unlock()
	room := message.Place.RoomKey
	if len(in.botStreaks) > maxBotRooms {
		clear(in.botStreaks)
	}
	in.botStreaks[room]++
	if !message.Author.IsBot {
		delete(in.botStreaks, room)
	}
	return in.botStreaks[room]
}

// accept gives a message to the agent, or else to the backlog. It never overtakes one that is there.
func (in *Inbox) accept(ctx context.Context, message Message) error {
	if _, waiting := in.backlog.queues()[message.Place.RoomKey]; !waiting {
		if err := in.submit(ctx, message); err == nil || ctx.Err() != nil || errors.Is(err, elizago.ErrStopped) {
			return err
		}
	}
	if !message.StoreOnly && !in.admits(ctx, in.memory(message, in.connection(message.Place, message.Author))) {
		return nil
	}
	err := in.backlog.push(ctx, message)
	select {
	case in.pushed <- struct{}{}:
	default:
	}
	return err
}

// admits is false for a message that is over its author's limits, and may not be kept.
func (in *Inbox) admits(ctx context.Context, memory elizago.Memory) bool {
	return !errors.Is(in.service.rt.Admit(ctx, memory), elizago.ErrRateLimit)
}

// drain moves the backlog to the agent as its rooms have space, until ctx ends.
func (in *Inbox) drain(ctx context.Context) {
	var backoff Backoff
	for ctx.Err() == nil {
		var failure error
		for room := range in.backlog.queues() {
			failure = cmp.Or(in.drainRoom(ctx, room), failure)
		}
		if failure != nil && ctx.Err() == nil {
			in.service.log.Warn("the backlog could not be read or written", "error", failure)
			_ = backoff.Wait(ctx)
			continue
		}
		backoff = Backoff{}
		if len(in.backlog.queues()) == 0 {
			select {
			case <-in.pushed:
			case <-ctx.Done():
			}
		}
		_ = Sleep(ctx, drainInterval)
	}
}

// drainRoom submits a room's backlog as far as it can. An error is the backlog's own.
func (in *Inbox) drainRoom(ctx context.Context, room string) error {
	for {
		q, waiting := in.backlog.queues()[room]
		if !waiting || time.Now().Before(q.RetryAt) {
			return nil
		}
		doc, err := in.backlog.first(ctx, room)
		if err != nil {
			return err
		}
		var message Message
		if doc != nil {
			err = json.Unmarshal(doc, &message)
		}
		if doc != nil && err == nil {
			err = in.submit(ctx, message)
		}
		switch {
		case errors.Is(err, elizago.ErrBusy), errors.Is(err, elizago.ErrStopped), ctx.Err() != nil:
			return nil
		case err != nil && !errors.Is(err, elizago.ErrTooLong) && q.Failures < maxFailures:
			in.service.log.Warn("a message could not be taken in, and will be tried again", "message", message.ID, "error", err)
			return in.backlog.retryLater(ctx, room)
		}
		if err := in.backlog.pop(ctx, room, doc); err != nil {
			return err
		}
		if err != nil {
			in.logDrop(message, err)
			if c := in.connection(message.Place, message.Author); !message.StoreOnly {
				in.service.apologise(c.Room, in.memory(message, c))
			}
		}
	}
}

func (in *Inbox) submit(ctx context.Context, message Message) error {
	s, c := in.service, in.connection(message.Place, message.Author)
	if reader := message.Place.Reader; reader != nil {
		if err := s.rt.Connect(ctx, in.connection(message.Place, *reader)); err != nil {
			return err
		}
	}
	if err := s.rt.Connect(ctx, c); err != nil {
		return err
	}
	memory := in.memory(message, c)
	if quote := message.Quote; quote != nil && quote.Own {
		receipts, err := s.receipts(ctx, c.Room.ID)
		if err != nil {
			return err
		}
		memory.Content.InReplyTo, memory.Metadata[quoteAuthorKey] = receipts.messageOf(quote.ID), s.rt.Character().Name
	}
	if !message.StoreOnly {
		_, err := s.rt.Submit(ctx, elizago.Incoming{Message: memory})
		if refused, ok := errors.AsType[*elizago.RateLimitError](err); ok {
			in.refusals.note(message, refused.RetryAfter)
			return nil // Its author has been told.
		}
		return err
	}
	if _, err := s.rt.Store().Memory(ctx, memory.ID); !errors.Is(err, elizago.ErrNotFound) {
		return err
	}
	unaddressed := memory // Nobody expects an answer, so nobody is told of a refusal.
	unaddressed.Content = elizago.Content{}
	if !in.admits(ctx, unaddressed) {
		return nil
	}
	return s.rt.Store().PutMemories(ctx, memory)
}

func (in *Inbox) memory(message Message, c elizago.Connection) elizago.Memory {
	id := func(key, id string) elizago.ID { return in.id(cmp.Or(key, message.Place.RoomKey+":"+id)) }
	memory := elizago.Memory{
		ID: id(message.Key, message.ID), Table: elizago.TableMessages, EntityID: c.Entity.ID, RoomID: c.Room.ID, WorldID: c.World.ID, CreatedAt: message.SentAt,
		Content: elizago.Content{
			Text: message.Text, Attachments: message.attachments(), Source: c.Room.Source,
			Mention: elizago.Mention{IsMention: message.Mentions, IsThread: c.Room.Type == elizago.RoomThread},
		},
		Metadata: map[string]any{postIDKey: message.ID, "entityName": message.Author.Name, "fromId": message.Author.ID, "fromBot": message.Author.IsBot},
	}
	if quote := message.Quote; quote != nil {
		memory.Content.InReplyTo = id(quote.Key, quote.ID)
		memory.Metadata[quoteAuthorKey], memory.Metadata[quoteTextKey] = quote.Author, quote.Text
		// Whether a bot's reply deserves another is for the model to say.
		memory.Content.Mention.IsReply = quote.Own && !message.Author.IsBot
	}
	return memory
}

// id derives the agent's id for a person, a room, a world or a message.
func (in *Inbox) id(key string) elizago.ID {
	if !in.service.BareIDs {
		key = in.service.source() + ":" + key
	}
	return elizago.ScopedID(in.service.rt.AgentID(), key)
}

func (in *Inbox) connection(place Place, person Person) elizago.Connection {
	source, room, world := in.service.source(), place.Room, cmp.Or(place.WorldID, place.RoomKey)
	room.ID, room.Source = in.id(place.RoomKey), source
	return elizago.Connection{
		Entity: elizago.Entity{
			ID: in.id(person.ID), Names: []string{person.Name, person.Username},
			Metadata: map[string]any{source: map[string]any{"id": person.ID, "name": person.Name, "username": person.Username}},
		},
		Room:  room,
		World: in.withOwners(elizago.World{ID: in.id(world), Name: place.WorldName, ServerID: world}),
	}
}

// Anyone can add a bot to a group of their own, so a platform's ranks count for
// nothing here. Owners come from a setting, and each world notes whom it has from there.

func (in *Inbox) ownersKey() string { return in.service.source() + "Owners" }

// withOwners gives the role to those in the setting, and takes it from those who have left it.
func (in *Inbox) withOwners(world elizago.World) elizago.World {
	former, _ := world.Metadata[in.ownersKey()].([]any)
	for _, owner := range former {
		if id, ok := owner.(string); ok {
			world = world.WithRole(in.id(id), elizago.RoleNone)
		}
	}
	current := []any{}
	for _, id := range in.owners {
		world, current = world.WithRole(in.id(id), elizago.RoleOwner), append(current, id)
	}
	if world.Metadata == nil {
		world.Metadata = map[string]any{}
	}
	world.Metadata[in.ownersKey()] = current
	return world
}

// updateOwners brings a change of the setting to the worlds that exist.
func (in *Inbox) updateOwners(ctx context.Context) error {
	store := in.service.rt.Store()
	worlds, err := store.Worlds(ctx)
	if err != nil {
		return err
	}
	for _, world := range worlds {
		former, ours := world.Metadata[in.ownersKey()]
		if !ours || reflect.DeepEqual(former, in.withOwners(elizago.World{}).Metadata[in.ownersKey()]) {
			continue
		}
		err := store.(elizago.AtomicStore).UpdateWorld(ctx, world.ID, func(world *elizago.World, _ bool) error {
			*world = in.withOwners(*world)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
