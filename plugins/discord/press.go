package discord

import (
	"context"
	"net/http"
	"net/url"
)

const (
	interactionComponent = 3

	answerWithMessage = 4
	answerSilently    = 6
	flagEphemeral     = 1 << 6
)

type interaction struct {
	ID        snowflake `json:"id"`
	Type      int       `json:"type"`
	Token     string    `json:"token"`
	GuildID   snowflake `json:"guild_id"`
	ChannelID snowflake `json:"channel_id"`
	// Member is for a guild, and User for a direct conversation.
	Member *struct {
		User user `json:"user"`
	} `json:"member"`
	User user `json:"user"`
	Data struct {
		CustomID string `json:"custom_id"`
	} `json:"data"`
}

type interactionAnswer struct {
	Type int         `json:"type"`
	Data privateNote `json:"data,omitzero"`
}

type privateNote struct {
	Content string `json:"content"`
	Flags   int    `json:"flags"`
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
	answer := interactionAnswer{Type: answerSilently}
	if refusal := l.inbox.Press(ctx, place, personOf(i.User), i.Data.CustomID); refusal != "" {
		answer = interactionAnswer{answerWithMessage, privateNote{refusal, flagEphemeral}}
	}
	path := "/interactions/" + i.ID.String() + "/" + url.PathEscape(i.Token) + "/callback"
	if l.once.send(ctx, http.MethodPost, path, answer, nil) != nil { // The error would show the press's token.
		l.rt.Logger().Debug("a press of a button was not answered; Discord waits three seconds for that")
	}
	return ctx.Err()
}
