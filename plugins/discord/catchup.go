package discord

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A session outlives its connection by a few minutes. After that, what was missed is
// read from the channels' histories, before any newer message of theirs is handled.

const (
	maxMissedAge = 24 * time.Hour
	// maxMissed is for each channel, and pageSize is Discord's limit for a request.
	maxMissed, pageSize = 500, 100
	// maxDirect conversations are remembered, since each costs a request.
	maxDirect = 200
	// disorder is by how much the messages of different channels may overtake each other.
	disorder = 5 * time.Second
)

// progress says what has reached the agent. It is kept across restarts.
type progress struct {
	Session session `json:"session"`
	// Guilds and Direct have, for a guild and for a direct channel, an id up to which nothing is missing.
	Guilds map[snowflake]snowflake `json:"guilds"`
	Direct map[snowflake]snowflake `json:"direct"`
}

func (p *progress) passGuild(guild, id snowflake) {
	if p.Guilds == nil {
		p.Guilds = map[snowflake]snowflake{}
	}
	p.Guilds[guild] = max(p.Guilds[guild], id)
}

func (p *progress) passDirect(channel, id snowflake) {
	if p.Direct == nil {
		p.Direct = map[snowflake]snowflake{}
	}
	p.Direct[channel] = max(p.Direct[channel], id)
	if len(p.Direct) > maxDirect {
		quietest := slices.Min(slices.Collect(maps.Values(p.Direct)))
		maps.DeleteFunc(p.Direct, func(_, last snowflake) bool { return last == quietest })
	}
}

func (l *listener) messageCreated(ctx context.Context, m message) error {
	if _, known := l.progress.Direct[m.ChannelID]; m.GuildID == 0 && !known {
		l.progress.passDirect(m.ChannelID, m.ID-1)
		l.save(ctx)
	}
	if err := l.receive(ctx, m); err != nil {
		return err
	}
	if m.GuildID == 0 {
		l.progress.passDirect(m.ChannelID, m.ID)
	} else {
		l.progress.passGuild(m.GuildID, snowflakeAt(m.ID.time().Add(-disorder)))
	}
	return nil
}

func (l *listener) catchUpDirect(ctx context.Context) (failures error) {
	for id, since := range l.progress.Direct {
		newest, err := l.catchUp(ctx, 0, id, since)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		l.progress.passDirect(id, newest)
		failures = errors.Join(failures, err)
	}
	return failures
}

// catchUpGuild leaves alone what was said before the bot first saw the guild.
func (l *listener) catchUpGuild(ctx context.Context, g guild) (failures error) {
	if g.Unavailable {
		return nil
	}
	s := l.remember(g)
	since, seenBefore := l.progress.Guilds[g.ID]
	newest := g.ID
	channels := slices.Concat(g.Channels, g.Threads)
	if seenBefore {
		var archived []channel
		archived, failures = l.archivedThreads(ctx, g)
		channels = append(channels, archived...)
	}
	for _, c := range channels {
		s.note(c)
		newest = max(newest, c.LastMessageID)
		if seenBefore && c.LastMessageID > since && c.Type != channelForum && c.Type != channelMedia && l.reads(roomOf(c)) {
			_, err := l.catchUp(ctx, g.ID, c.ID, since)
			failures = errors.Join(failures, err)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	l.progress.passGuild(g.ID, newest)
	if !seenBefore {
		l.save(ctx)
	}
	return failures
}

// archivedThreads returns the latest of each channel, which a guild's description leaves out.
func (l *listener) archivedThreads(ctx context.Context, g guild) (threads []channel, failures error) {
	for _, c := range g.Channels {
		if !l.reads(roomOf(c)) {
			continue
		}
		for _, list := range archives[c.Type] {
			var page struct {
				Threads []channel `json:"threads"`
			}
			err := l.retrying.get(ctx, fmt.Sprintf("/channels/%s/%s?limit=%d", c.ID, list, pageSize), &page)
			if !isRefusal(err) { // The bot may not see every channel.
				failures = errors.Join(failures, err)
			}
			threads = append(threads, page.Threads...)
		}
	}
	return threads, failures
}

const publicArchive, joinedArchive = "threads/archived/public", "users/@me/threads/archived/private"

// archives has the lists of archived threads for each type of channel.
var archives = map[int][]string{
	channelText: {publicArchive, joinedArchive}, channelAnnouncement: {publicArchive}, channelForum: {publicArchive}, channelMedia: {publicArchive},
}

// catchUp receives a channel's messages after since, and returns the id of the last.
func (l *listener) catchUp(ctx context.Context, guildID, channelID, since snowflake) (newest snowflake, err error) {
	missed, err := l.history(ctx, channelID, max(since, snowflakeAt(time.Now().Add(-maxMissedAge))))
	if isRefusal(err) { // A guild lists the channels that the bot may not see, too.
		l.rt.Logger().Debug("the history of a Discord channel cannot be read", "channel", channelID, "error", err)
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	for _, m := range slices.Backward(missed) {
		m.GuildID = guildID
		if err := l.receive(ctx, m); err != nil {
			return newest, err
		}
		newest = m.ID
	}
	return newest, nil
}

// history returns the newest first.
func (l *listener) history(ctx context.Context, channelID, since snowflake) (missed []message, err error) {
	for before := ""; len(missed) < maxMissed; before = "&before=" + missed[len(missed)-1].ID.String() {
		var page []message
		if err := l.retrying.get(ctx, fmt.Sprintf("/channels/%s/messages?limit=%d%s", channelID, pageSize, before), &page); err != nil {
			return nil, err
		}
		page = slices.DeleteFunc(page, func(m message) bool { return m.ID <= since })
		missed = append(missed, page...)
		if len(page) < pageSize {
			return missed, nil
		}
	}
	l.rt.Logger().Warn("only the latest of the messages missed in a Discord channel are read", "channel", channelID, "limit", maxMissed)
	return missed, nil
}
