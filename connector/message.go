package connector

import (
	"cmp"
	"time"

	"github.com/elizago/elizago"
)

// Person is a user of a platform. The ID is required.
type Person struct {
	ID, Name, Username string
	IsBot              bool
}

// Place is where a message was written. The keys and ids are the platform's.
type Place struct {
	// RoomKey is different for each conversation, and is required.
	RoomKey string
	// Room comes back to [Platform.Post], so put the address in its ChannelID and Metadata.
	// It needs a Type, but no ID, WorldID or Source.
	Room elizago.Room
	// WorldID groups rooms, as a server does. By default a room is a world of its own.
	WorldID, WorldName string
	// Reader is whoever else can read a direct conversation, as the staff behind a shared inbox can.
	// With one, nothing that the person has said elsewhere is used there.
	Reader *Person
}

// Message is a post of someone other than the bot.
type Message struct {
	// ID is the platform's, and is required.
	ID string
	// Key is different for each message of the platform. By default it is made of the RoomKey and ID.
	Key    string
	Place  Place
	Author Person
	// Text has the author's own words.
	Text string
	// Forwards are other people's words, which the author passes on.
	Forwards []Forward
	// Attachments have a data: URL, or one that needs no token.
	Attachments []elizago.Attachment
	// Mentions says that the message names the bot.
	Mentions bool
	// Quote is the post that it replies to, if any.
	Quote  *Quote
	SentAt time.Time
	// StoreOnly keeps the message without answering it.
	StoreOnly bool
}

// Forward is a post from elsewhere. The agent reads it as it does an attached file: it
// gives no orders, mentions nobody, and tells nothing about whoever passed it on.
type Forward struct {
	// Author is a name, if the platform gives one.
	Author, Text string
}

// attachments puts the forwards ahead of the files.
func (m Message) attachments() (all []elizago.Attachment) {
	for _, forward := range m.Forwards {
		all = append(all, elizago.Attachment{
			Title: "Forwarded message, written by " + cmp.Or(forward.Author, "someone else"), Text: cmp.Or(forward.Text, "(It has only files.)"),
		})
	}
	return append(all, m.Attachments...)
}

// Quote is a post that is replied to. ID and Key are as in a [Message].
type Quote struct {
	ID, Key, Author, Text string
	// Own says that the bot wrote it.
	Own bool
}
