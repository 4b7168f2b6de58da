//go:build long

package faults

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

// evidence is what the clients were told, what the world saw, and what the database holds.
type evidence struct {
	receipts []receipt
	effects  []effect
	statuses map[elizago.ID]elizago.Status
	// remembered and shown are the agent's messages and the channels', in the order of the conversations.
	remembered, shown []message
	// stalled says that a client waited in vain.
	stalled bool
}

type message struct {
	id, inReplyTo elizago.ID
	text          string
}

func (e *evidence) read(t *testing.T, db *sql.DB) {
	e.statuses = map[elizago.ID]elizago.Status{}
	each := func(query string, visit func(id elizago.ID, a, b []byte)) {
		rows, err := db.Query(query)
		check(t, err)
		defer rows.Close()
		for rows.Next() {
			var (
				id   elizago.ID
				a, b []byte
			)
			check(t, rows.Scan(&id, &a, &b))
			visit(id, a, b)
		}
		check(t, rows.Err())
	}
	each(`SELECT id, status, error FROM runs`, func(id elizago.ID, status, _ []byte) { e.statuses[id] = elizago.Status(status) })
	messages := func(from string) (messages []message) {
		each(`SELECT id, text, content FROM `+from+` ORDER BY created_at, seq`, func(id elizago.ID, text, doc []byte) {
			var content elizago.Content
			check(t, json.Unmarshal(doc, &content))
			messages = append(messages, message{id, content.InReplyTo, string(text)})
		})
		return messages
	}
	e.remembered, e.shown = messages(`memories WHERE tbl = 'messages'`), messages(`channel_messages`)
}

// violations lists each broken promise, as lost, doubled or out of order.
func (e *evidence) violations() []string {
	found := append(e.violationsIn(e.remembered), e.violationsIn(e.shown)...)
	if len(e.shown) != len(e.remembered) {
		found = append(found, fmt.Sprintf("lost: the channels have %d messages, and the agent %d", len(e.shown), len(e.remembered)))
	}
	return found
}

func (e *evidence) violationsIn(messages []message) (found []string) {
	broke := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	stored, replies, effects := map[key]int{}, map[elizago.ID]int{}, map[effect]int{}
	latest, answering := map[int]int{}, map[int]elizago.ID{}
	for _, m := range messages {
		switch k, _ := lastKeyIn(m.text); {
		case strings.HasPrefix(m.text, "Book"):
			if stored[k]++; k.n < latest[k.room] {
				broke("out of order: %s follows number %d", k, latest[k.room])
			}
			latest[k.room], answering[k.room] = k.n, m.id
		case strings.HasPrefix(m.text, "Done"):
			if replies[m.inReplyTo]++; m.inReplyTo != answering[k.room] || k.n != latest[k.room] {
				broke("out of order: the reply to %s follows number %d", k, latest[k.room])
			}
		}
	}
	for _, effect := range e.effects {
		if effects[effect]++; effects[effect] == 2 {
			broke("doubled: %s ran twice for %s", effect.action, effect.key)
		}
	}

	completed := map[key]bool{}
	for _, r := range e.receipts {
		status := e.statuses[r.id]
		completed[r.key] = status == elizago.StatusCompleted
		switch {
		case status == "" || status == elizago.StatusQueued:
			broke("lost: %s has no outcome", r.key)
		case r.status != "" && r.status != status:
			broke("doubled: the client of %s was told %s, and the outcome is %s", r.key, r.status, status)
		case stored[r.key] > 1 || replies[r.id] > 1:
			broke("doubled: %s is stored %d times, and has %d replies", r.key, stored[r.key], replies[r.id])
		case stored[r.key] == 0:
			broke("lost: %s is not in its conversation", r.key)
		case completed[r.key] && (replies[r.id] == 0 || effects[effect{"DEBIT", r.key}] == 0):
			broke("lost: %s was completed without its reply or its action", r.key)
		}
	}
	if e.stalled {
		broke("lost: a client never got its outcome")
	} else if len(e.statuses) > len(e.receipts) {
		broke("doubled: %d runs for %d acknowledged messages", len(e.statuses), len(e.receipts))
	}

	// An action that a frozen node had begun may take effect late. Its turn then ends as interrupted.
	clear(latest)
	for _, effect := range e.effects {
		if effect.action == "DEBIT" && completed[effect.key] {
			if effect.n < latest[effect.room] {
				broke("out of order: %s was booked after number %d", effect.key, latest[effect.room])
			}
			latest[effect.room] = effect.n
		}
	}
	return found
}

func (e *evidence) tally() map[elizago.Status]int {
	counts := map[elizago.Status]int{}
	for _, status := range e.statuses {
		counts[status]++
	}
	return counts
}
