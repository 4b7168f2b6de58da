// Package connectortest is the suite that every chat connector passes. You write a
// [Fake] of the platform, and [Run] talks to a real agent through it.
package connectortest

import (
	"net/http"
	"testing"
	"time"
)

// timeout only ends a test that has failed.
const timeout = 30 * time.Second

// The ids of two people, whose names are "Ann" and "Bob", and of their chats. Ann is an owner.
const (
	Ann = "7"
	Bob = "8"

	// Direct is between Ann and the bot, and Thread is a part of Group.
	Direct    = "7"
	Group     = "100"
	Thread    = "101"
	Elsewhere = "200"
)

// Fake is a platform on loopback, with one bot. It embeds a [Record], and reports there what the
// bot does. Only and Press are not called for a platform that lacks [AllowList] or [Buttons].
type Fake interface {
	// Settings connect an agent, and make Ann an owner.
	Settings() map[string]string
	// Only returns the settings that confine the bot to a chat and its threads, in sending too.
	Only(chat string) map[string]string
	// Write returns the id of the new message. It waits for the bot, however long that is away.
	Write(message Message) string
	// Press has a person press a button of a post.
	Press(person string, post Post, label string)
	// Drop cuts the connections over which the bot listens.
	Drop()
	Recorded() *Record
}

// Message is a person's message.
type Message struct {
	Chat, From, Text string
	Mentions         bool
	ReplyTo          *Post
	File             *File
}

// Post is a message of the bot.
type Post struct {
	ID, Chat, Text, ReplyTo string
	File                    *File
	// Buttons has the data of each label.
	Buttons map[string]string
}

// File is an attachment.
type File struct{ Name, MediaType, Data string }

// Fault is what happens to an attempt to post.
type Fault int

// The faults of [Record.Inject].
const (
	None Fault = iota
	// Limited is a 429 in the platform's own form.
	Limited
	BadGateway
	// Cut closes the connection, and Stalled keeps it open, before anything is posted.
	Cut
	Stalled
	// Lost closes the connection after the post is made.
	Lost
)

// Record is what the bot has done on a [Fake], in order.
type Record struct {
	Posts chan Post
	// Typing has chats, and Cleared the ids of the posts that have lost their buttons.
	Typing, Cleared chan string
	// Answers has the private answer to each press, or "" for a silent one. A silent one may come ahead of a refusal.
	Answers chan string
	// Faults are used up by the next attempts to post, and then appear in Injected.
	Faults, Injected chan Fault
}

// NewRecord has room for all that a test does.
func NewRecord() *Record {
	const room = 1000
	return &Record{
		Posts: make(chan Post, room), Typing: make(chan string, room), Cleared: make(chan string, room),
		Answers: make(chan string, room), Faults: make(chan Fault, room), Injected: make(chan Fault, room),
	}
}

// Recorded makes a Record a part of a [Fake].
func (r *Record) Recorded() *Record { return r }

// Inject is for a fake to call when it has read a request to post. It plays out the next
// fault, and does not return unless that is None, Limited or Lost, which are left to the fake.
func (r *Record) Inject(w http.ResponseWriter, request *http.Request) Fault {
	var fault Fault
	select {
	case fault = <-r.Faults:
		r.Injected <- fault
	default:
	}
	switch fault {
	case None, Limited, Lost:
		return fault
	case BadGateway:
		w.Header().Set("Content-Length", "0")
		w.WriteHeader(http.StatusBadGateway)
		_ = http.NewResponseController(w).Flush()
	case Stalled:
		<-request.Context().Done()
	}
	panic(http.ErrAbortHandler)
}

// Next waits for a value, and fails the test after 30 seconds.
func Next[T any](t testing.TB, values <-chan T) T {
	t.Helper()
	select {
	case value := <-values:
		return value
	case <-time.After(timeout):
		t.Fatalf("no %T came", *new(T))
		panic("unreachable")
	}
}

// Expect fails the test unless the next posts have these texts, and returns the last.
func (r *Record) Expect(t testing.TB, texts ...string) (post Post) {
	t.Helper()
	for _, text := range texts {
		post = Next(t, r.Posts)
		if post.Text != text {
			t.Fatalf("the bot posted %+v, want the text %q", post, text)
		}
	}
	return post
}
