package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/elizago/elizago/connector"
)

const (
	intentGuilds         = 1 << 0
	intentGuildMessages  = 1 << 9
	intentDirectMessages = 1 << 12
	intentMessageContent = 1 << 15

	closeBadToken          = 4004
	closeBadSequence       = 4007
	closeSessionTimedOut   = 4009
	closeBadShard          = 4010
	closeDisallowedIntents = 4014

	// spareSessions are left unused, since Discord revokes the token of a bot that starts too many in a day.
	spareSessions = 10
)

// session is what it takes to go on where a connection ended.
type session struct {
	ID       string `json:"session_id"`
	URL      string `json:"resume_gateway_url"`
	Sequence int64  `json:"seq"`
}

// event is a dispatch, with the session as it stands once that is handled.
type event struct {
	name    string
	data    json.RawMessage
	session session
	// acknowledged is set for a press.
	acknowledged <-chan struct{}
}

// gateway keeps a connection to Discord, and passes its events on. It is not left to a
// library because the session has to outlive the process.
type gateway struct {
	*client
	session session
	intents int
	events  chan<- event
	backoff connector.Backoff
	// calls are the acknowledgements under way.
	calls sync.WaitGroup
}

// run returns when ctx ends, or with the reason why no further attempt could succeed.
func (g *gateway) run(ctx context.Context) error {
	defer g.calls.Wait()
	g.intents = intentGuilds | intentGuildMessages | intentDirectMessages | intentMessageContent
	for {
		err := g.connect(ctx)
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			if err := g.closedWith(closed); err != nil {
				return err
			}
		}
		if errors.Is(err, errBadToken) || ctx.Err() != nil {
			return err
		}
		g.rt.Logger().Info("the connection to Discord has ended, and will be made again", "cause", err)
		if err := g.backoff.Wait(ctx); err != nil {
			return err
		}
	}
}

// closedWith prepares the next attempt, or says why there is none.
func (g *gateway) closedWith(closed *websocket.CloseError) error {
	switch code := closed.Code; {
	case code == closeBadToken:
		return errBadToken
	case code == closeBadSequence, code == closeSessionTimedOut:
		g.session = session{}
	case code == closeDisallowedIntents && g.intents&intentMessageContent != 0:
		g.rt.Logger().Warn("the bot can read only direct messages and mentions; turn on its Message Content Intent in Discord's Developer Portal, and restart it")
		g.session, g.intents = session{}, g.intents&^intentMessageContent
	case closeBadShard <= code && code <= closeDisallowedIntents:
		return fmt.Errorf("%w: the gateway refuses this bot: %w", errors.ErrUnsupported, closed)
	}
	return nil
}

// connect returns why the connection ended.
func (g *gateway) connect(ctx context.Context) error {
	address, err := g.address(ctx)
	if err != nil {
		return err
	}
	s, err := dial(ctx, address)
	if err != nil {
		g.session.URL = "" // That server may be gone for good, and any other can be asked to resume.
		return err
	}
	defer s.close()
	if err := g.greet(s); err != nil {
		return err
	}
	for {
		f, err := s.read()
		switch {
		case err != nil:
			return err
		case f.Op == opReconnect:
			return errors.New("the gateway asked for a new connection")
		case f.Op == opInvalidSession:
			if string(f.Data) != "true" { // That says whether it can be resumed.
				g.session = session{}
			}
			return errors.New("the session is no longer valid")
		case f.Op == opDispatch:
			if err := g.dispatch(ctx, f); err != nil {
				return err
			}
		}
	}
}

func (g *gateway) address(ctx context.Context) (string, error) {
	var answer struct {
		URL   string `json:"url"`
		Limit struct {
			Remaining  int   `json:"remaining"`
			ResetAfter int64 `json:"reset_after"`
		} `json:"session_start_limit"`
	}
	answer.URL = g.session.URL
	if answer.URL == "" {
		if err := g.retrying.get(ctx, "/gateway/bot", &answer); err != nil {
			return "", err
		}
	}
	if wait := time.Duration(answer.Limit.ResetAfter) * time.Millisecond; g.session.ID == "" && answer.Limit.Remaining <= spareSessions {
		g.rt.Logger().Warn("the bot has used up the day's connections to Discord, and waits for more", "wait", wait)
		if err := connector.Sleep(ctx, wait); err != nil {
			return "", err
		}
	}
	address, err := url.Parse(answer.URL)
	if err != nil {
		return "", err
	}
	address.RawQuery = "v=10&encoding=json"
	return address.String(), nil
}

func (g *gateway) greet(s *socket) error {
	if g.session.ID != "" {
		s.sequence.Store(g.session.Sequence)
		return s.write(opResume, map[string]any{"token": g.token, "session_id": g.session.ID, "seq": g.session.Sequence})
	}
	properties := map[string]string{"os": runtime.GOOS, "browser": "elizago", "device": "elizago"}
	return s.write(opIdentify, map[string]any{"token": g.token, "intents": g.intents, "properties": properties})
}

func (g *gateway) dispatch(ctx context.Context, f frame) error {
	if f.Name == "READY" {
		if err := json.Unmarshal(f.Data, &g.session); err != nil {
			return err
		}
	}
	if f.Name == "READY" || f.Name == "RESUMED" {
		g.backoff = connector.Backoff{}
	}
	g.session.Sequence = max(g.session.Sequence, f.Sequence)
	e := event{name: f.Name, data: f.Data, session: g.session}
	if e.name == interactionCreate {
		e.acknowledged = g.acknowledge(ctx, &g.calls, e)
	}
	select {
	case g.events <- e:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
