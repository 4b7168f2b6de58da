package connector

import (
	"sync"
	"time"
)

const (
	// maxRefusalTime is how long a refusal stands before the agent is asked again.
	maxRefusalTime = 5 * time.Second
	maxRefusals    = 10_000
)

// refusals remembers who is over their limits just now. The rest of their flood is then dropped
// without a write to the store, which would fill it with rooms and hold up the messages behind.
type refusals struct {
	mu       sync.Mutex
	byAuthor map[string]refusal
}

// refusal holds for what is written from one time until another.
type refusal struct {
	from, until time.Time
	// told says that the message was one whose author is told.
	told bool
}

func (r *refusals) note(message Message, wait time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byAuthor == nil || len(r.byAuthor) >= maxRefusals {
		r.byAuthor = map[string]refusal{}
	}
	r.byAuthor[message.Author.ID] = refusal{message.SentAt, message.SentAt.Add(min(wait, maxRefusalTime)), isAddressed(message)}
}

func (r *refusals) covers(message Message) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.byAuthor[message.Author.ID]
	return !message.SentAt.Before(last.from) && message.SentAt.Before(last.until) && (last.told || !isAddressed(message))
}

func isAddressed(message Message) bool {
	return !message.StoreOnly && (message.Place.Room.Type.Direct() || message.Mentions || message.Quote != nil && message.Quote.Own)
}
