package discord

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

const (
	// maxWaiting events are read ahead. Beyond that Discord keeps them.
	maxWaiting = 1024
	// saveDelay gathers the progress of many events into one write. What a crash
	// repeats is known by its id. A new session, guild or conversation is saved at once.
	saveDelay = time.Second
)

// listener handles the gateway's events, one at a time and in order.
type listener struct {
	*client
	inbox    *connector.Inbox
	self     user
	progress progress
	servers  map[snowflake]*server
}

func (c *client) Listen(ctx context.Context, inbox *connector.Inbox) error {
	l := &listener{client: c, inbox: inbox, servers: map[snowflake]*server{}}
	if err := c.retrying.get(ctx, "/users/@me", &l.self); err != nil {
		return err
	}
	saved, err := connector.Load[progress](ctx, c.rt, l.progressKey())
	if err != nil {
		return err
	}
	l.progress = saved

	events := make(chan event, maxWaiting)
	g := &gateway{client: c, session: l.progress.Session, events: events}
	var handling sync.WaitGroup
	handling.Go(func() { l.handleAll(ctx, events) })
	defer handling.Wait()
	defer close(events)
	return g.run(ctx)
}

// progressKey includes the address, or the token could go to a gateway that another one named.
func (l *listener) progressKey() string {
	return "discord:progress:" + string(elizago.DeriveID(l.root+" "+l.self.ID.String()))
}

func (l *listener) save(ctx context.Context) {
	if err := connector.Save(ctx, l.rt, l.progressKey(), l.progress); err != nil {
		l.rt.Logger().Warn("the place in Discord's events could not be saved", "error", err)
	}
}

func (l *listener) handleAll(ctx context.Context, events <-chan event) {
	var due <-chan time.Time
	defer l.save(ctx)
	for {
		select {
		case <-due:
			due = nil
			l.save(ctx)
		case e, open := <-events:
			if !open {
				return
			}
			err := l.handle(ctx, e)
			if err != nil && ctx.Err() != nil {
				return
			} else if err != nil { // It would fail again, and hold up all that follows.
				l.rt.Logger().Warn("an event from Discord is passed over", "event", e.name, "error", err)
			}
			l.progress.Session = e.session
			if due == nil {
				due = time.After(saveDelay)
			}
		}
	}
}

func (l *listener) handle(ctx context.Context, e event) error {
	switch e.name {
	case "READY":
		l.rt.Logger().Info("connected to Discord", "bot", l.self.Username)
		err := l.catchUpDirect(ctx)
		if ctx.Err() == nil {
			l.progress.Session = e.session
			l.save(ctx)
		}
		return err
	case "RESUMED":
		l.rt.Logger().Info("connected to Discord again", "bot", l.self.Username)
	case "GUILD_CREATE":
		return decodeFor(ctx, e, l.catchUpGuild)
	case "GUILD_UPDATE":
		return decodeFor(ctx, e, l.guildChanged)
	case "GUILD_DELETE":
		return decodeFor(ctx, e, l.guildGone)
	case "CHANNEL_UPDATE", "CHANNEL_DELETE", "THREAD_UPDATE", "THREAD_DELETE":
		return decodeFor(ctx, e, l.channelChanged)
	case "MESSAGE_CREATE":
		return decodeFor(ctx, e, l.messageCreated)
	case interactionCreate:
		<-e.acknowledged
		return decodeFor(ctx, e, l.press)
	}
	return nil
}

func decodeFor[T any](ctx context.Context, e event, handle func(context.Context, T) error) error {
	var data T
	if err := json.Unmarshal(e.data, &data); err != nil {
		return err
	}
	return handle(ctx, data)
}
