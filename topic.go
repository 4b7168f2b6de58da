package elizago

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/elizago/elizago/internal/format/words"
)

// Topic is what to search for on behalf of a message. It is zero for small talk.
type Topic struct {
	Text string `json:"text,omitempty"`
	// Follows is what was said before a message that cannot stand alone, such as "and on Windows?".
	Follows string `json:"follows,omitempty"`
}

var pageNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|\PL)(?:page|pg\.?|p\.|slide|seite|folie|p[aá]gina|diapositiv[aeo]|страниц\pL|слайд\pL?)\s*(\d{1,5})\b|(\d{1,5})\s*(?:[页頁]|ページ|페이지)`)
})

// Page returns the number in such as "page 12" or "slide 3", in the commonest languages, or 0.
func (t Topic) Page() int {
	found := pageNumber().FindStringSubmatch(t.Text)
	if found == nil {
		return 0
	}
	page, _ := strconv.Atoi(found[1] + found[2]) // It is a few digits.
	return page
}

const (
	// topicReach is how many of a room's newest messages are read for a follow-up.
	topicReach = 12
	// Follows has the message that named the subject, and the latest follow-ups to it.
	maxSubjectBytes, maxFollowUps, maxFollowUpBytes = 300, 2, 100
)

// Topic reads the message being answered, in any language. It uses no model,
// and reads the room's newest messages only if this one cannot stand alone.
func (t *Turn) Topic(ctx context.Context) (Topic, error) {
	text, character := t.Message.Content.Text, t.Runtime.Character()
	kindOf := func(text string) words.Kind { return words.KindOf(text, character.Name, character.Username) }
	kind := kindOf(text)
	switch kind {
	case words.SmallTalk:
		return Topic{}, nil
	case words.Whole:
		return Topic{Text: text}, nil
	}
	earlier, err := t.earlierMessages(ctx)
	if err != nil {
		return Topic{}, fmt.Errorf("read what the message follows: %w", err)
	}
	var subject, reply string
	var followUps []string
	for _, message := range earlier {
		said := message.Content.Text
		if message.EntityID == t.Runtime.AgentID() {
			if reply == "" {
				reply = said
			}
		} else if kind := kindOf(said); kind == words.Whole {
			subject = said
			break
		} else if kind == words.FollowUp && len(followUps) < maxFollowUps {
			followUps = slices.Insert(followUps, 0, head(said, maxFollowUpBytes))
		}
	}
	if kind == words.Assent {
		// What was agreed to is in the agent's question.
		question := words.LastQuestion(reply)
		if question == "" {
			return Topic{}, nil
		}
		followUps = []string{head(question, maxFollowUps*maxFollowUpBytes)}
	} else if subject == "" {
		subject = reply
	}
	return Topic{text, strings.TrimSpace(head(subject, maxSubjectBytes) + "\n" + strings.Join(followUps, "\n"))}, nil
}

// earlierMessages lists those before the turn's own, which may not be stored, newest first.
func (t *Turn) earlierMessages(ctx context.Context) ([]Memory, error) {
	if t.Room.ID == "" {
		return nil, nil
	}
	messages, err := t.Runtime.Store().Memories(ctx, MemoryQuery{RoomID: t.Room.ID, Limit: topicReach})
	return messages[1+slices.IndexFunc(messages, func(m Memory) bool { return m.ID == t.Message.ID }):], err
}

// head returns the whole characters among the first bytes of text.
func head(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
