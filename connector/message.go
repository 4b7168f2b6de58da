package connector

import (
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
}

// Message is a post of someone other than the bot.
type Message struct {
	// ID is the platform's, and is required.
	ID string
	// Key is different for each message of the platform. By default it is made of the RoomKey and ID.
	Key    string
	Place  Place
	Author Person
	Text   string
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

// Quote is a post that is replied to. ID and Key are as in a [Message].
type Quote struct {
	ID, Key, Author, Text string
	// Own says that the bot wrote it.
	Own bool
}
