package openai

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const tableUndelivered = store.TableUndelivered

// conversation is one request's hold on a room.
type conversation struct {
	history
	place
	agent *engine.Agent
	rooms *rooms
	// identities are those of a person who is named.
	identities []elizago.ID
	// stored is how many of the history's lines the room has.
	stored int
	began  time.Time
	// missed is what the agent has said to the person on a schedule, and no answer has had. It opens this one.
	missed []elizago.Memory
}

// begin submits the last line of a history, in a room that holds exactly the others.
func (r *rooms) begin(ctx context.Context, agent *engine.Agent, h history, stream bool) (*conversation, elizago.Run, error) {
	// The earlier lines are read and stored before Submit could refuse.
	if person := api.PersonOf(ctx); person != nil {
		if err := agent.Admit(ctx, elizago.Memory{EntityID: person.ID}); err != nil {
			return nil, nil, err
		}
	}
	c := &conversation{history: h, agent: agent, rooms: r, began: time.Now()}
	if err := c.identify(ctx); err != nil {
		return nil, nil, err
	}
	if err := c.resume(ctx); err != nil {
		return nil, nil, err
	}
	if c.Room == "" {
		c.Room = elizago.NewID()
	}
	if err := r.instruct(ctx, agent); err != nil {
		return nil, nil, err
	}
	err := agent.Connect(ctx, elizago.Connection{
		Entity: elizago.Entity{ID: c.Entity, Metadata: h.metadata},
		World:  elizago.World{ID: c.Room},
		Room: elizago.Room{ID: c.Room, Type: elizago.RoomAPI, Source: api.Source, Metadata: api.Object{
			instructionsKey: h.instructions, "conversationLength": float64(maxMessages),
		}},
	})
	if err == nil {
		err = c.catchUp(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	run, err := api.Submit(ctx, agent, elizago.Incoming{Message: c.message(h.last()), Stream: stream, Trust: api.TrustOf(ctx)})
	switch {
	case err == nil:
		c.takeMissed(ctx)
	case c.stored == 0:
		_ = agent.Store().DeleteWorld(ctx, c.Room) // An empty room that stays does no harm.
	default:
		c.release(ctx, h.lines[:c.stored])
	}
	return c, run, err
}

// identify finds who speaks in a new room. One that is resumed keeps its entity, which may be a former one of theirs.
func (c *conversation) identify(ctx context.Context) (err error) {
	if c.userID == "" {
		// Without a name, each conversation is another person, so no fact crosses over.
		c.Entity = elizago.NewID()
		return nil
	}
	c.Entity, err = api.NoteSpeaker(ctx, c.agent, "user", c.userID)
	if err == nil {
		c.identities, err = c.agent.Identities(ctx, c.Entity)
	}
	return err
}

// resume takes the room of the history before the last line. Failing that, it
// tries that up to the last answer, as the user may have written twice.
func (c *conversation) resume(ctx context.Context) error {
	before := len(c.lines) - 1
	answered := before
	for answered > 0 && !c.lines[answered-1].fromAgent {
		answered--
	}
	for _, count := range slices.Compact([]int{before, answered}) {
		if count == 0 {
			continue
		}
		p, err := c.rooms.take(ctx, c.agent.Store(), c.key(c.lines[:count]))
		if err != nil {
			return err
		} else if p.Room == "" {
			continue
		}
		rest, err := c.agent.Store().Memories(ctx, elizago.MemoryQuery{RoomID: p.Room, OldestFirst: true, Offset: p.Count - 1})
		// It does not match if messages have been deleted since.
		if err != nil || len(rest) == 0 || rest[0].ID != p.Last {
			return err
		}
		c.place, c.stored = p, count
		return c.setAside(ctx, rest[1:]...)
	}
	return nil
}

func (c *conversation) setAside(ctx context.Context, messages ...elizago.Memory) error {
	if len(messages) == 0 {
		return nil
	}
	for i := range messages {
		messages[i].Table = tableUndelivered
	}
	return c.agent.Store().PutMemories(ctx, messages...)
}

// catchUp stores the earlier lines that the room lacks.
func (c *conversation) catchUp(ctx context.Context) error {
	messages := api.Map(c.lines[c.stored:len(c.lines)-1], c.message)
	if len(messages) == 0 {
		return nil
	}
	now := time.Now()
	for i := range messages {
		messages[i].Metadata = api.Object{elizago.MetadataUndated: true}
		if api.PersonOf(ctx) != nil { // Embedding counts against nobody's allowance, and a history can be made up.
			messages[i].Metadata[store.KeywordOnly] = true
		}
		if c.stored == 0 { // A window's start is told by its time.
			messages[i].CreatedAt = now.Add(time.Duration(i-len(messages)) * time.Millisecond)
		}
	}
	c.readNewest(ctx, messages)
	if err := c.agent.Store().PutMemories(ctx, messages...); err != nil {
		return err
	}
	c.stored += len(messages)
	c.advance(messages...)
	return nil
}

// readNewest puts the newest attachments into words, and keeps the bytes of none.
func (c *conversation) readNewest(ctx context.Context, messages []elizago.Memory) {
	var newestFirst []*elizago.Memory
	for i := range slices.Backward(messages) {
		newestFirst = append(newestFirst, &messages[i])
	}
	c.agent.Attachments().Read(ctx, newestFirst...)
	for _, message := range messages {
		dropBytes(message.Content.Attachments)
	}
}

// dropBytes reports whether there were any. They would be loaded with every later turn.
func dropBytes(attachments []elizago.Attachment) (dropped bool) {
	for i := range attachments {
		if strings.HasPrefix(attachments[i].URL, "data:") {
			attachments[i].URL, dropped = "", true
		}
	}
	return dropped
}

// lighten keeps only what was read from the files of the message that has been answered.
func (c *conversation) lighten(ctx context.Context, id elizago.ID) {
	stored, err := c.agent.Store().Memory(ctx, id)
	if err == nil && dropBytes(stored.Content.Attachments) {
		_ = c.agent.Store().PutMemories(ctx, stored) // If they stay, later turns are only slower.
	}
}

func (c *conversation) message(l line) elizago.Memory {
	author := c.Entity
	if l.fromAgent {
		author = c.agent.AgentID()
	}
	return elizago.Memory{
		ID: elizago.NewID(), Table: elizago.TableMessages, EntityID: author, RoomID: c.Room, WorldID: c.Room,
		Content: elizago.Content{Text: l.text, Attachments: slices.Clone(l.attachments), Source: api.Source},
	}
}

func (c *conversation) advance(messages ...elizago.Memory) {
	for _, message := range messages {
		c.Count, c.Last = c.Count+1, message.ID
	}
}

// end makes the room ready for the request that comes next: a retry after a
// failure, and otherwise the history with this answer.
func (c *conversation) end(ctx context.Context, asked elizago.Memory, outcome elizago.Outcome) {
	c.watch(ctx)
	if outcome.Err != nil {
		c.returnMissed(ctx)
		// The room has heard a message that its key leaves out, so no twin may come by it.
		if earlier := c.lines[:c.stored]; !c.isCommon(earlier) {
			c.release(ctx, earlier)
		}
		return
	}
	if len(asked.Content.Attachments) > 0 {
		c.lighten(ctx, asked.ID)
	}
	c.advance(asked)
	c.advance(outcome.Replies...)
	lines := slices.Clip(c.lines)
	outcome.Replies = slices.Concat(c.missed, outcome.Replies)
	if answer := agentLine(wholeText(outcome)); !answer.isEmpty() {
		lines = append(lines, answer)
	}
	c.release(ctx, lines)
}

// release files the room under the lines that the client will send for it. If
// that fails the answer still stands, and the conversation moves to a new room.
func (c *conversation) release(ctx context.Context, lines []line) {
	if len(lines) == 0 {
		return
	}
	if err := c.rooms.file(context.WithoutCancel(ctx), c.agent.Store(), c.key(lines), c.place); err != nil {
		c.agent.Logger().Warn("a conversation's room could not be noted", "room", c.Room, "error", err)
	}
}
