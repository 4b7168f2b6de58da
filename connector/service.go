package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// service is one agent's bot. When Stop returns, none of its work is running.
type service struct {
	Spec
	rt       elizago.Runtime
	log      *slog.Logger
	platform Platform
	outbox   outbox
	// turns has a *typing for the id of each message that is being answered.
	turns sync.Map
	// startID is different at each start.
	startID elizago.ID

	life context.Context
	end  context.CancelFunc
	// starting keeps new work from racing with Stop.
	starting sync.Mutex
	work     sync.WaitGroup
}

func (s Spec) start(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	log := rt.Logger().With("platform", s.Name)
	platform, err := s.open(rt)
	if errors.Is(err, errors.ErrUnsupported) {
		// Characters are passed around with their connectors listed, and without their tokens.
		log.Warn("the agent stays off a platform until its token is set", "setting", s.Token.Name)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := briefly(ctx, platform.Identify); errors.Is(err, ErrBadToken) { // An outage is no reason to fail.
		return nil, err
	}
	running := &service{Spec: s, rt: rt, log: log, platform: platform, startID: elizago.NewID(), outbox: outbox{last: map[elizago.ID]*delivery{}}}
	inbox, err := running.openInbox(ctx)
	if err != nil {
		return nil, err
	}
	running.life, running.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := running.resumeOutbox(ctx); err != nil {
		_ = running.Stop(ctx) // It cannot fail.
		return nil, fmt.Errorf("reading the messages that wait to be sent: %w", err)
	}
	running.spawn(func() { inbox.drain(running.life) })
	running.spawn(func() { running.listen(inbox) })
	return running, nil
}

func (s *service) openInbox(ctx context.Context) (*Inbox, error) {
	key := s.source() + ":backlog"
	rooms, err := Load[map[string]queue](ctx, s.rt, key)
	if err != nil {
		return nil, fmt.Errorf("reading the messages that wait for the agent: %w", err)
	}
	owners, _ := s.owners(s.rt) // open has checked them.
	inbox := &Inbox{
		service: s, owners: owners, backlog: backlog{rt: s.rt, key: key, rooms: rooms},
		pushed: make(chan struct{}, 1), botStreaks: map[string]int{},
	}
	if err := inbox.updateOwners(ctx); err != nil {
		return nil, fmt.Errorf("applying %s: %w", s.Owners.Name, err)
	}
	return inbox, nil
}

// listen keeps the platform listening for as long as another attempt could succeed.
func (s *service) listen(inbox *Inbox) {
	var backoff Backoff
	for s.life.Err() == nil {
		began := time.Now()
		switch err := s.platform.Listen(s.life, inbox); {
		case s.life.Err() != nil:
		case errors.Is(err, ErrBadToken), errors.Is(err, errors.ErrUnsupported):
			s.log.Error("the agent no longer listens to a platform; fix this and restart it", "error", err)
			return
		default:
			s.log.Warn("listening failed, and will begin again", "error", err)
		}
		if time.Since(began) > longestPause {
			backoff = Backoff{}
		}
		_ = backoff.Wait(s.life)
	}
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
