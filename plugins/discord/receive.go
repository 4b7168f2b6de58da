package discord

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

func (l *listener) receive(ctx context.Context, m message) error {
	if m.Author.ID == l.self.ID || m.Author.Bot && l.ignoreBots || m.Type != messageDefault && m.Type != messageReply {
		return nil
	}
	place, err := l.place(ctx, m.GuildID, m.ChannelID, m.Author)
	if err != nil {
		return fmt.Errorf("looking up the channel %s: %w", m.ChannelID, err)
	}
	if !l.reads(place.Room) {
		l.rt.Logger().Debug("the settings leave out a Discord channel", "channel", m.ChannelID)
		return nil
	}
	own := l.ownTags(m.GuildID)
	incoming := connector.Message{
		ID: m.ID.String(), Key: m.ID.String(), Place: place, Author: personOf(m.Author), SentAt: m.ID.time(),
		Text: l.textOf(m, own), Attachments: attachmentsOf(m),
		// The list of mentions would not do: it has whoever is replied to.
		Mentions: slices.ContainsFunc(own, func(tag string) bool { return strings.Contains(m.Content, tag) }),
	}
	if incoming.Text == "" && len(incoming.Attachments) == 0 {
		return nil
	}
	meant := incoming.Mentions || place.Room.Type.Direct()
	if quoted := m.Replied; quoted != nil {
		incoming.Quote = &connector.Quote{
			ID: quoted.ID.String(), Key: quoted.ID.String(), Author: quoted.Author.name(), Text: l.textOf(*quoted, own), Own: quoted.Author.ID == l.self.ID,
		}
		meant = meant || incoming.Quote.Own
		if len(incoming.Attachments) == 0 && incoming.Mentions { // "What is this?", under someone's photo
			incoming.Attachments = attachmentsOf(*quoted)
		}
	}
	incoming.StoreOnly = lists(l.listenOnly, place.Room) || l.onlyMentions && !meant
	return l.inbox.Receive(ctx, incoming)
}

func personOf(u user) connector.Person {
	return connector.Person{ID: u.ID.String(), Name: u.name(), Username: u.Username, IsBot: u.Bot}
}

func tagsOf(u user) []string {
	return []string{"<@" + u.ID.String() + ">", "<@!" + u.ID.String() + ">"}
}

// ownTags lists the ways to mention the bot.
func (l *listener) ownTags(guildID snowflake) []string {
	tags := tagsOf(l.self)
	if s := l.servers[guildID]; s != nil && s.ownRole != 0 {
		tags = append(tags, "<@&"+s.ownRole.String()+">")
	}
	return tags
}

// textOf also puts into words what has no text of its own.
func (l *listener) textOf(m message, ownTags []string) string {
	var names []string
	for _, tag := range ownTags {
		names = append(names, tag, "@"+l.rt.Character().Name)
	}
	lines := m.lines(names)
	for _, forward := range m.Forwards {
		lines = append(append(lines, "(forwarded)"), forward.Message.lines(nil)...)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// lines takes pairs of a tag and its replacement. Other people's tags stay beside
// their names, so that the agent can mention them in turn.
func (b body) lines(names []string) []string {
	for _, u := range b.Mentions {
		for _, tag := range tagsOf(u) {
			names = append(names, tag, u.name()+" ("+tag+")")
		}
	}
	lines := []string{strings.NewReplacer(names...).Replace(b.Content)}
	for _, embed := range b.Embeds {
		if text := strings.TrimSpace(embed.Title + "\n" + embed.Description); text != "" {
			lines = append(lines, "(a card) "+text)
		}
	}
	for _, sticker := range b.Stickers {
		lines = append(lines, "(a sticker) "+sticker.Name)
	}
	if b.Poll != nil {
		lines = append(lines, "(a poll) "+b.Poll.Question.Text)
		for _, answer := range b.Poll.Answers {
			lines = append(lines, "- "+answer.Media.Text)
		}
	}
	return lines
}

// attachmentsOf leaves the downloads to the runtime. The links need no token.
func attachmentsOf(m message) (attachments []elizago.Attachment) {
	files := m.Attachments
	for _, forward := range m.Forwards {
		files = slices.Concat(files, forward.Message.Attachments)
	}
	for _, file := range files {
		attachments = append(attachments, elizago.Attachment{ID: file.ID.String(), URL: file.URL, Title: file.Filename, ContentType: file.ContentType, Source: "discord"})
	}
	return attachments
}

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
