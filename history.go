package elizago

import "time"

// HistoryQuery asks [Runtime.SearchHistory] for messages.
type HistoryQuery struct {
	// Audience decides which messages may be found. In another room that others
	// have written in, the speaker has taken part from their first message on.
	Audience Audience `json:"audience"`
	// Topic is what to look for. Without one, the messages are those that follow
	// After, or else the last ones before Before.
	Topic Topic `json:"topic,omitzero"`
	// After and Before are exclusive bounds on CreatedAt.
	After  time.Time `json:"after,omitzero"`
	Before time.Time `json:"before,omitzero"`
	// ShownFrom, if set, says that the prompt has the audience's room from then on. Those
	// messages are left out, and so are their repeats.
	ShownFrom time.Time `json:"shownFrom,omitzero"`
	// Branched says that those are a copy of another room's. What followed them there has been edited away, and is left out.
	Branched bool `json:"branched,omitempty"`
	// MaxBytes is how much text to return, with an allowance for a name beside each message and a
	// date above each excerpt. It defaults to 10,000. A long message is cut to a fifth of it, around what matched.
	MaxBytes int `json:"maxBytes,omitempty"`
}

// Excerpt is a run of messages that followed one another in a room. Those that have
// neither Words nor a Similarity are there as the neighbours of a match.
type Excerpt struct {
	Room     Room    `json:"room"`
	Messages []Match `json:"messages"`
}
