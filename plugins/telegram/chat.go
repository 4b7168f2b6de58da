package telegram

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
)

// chat is a conversation under all of its ids. A group gets a second when it becomes a supergroup, as
// it does when it is made public or gets topics. Its rooms and its world keep the first.
type chat struct {
	First, Current string
}

func (ch chat) isUpgraded() bool { return ch.First != ch.Current }

// A supergroup numbers its messages afresh, so a mark tells them from the group's.
const supergroupMark = "s"

func (ch chat) postID(number int) string {
	if ch.isUpgraded() {
		return supergroupMark + strconv.Itoa(number)
	}
	return strconv.Itoa(number)
}

// number is 0 for a post that is not in the chat as it is now.
func (ch chat) number(postID string) int {
	digits, marked := strings.CutPrefix(postID, supergroupMark)
	if number, err := strconv.Atoi(digits); err == nil && marked == ch.isUpgraded() {
		return number
	}
	return 0
}

func (c *client) allows(ch chat) bool {
	return !c.restricted || slices.Contains(c.allowed, ch.First) || slices.Contains(c.allowed, ch.Current)
}

func upgradeKey(id string) string { return "telegram:upgrade:" + id }

// chat takes either id.
func (c *client) chat(ctx context.Context, id string) (ch chat, err error) {
	if strings.HasPrefix(id, "-") { // Or it is a person's.
		ch, err = connector.Load[chat](ctx, c.rt, upgradeKey(id))
	}
	return cmp.Or(ch, chat{id, id}), err
}

// upgradeIn returns what a message reports. Only Telegram can write one, in the group and in its successor.
func upgradeIn(m *message) (upgrade chat, reported bool) {
	switch {
	case m.MigrateToChatID < 0 && m.Chat.Type == models.ChatTypeGroup:
		return chat{decimal(m.Chat.ID), decimal(m.MigrateToChatID)}, true
	case m.MigrateFromChatID < 0 && m.Chat.Type == models.ChatTypeSupergroup:
		return chat{decimal(m.MigrateFromChatID), decimal(m.Chat.ID)}, true
	}
	return chat{}, false
}

// noteUpgrade can be repeated. A group has one successor, and a supergroup with a history of its own is none.
func (c *client) noteUpgrade(ctx context.Context, upgrade chat) error {
	if !c.allows(upgrade) {
		return nil
	}
	c.upgrading.Lock()
	defer c.upgrading.Unlock()
	ids := []string{upgrade.First, upgrade.Current}
	for _, id := range ids {
		known, err := c.chat(ctx, id)
		// If only the group knows of this upgrade, a crash came between the two writes.
		if halfNoted := known == upgrade && id == upgrade.First; err != nil || known.isUpgraded() && !halfNoted {
			return err
		}
	}
	if _, err := c.rt.Store().World(ctx, elizago.ScopedID(c.rt.AgentID(), upgrade.Current)); !errors.Is(err, elizago.ErrNotFound) {
		return err
	}
	for _, id := range ids {
		if err := connector.Save(ctx, c.rt, upgradeKey(id), upgrade); err != nil {
			return err
		}
	}
	c.rt.Logger().Info("a Telegram group has become a supergroup, and the agent goes on there", "group", upgrade.First, "supergroup", upgrade.Current)
	return nil
}
