// Package connector is what the plugins for chat platforms have in common: taking
// messages in once, delivering replies once, typing, roles and approval buttons.
package connector

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// Platform is one bot's connection to a chat service.
type Platform interface {
	// Listen hands what people send to the inbox. It returns when ctx ends, or with
	// the reason why no further attempt could succeed.
	Listen(ctx context.Context, inbox *Inbox) error
	// Post outlasts rate limits and outages, and returns the platform's id for the post.
	Post(ctx context.Context, room elizago.Room, post Post) (id string, err error)
	RemoveButtons(ctx context.Context, room elizago.Room, postID string) error
	// ShowTyping tries once.
	ShowTyping(ctx context.Context, room elizago.Room) error
	// Identify asks once whose token this is, and changes nothing on the platform.
	Identify(ctx context.Context) error
}

// Spec describes a platform.
type Spec struct {
	// Name is the platform's own spelling. In lower case it is the plugin's name and the rooms' source.
	Name string
	// Token holds the bot's secret, and Owners the ids of the people whom the operator trusts.
	Token, Owners elizago.Parameter
	// Parameters are the settings besides those two.
	Parameters []elizago.Parameter
	// MaxText is the length of the longest post, in UTF-16 code units.
	MaxText int
	// TypingInterval is a little less than the time for which a sign of typing lasts.
	TypingInterval time.Duration
	// Open checks the settings, and calls nobody.
	Open func(rt elizago.Runtime, token string) (Platform, error)
	// BadToken is what the platform's methods return when it does not know the token.
	BadToken error
}

func (s Spec) source() string { return strings.ToLower(s.Name) }

// Plugin returns the plugin for the platform.
func (s Spec) Plugin() elizago.Plugin {
	s.Token.Sensitive = true
	return elizago.Plugin{
		Name:        s.source(),
		Description: "Talks as a " + s.Name + " bot",
		Loading:     elizago.Loading{Kind: elizago.PluginConnector, LacksNPMServices: true},
		Parameters:  append([]elizago.Parameter{s.Token, s.Owners}, s.Parameters...),
		Services:    []elizago.Service{{Type: s.source(), Description: "The connection to " + s.Name, Singleton: true, Start: s.start}},
		Senders:     []elizago.Sender{{Source: s.source(), Send: s.send}},
		Providers:   []elizago.Provider{{Name: strings.ToUpper(s.Name), Description: "What a " + s.Name + " message replies to", Get: s.provide}},
		Events: []elizago.EventHandler{
			s.on(elizago.EventRunStarted, (*service).turnStarted),
			s.on(elizago.EventRunEnded, (*service).turnEnded),
		},
		Tests: []elizago.Test{{Name: "doctor: token", Run: s.checkToken}},
	}
}

// service is one agent's bot.
type service struct {
	Spec
	rt       elizago.Runtime
	platform Platform
	outbox   outbox
	// turns has a *typist for the id of each message that is being answered.
	turns sync.Map

	life context.Context
	end  context.CancelFunc
	// starting keeps new work from racing with Stop.
	starting sync.Mutex
	work     sync.WaitGroup
}

func (s Spec) start(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	platform, owners, err := s.open(rt)
	if errors.Is(err, errors.ErrUnsupported) {
		// Characters are passed around with their connectors listed, and without their tokens.
		rt.Logger().Warn("the agent stays off a platform until its token is set", "platform", s.Name, "setting", s.Token.Name)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := platform.Identify(ctx); errors.Is(err, s.BadToken) { // An outage is no reason to fail.
		return nil, err
	}
	running := &service{Spec: s, rt: rt, platform: platform}
	inbox := &Inbox{service: running, owners: owners, botStreaks: map[string]int{}}
	if err := inbox.updateOwners(ctx); err != nil {
		return nil, fmt.Errorf("applying %s: %w", s.Owners.Name, err)
	}
	running.life, running.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := running.resumeOutbox(ctx); err != nil {
		_ = running.Stop(ctx) // It cannot fail.
		return nil, fmt.Errorf("reading the messages that wait to be sent: %w", err)
	}
	running.spawn(func() {
		if err := platform.Listen(running.life, inbox); running.life.Err() == nil {
			rt.Logger().Error("the agent no longer hears a platform; mend this and restart it", "platform", s.Name, "error", err)
		}
	})
	return running, nil
}

// spawn reports whether the job was started, which it is not after Stop.
func (s *service) spawn(job func()) bool {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.work.Go(job)
	return true
}

func (s *service) Stop(context.Context) error {
	s.starting.Lock()
	s.end()
	s.starting.Unlock()
	s.work.Wait()
	return nil
}

// serviceFor returns nil for a room of another platform, and for an agent without a token.
func (s Spec) serviceFor(rt elizago.Runtime, room elizago.Room) *service {
	if room.Source != s.source() {
		return nil
	}
	for _, status := range rt.Services() {
		if running, ok := status.Value.(*service); ok && running.Name == s.Name {
			return running
		}
	}
	return nil
}

func (s Spec) on(eventType elizago.EventType, handle func(*service, context.Context, elizago.Event) error) elizago.EventHandler {
	return elizago.EventHandler{On: eventType, Handle: func(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
		if running := s.serviceFor(rt, event.Room); running != nil {
			return handle(running, ctx, event)
		}
		return nil
	}}
}

func (s Spec) send(ctx context.Context, rt elizago.Runtime, room elizago.Room, message elizago.Memory) error {
	running := s.serviceFor(rt, room)
	if running == nil {
		return fmt.Errorf("the agent is not connected to %s; set %s", s.Name, s.Token.Name)
	}
	return running.send(ctx, room, message)
}
