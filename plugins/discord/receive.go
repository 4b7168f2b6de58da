package discord

import (
	"context"
	"fmt"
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
		Text: l.textOf(m, own), Forwards: forwardsOf(m), Attachments: attachmentsOf(m),
		// The list of mentions would not do: it has whoever is replied to.
		Mentions: slices.ContainsFunc(own, func(tag string) bool { return strings.Contains(m.Content, tag) }),
	}
	if incoming.Text == "" && len(incoming.Forwards) == 0 && len(incoming.Attachments) == 0 {
		return nil
	}
	meant := incoming.Mentions || place.Room.Type.Direct()
	if quoted := m.Replied; quoted != nil {
		incoming.Quote = &connector.Quote{
			ID: quoted.ID.String(), Key: quoted.ID.String(), Author: quoted.Author.name(), Text: l.textOf(*quoted, own), Own: quoted.Author.ID == l.self.ID,
		}
		if forwards := forwardsOf(*quoted); len(forwards) > 0 {
			incoming.Quote.Author, incoming.Quote.Text = "someone else", forwards[0].Text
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
	return m.text(names)
}

// forwardsOf names no author, as Discord gives none.
func forwardsOf(m message) (forwards []connector.Forward) {
	for _, forward := range m.Forwards {
		forwards = append(forwards, connector.Forward{Text: forward.Message.text(nil)})
	}
	return forwards
}

// text takes pairs of a tag and its replacement. Other people's tags stay beside
// their names, so that the agent can mention them in turn.
func (b body) text(names []string) string {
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
	return strings.TrimSpace(strings.Join(lines, "\n"))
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
