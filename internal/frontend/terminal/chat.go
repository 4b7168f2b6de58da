// Package terminal holds a conversation with an agent on the command line.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

const source = "terminal"

// Chat is one conversation between the operator and an agent.
type Chat struct {
	screen *Screen
	agent  *engine.Agent
	// latest returns the agent to talk to, which may be replaced between lines.
	latest       func() *engine.Agent
	conversation string
	user         elizago.ID
	room         elizago.ID
	// last is the message of the latest turn.
	last elizago.ID
	// asked is the request for approval that was the last thing shown, if one was.
	asked elizago.ID

	mu sync.Mutex
	// busy is set during a turn. Messages that arrive then are held until its end.
	busy bool
	held []elizago.Memory
}

// NewChat returns a chat that has yet to join an agent.
func NewChat(screen *Screen) *Chat { return &Chat{screen: screen} }

// Plugin lets the agent speak unasked, as after a restart or for a reminder.
func (c *Chat) Plugin() elizago.Plugin {
	send := func(_ context.Context, rt elizago.Runtime, _ elizago.Room, message elizago.Memory) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.busy {
			c.held = append(c.held, message)
		} else {
			c.screen.unasked(rt.Character().Name, message.Content)
		}
		return nil
	}
	return elizago.Plugin{Name: source, Senders: []elizago.Sender{{Source: source, Send: send}}}
}

// Join enters the named conversation, which goes on where it was left.
func (c *Chat) Join(ctx context.Context, agent *engine.Agent, conversation string) error {
	agent.Drain() // What an earlier run left unanswered comes first.
	c.Follow(func() *engine.Agent { return agent }, conversation)
	return c.joinLatest(ctx)
}

// Follow is Join for whichever agent latest returns at the time of each line. That may be nil.
func (c *Chat) Follow(latest func() *engine.Agent, conversation string) {
	c.latest, c.conversation = latest, conversation
}

func (c *Chat) joinLatest(ctx context.Context) error {
	agent := c.latest()
	switch agent {
	case nil:
		return errors.New("no agent runs; mend the error above, and save")
	case c.agent:
		return nil
	}
	id := func(name string) elizago.ID { return elizago.ScopedID(agent.AgentID(), source+":"+name) }
	c.agent, c.user, c.room = agent, id("operator"), id("room:"+c.conversation)
	return agent.Connect(ctx, elizago.Connection{
		Entity: elizago.Entity{ID: c.user},
		Room:   elizago.Room{ID: c.room, Name: c.conversation, Type: elizago.RoomDM, Source: source},
		World:  elizago.World{ID: id("world"), Name: "Terminal"}.WithRole(c.user, elizago.RoleOwner),
	})
}

// Converse answers lines until the input ends. Without a terminal, it reports
// whether any turn failed.
func (c *Chat) Converse(ctx context.Context) error {
	c.screen.complete = func(line string) (string, bool) {
		if c.joinLatest(ctx) != nil {
			return "", false
		}
		return c.complete(line)
	}
	partner := "the agent"
	if c.joinLatest(ctx) == nil {
		partner = c.agent.Character().Name
	}
	c.screen.greet(fmt.Sprintf("Talking to %s. /help lists the commands, and Ctrl-D leaves.", partner))
	c.mentionApprovals(ctx)
	failed := 0
	for ctx.Err() == nil {
		line, err := c.screen.readLine(ctx)
		if errors.Is(err, io.EOF) || ctx.Err() != nil {
			break
		} else if err != nil {
			return err
		}
		if line == "" {
			continue
		}
		if err := c.Say(ctx, line); errors.Is(err, errLeave) {
			break
		} else if err != nil {
			failed++
			c.screen.problem(err.Error())
		}
	}
	if failed > 0 && c.screen.editor == nil {
		return fmt.Errorf("%d of the messages failed", failed)
	}
	return nil
}

// Say handles one line: a message, an action to run directly, or a command.
func (c *Chat) Say(ctx context.Context, line string) error {
	if err := c.joinLatest(ctx); err != nil {
		return err
	}
	incoming := elizago.Incoming{Trust: elizago.TrustOperator, Stream: true, Message: elizago.Memory{EntityID: c.user, RoomID: c.room, Content: elizago.Content{Text: line}}}
	if name, args, ok := splitCommand(line); ok {
		// /APPROVE is the action of that name, if the agent has one.
		if command, ok := commands[strings.ToLower(name)]; ok && (name == strings.ToLower(name) || !c.agent.HasAction(name)) {
			return command(ctx, c, args)
		}
		call, err := parseCall(name, args)
		if err != nil {
			return err
		}
		incoming.Call = &call
	}
	return c.takeTurn(ctx, incoming.Call != nil, func() (elizago.Run, error) { return c.agent.Submit(ctx, incoming) })
}

func (c *Chat) takeTurn(ctx context.Context, direct bool, begin func() (elizago.Run, error)) error {
	var outcome elizago.Outcome
	c.hold()
	defer func() { c.release(outcome.Replies) }()

	interrupted, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt)
	defer stop()
	run, err := begin()
	if err != nil {
		return err
	}
	defer context.AfterFunc(interrupted, run.Cancel)()
	c.last, c.asked = run.Message().ID, ""

	c.screen.follow(c.agent.Character().Name, run.Updates(ctx), direct, c.agent.Redact)
	outcome, err = run.Wait(ctx)
	if err != nil {
		return err
	}
	switch {
	case outcome.Status == elizago.StatusCancelled:
		return errors.New("cancelled")
	case outcome.Status == elizago.StatusAwaitingApproval:
		c.askForDecision(outcome.Replies)
	case outcome.Err == nil && len(outcome.Replies) == 0:
		c.screen.aside("(no reply" + c.whySilent(ctx) + ")")
	}
	if _, fromModel := errors.AsType[*elizago.ModelError](outcome.Err); fromModel {
		return fmt.Errorf("%w; elizago doctor checks the whole set-up", outcome.Err)
	}
	return outcome.Err
}

func (c *Chat) whySilent(ctx context.Context) string {
	if self, _ := c.agent.Store().Participant(ctx, c.room, c.agent.AgentID()); self.Attention == elizago.Muted {
		return ": the conversation is muted; name " + c.agent.Character().Name + " to be heard"
	}
	return ""
}

func (c *Chat) hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy = true
}

// release shows the held messages that the turn has not shown as its own.
func (c *Chat) release(shown []elizago.Memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, message := range c.held {
		if !slices.ContainsFunc(shown, func(reply elizago.Memory) bool { return reply.ID == message.ID }) {
			c.screen.unasked(c.agent.Character().Name, message.Content)
		}
	}
	c.busy, c.held = false, nil
}
