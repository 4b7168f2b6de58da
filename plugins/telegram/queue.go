package telegram

import (
	"slices"
	"time"

	"github.com/go-telegram/bot/models"
)

// An album comes as one update for each file, and nothing marks the last. It is taken
// to be whole once it has not grown for albumWait, which is checked every albumPoll.
const albumWait, albumPoll = time.Second, 250 * time.Millisecond

type update struct {
	ID      int64                 `json:"update_id"`
	Message *message              `json:"message"`
	Press   *models.CallbackQuery `json:"callback_query"`
}

func (u update) chatID() int64 {
	if u.Message == nil {
		return 0
	}
	return u.Message.Chat.ID
}

func (u update) inAlbum() bool { return u.Message != nil && u.Message.MediaGroupID != "" }

// queue is the updates that are not confirmed yet. An album waits here for its parts, with
// the later messages of its chat, while other chats go on. Telegram keeps it all through a crash.
type queue struct {
	entries []entry
}

type entry struct {
	update
	seen time.Time
	// handledWith is the id of the first update of its message, once that has been handled.
	handledWith int64
	handled     bool
}

// work takes all that Telegram holds, and handles what is ready. It reports whether there is nothing to do but wait.
func (q *queue) work(updates []update, handle func([]update) error) (waiting bool, err error) {
	now, known := time.Now(), q.entries
	q.entries = make([]entry, len(updates))
	for i, u := range updates {
		q.entries[i] = entry{update: u, seen: now}
		if at := slices.IndexFunc(known, func(e entry) bool { return e.ID == u.ID }); at >= 0 {
			q.entries[i] = known[at]
		}
	}
	held, advanced := map[int64]bool{}, false
	for i, first := range q.entries {
		if first.handled || held[first.chatID()] {
			continue
		}
		parts := q.partsFrom(i)
		// After other work, or with more updates than one answer holds, only a new look can tell whether an album has grown.
		if first.inAlbum() && (advanced || now.Sub(parts[len(parts)-1].seen) < albumWait) {
			held[first.chatID()] = true
			continue
		}
		var whole []update
		for _, part := range parts {
			whole, part.handled, part.handledWith = append(whole, part.update), true, first.ID
		}
		if err := handle(whole); err != nil {
			return false, err
		}
		advanced = true
	}
	return len(held) > 0 && !advanced, nil
}

// partsFrom returns the entries of the message that begins at an index.
func (q *queue) partsFrom(index int) []*entry {
	first := &q.entries[index]
	parts := []*entry{first}
	for i := index + 1; first.inAlbum() && i < len(q.entries); i++ {
		if e := &q.entries[i]; e.chatID() == first.chatID() && e.inAlbum() && e.Message.MediaGroupID == first.Message.MediaGroupID {
			parts = append(parts, e)
		}
	}
	return parts
}

// offset confirms what has been handled, but never a part of an album: after a crash the rest would
// pass for a new one. It is 0 without updates, since after a quiet week the next id may well be lower.
func (q *queue) offset() int64 {
	if len(q.entries) == 0 {
		return 0
	}
	offset := q.entries[len(q.entries)-1].ID + 1
	if at := slices.IndexFunc(q.entries, func(e entry) bool { return !e.handled }); at >= 0 {
		offset = q.entries[at].ID
	}
	for _, e := range slices.Backward(q.entries) {
		if e.handled && e.ID >= offset {
			offset = min(offset, e.handledWith)
		}
	}
	return offset
}
