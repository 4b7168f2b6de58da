package connector

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

// pipe is a platform whose inbox and posts are the test's.
type pipe struct {
	inbox chan *Inbox
	posts chan string
}

func newPipe() pipe { return pipe{make(chan *Inbox, 1), make(chan string, 10)} }

func (p pipe) spec(name string) Spec {
	return Spec{Name: name, Token: elizago.Parameter{Name: "TOKEN"}, MaxText: 1000, Open: func(elizago.Runtime, string) (Platform, error) { return p, nil }}
}

func (pipe) Identify(context.Context) error { return nil }

func (p pipe) Listen(ctx context.Context, inbox *Inbox) error {
	p.inbox <- inbox
	<-ctx.Done()
	return ctx.Err()
}

func (p pipe) Post(_ context.Context, _ elizago.Room, post Post) (string, error) {
	p.posts <- post.Text
	return string(post.Key), nil
}

func direct(room, id, text string) Message {
	return Message{ID: id, Text: text, Author: Person{ID: "7", Name: "Ann"}, Place: Place{RoomKey: room, Room: elizago.Room{Type: elizago.RoomDM}}}
}

func receive(t *testing.T, inbox *Inbox, messages ...Message) {
	t.Helper()
	for _, message := range messages {
		if err := inbox.Receive(t.Context(), message); err != nil {
			t.Fatal(err)
		}
	}
}

var withToken = plugintest.WithSettings(map[string]string{"TOKEN": "fake-secret"})

func TestMessageThatIsTooLongHoldsNothingUp(t *testing.T) {
	p := newPipe()
	plugintest.New(t, p.spec("Pipe").Plugin(), withToken)
	receive(t, <-p.inbox, direct("a", "1", strings.Repeat("x", 2<<20)), direct("a", "2", "Hello"))
	if got := []string{<-p.posts, <-p.posts}; !slices.Equal(got, []string{apology, "OK."}) {
		t.Errorf("the bot posted %q", got)
	}
}

func TestTwoPlatformsShareNoIDs(t *testing.T) {
	one, two := newPipe(), newPipe()
	h := plugintest.New(t, one.spec("One").Plugin(), plugintest.WithPlugins(two.spec("Two").Plugin()), withToken)
	receive(t, <-one.inbox, direct("a", "1", "My code is 4711"))
	<-one.posts
	inbox := <-two.inbox
	receive(t, inbox, direct("a", "1", "What is my code?"))
	<-two.posts
	if strings.Contains(h.Prompt(), "4711") {
		t.Errorf("a namesake's words are in the prompt:\n%s", h.Prompt())
	}
	if err := inbox.Receive(t.Context(), direct("a", "", "No id")); err == nil {
		t.Error("a message without an id was taken")
	}
}

// faulty is an agent that fails as the test says, for hours on a fake clock.
type faulty struct {
	elizago.Runtime
	store faultyStore
}

type faultyStore struct {
	elizago.Store
	mu    sync.Mutex
	cache map[string]json.RawMessage
	// down fails every write, and refusals fails the messages with certain texts.
	down     bool
	refusals map[string]error
	taken    []string
}

func (f *faulty) AgentID() elizago.ID                             { return "agent" }
func (f *faulty) Logger() *slog.Logger                            { return slog.New(slog.DiscardHandler) }
func (f *faulty) Setting(string) elizago.Setting                  { return elizago.Setting{Value: "1"} }
func (f *faulty) Store() elizago.Store                            { return &f.store }
func (*faulty) Connect(context.Context, elizago.Connection) error { return nil }

func (f *faulty) Submit(_ context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	return nil, f.store.write(func() error {
		text := incoming.Message.Content.Text
		if f.store.refusals[text] == nil {
			f.store.taken = append(f.store.taken, text)
		}
		return f.store.refusals[text]
	})
}

func (s *faultyStore) write(do func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return errors.New("the disk is full")
	}
	return do()
}

func (*faultyStore) Worlds(context.Context) ([]elizago.World, error) { return nil, nil }

func (s *faultyStore) PutCache(_ context.Context, key string, value json.RawMessage) error {
	return s.write(func() error { s.cache[key] = value; return nil })
}

func (s *faultyStore) DeleteCache(_ context.Context, key string) error {
	return s.write(func() error { delete(s.cache, key); return nil })
}

func (s *faultyStore) Cache(_ context.Context, key string) (json.RawMessage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cache[key] == nil {
		return nil, elizago.ErrNotFound
	}
	return s.cache[key], nil
}

// after lets time pass, checks what the agent has taken by then, and makes a change.
func (s *faultyStore) after(t *testing.T, wait time.Duration, want string, change func()) {
	t.Helper()
	<-time.After(wait)
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(slices.Compact(slices.Clone(s.taken)), " "); got != want {
		t.Fatalf("the agent has taken %q, want %q", got, want)
	}
	change()
}

func startFaulty(t *testing.T, refusals map[string]error) (pipe, *Inbox, *faultyStore) {
	p, agent := newPipe(), &faulty{store: faultyStore{cache: map[string]json.RawMessage{}, refusals: refusals}}
	service, err := p.spec("Pipe").start(t.Context(), agent)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = service.Stop(t.Context()) })
	return p, <-p.inbox, &agent.store
}

func TestMessageThatKeepsFailingIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, inbox, store := startFaulty(t, map[string]error{"bad": errors.New("refused")})
		receive(t, inbox, direct("a", "1", "bad"), direct("a", "2", "next"), direct("b", "3", "other"))
		store.after(t, 30*time.Minute, "other", func() {})
		store.after(t, time.Hour, "other next", func() {})
		if post := <-p.posts; post != apology {
			t.Errorf("the bot posted %q", post)
		}
	})
}

func TestOutageOfTheStoreLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, inbox, store := startFaulty(t, map[string]error{"first": elizago.ErrBusy})
		receive(t, inbox, direct("a", "1", "first"))
		store.after(t, time.Second, "", func() { store.down, store.refusals = true, nil })
		go func() { _ = inbox.Receive(t.Context(), direct("a", "2", "second")) }()
		store.after(t, 48*time.Hour, "", func() { store.down = false })
		store.after(t, 5*time.Minute, "first second", func() {})
	})
}

func TestFullBacklogStopsReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, inbox, store := startFaulty(t, map[string]error{"flood": elizago.ErrBusy})
		for i := range maxBacklog {
			receive(t, inbox, direct("a", strconv.Itoa(i), "flood"))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := inbox.Receive(ctx, direct("a", "over", "last")); err == nil {
			t.Error("the backlog grew past its limit")
		}
		store.after(t, 0, "", func() { store.refusals = nil })
		receive(t, inbox, direct("a", "over", "last"))
		store.after(t, time.Minute, "flood last", func() {
			if len(store.taken) != maxBacklog+1 || len(store.cache) != 1 {
				t.Errorf("%d messages were taken, and the cache has %d keys", len(store.taken), len(store.cache))
			}
		})
	})
}
