package discord

import (
	"context"
	"net/http"
	"net/url"
	"sync"
)

// Discord waits three seconds for the answer to a press, and the listener can be minutes behind
// while it catches up. So a press is acknowledged as it is read, and a refusal follows in its turn.

const (
	interactionCreate    = "INTERACTION_CREATE"
	interactionComponent = 3

	answerSilently = 6
	flagEphemeral  = 1 << 6
)

type interaction struct {
	ID            snowflake `json:"id"`
	ApplicationID snowflake `json:"application_id"`
	Type          int       `json:"type"`
	Token         string    `json:"token"`
	GuildID       snowflake `json:"guild_id"`
	ChannelID     snowflake `json:"channel_id"`
	// Member is for a guild, and User for a direct conversation.
	Member *struct {
		User user `json:"user"`
	} `json:"member"`
	User user `json:"user"`
	Data struct {
		CustomID string `json:"custom_id"`
	} `json:"data"`
}

type privateNote struct {
	Content string `json:"content"`
	Flags   int    `json:"flags"`
}

// acknowledge does not wait for Discord's answer. The channel is closed once that has come.
func (c *client) acknowledge(ctx context.Context, calls *sync.WaitGroup, e event) <-chan struct{} {
	done := make(chan struct{})
	calls.Go(func() {
		defer close(done)
		err := decodeFor(ctx, e, func(ctx context.Context, i interaction) error {
			if i.Type != interactionComponent {
				return nil
			}
			path := "/interactions/" + i.ID.String() + "/" + url.PathEscape(i.Token) + "/callback"
			return c.unpaced.send(ctx, http.MethodPost, path, map[string]int{"type": answerSilently}, nil)
		})
		if err != nil { // The error would show the press's token.
			c.rt.Logger().Debug("a press of a button was not acknowledged; one that has waited for a restart is too old for that")
		}
	})
	return done
}

func (l *listener) press(ctx context.Context, i interaction) error {
	if i.Type != interactionComponent {
		return nil
	}
	if i.Member != nil {
		i.User = i.Member.User
	}
	place, err := l.place(ctx, i.GuildID, i.ChannelID, i.User)
	if err != nil || !l.talksIn(place.Room) {
		return err
	}
	if refusal := l.inbox.Press(ctx, place, personOf(i.User), i.Data.CustomID); refusal != "" {
		path := "/webhooks/" + i.ApplicationID.String() + "/" + url.PathEscape(i.Token)
		if l.unpaced.send(ctx, http.MethodPost, path, privateNote{refusal, flagEphemeral}, nil) != nil {
			l.rt.Logger().Debug("a person was not told why their press of a button does not count")
		}
	}
	return ctx.Err()
}
