package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	down bool
	// badKey fails the writes of one key.
	badKey   string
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
	return s.write(func() error {
		if key == s.badKey {
			return errors.New("the write failed")
		}
		s.cache[key] = value
		return nil
	})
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

func TestHalfAPushLeavesNothingBehind(t *testing.T) {
	for _, key := range []string{"pipe:backlog", "pipe:backlog:a:0"} {
		synctest.Test(t, func(t *testing.T) {
			_, inbox, store := startFaulty(t, map[string]error{"first": elizago.ErrBusy})
			store.after(t, 0, "", func() { store.badKey = key })
			go func() { _ = inbox.Receive(t.Context(), direct("a", "1", "first")) }()
			store.after(t, time.Minute, "", func() { store.badKey, store.refusals = "", nil })
			store.after(t, 5*time.Minute, "first", func() {
				if left := store.cache["pipe:backlog:a:0"]; left != nil {
					t.Errorf("the cache still has %s", left)
				}
			})
		})
	}
}

func TestGapsAndUnreadableMessagesArePassedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, inbox, store := startFaulty(t, map[string]error{"busy": elizago.ErrBusy})
		receive(t, inbox, direct("a", "1", "busy"), direct("a", "2", "gap"), direct("a", "3", "last"))
		store.after(t, time.Second, "", func() {
			store.cache["pipe:backlog:a:0"] = json.RawMessage(`{"ID":1}`)
			delete(store.cache, "pipe:backlog:a:1")
		})
		store.after(t, 2*time.Hour, "last", func() {})
	})
}

func TestMalformedMessagesHoldNothingUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, inbox, store := startFaulty(t, map[string]error{"odd": errors.New("refused")})
		var log strings.Builder
		inbox.service.log = slog.New(slog.NewTextHandler(&log, nil))
		odd := direct("a", "1", "odd")
		odd.Place.Room.Metadata = map[string]any{"reply": func() {}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		for cause, message := range map[string]Message{"needs an ID": direct("a", "", "no id"), "JSON form": odd} {
			if err := inbox.Receive(ctx, message); err != nil || !strings.Contains(log.String(), cause) {
				t.Errorf("the error is %v, and the log should say %q:\n%.500s", err, cause, &log)
			}
		}
		receive(t, inbox, direct("a", "2", "next"))
		store.after(t, time.Second, "next", func() {})
	})
}

func TestBacklogCountsAllOfAMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, inbox, _ := startFaulty(t, map[string]error{"busy": elizago.ErrBusy})
		message := direct("a", "1", "busy")
		message.Quote = &Quote{Text: strings.Repeat("x", 5000)}
		message.Attachments = []elizago.Attachment{{Text: message.Quote.Text}}
		receive(t, inbox, message)
		if size := inbox.backlog.queues()["a"].Bytes; size < 10_000 {
			t.Errorf("the message counts as %d bytes", size)
		}
	})
}

func TestStreaksOfBotsAreBounded(t *testing.T) {
	inbox := &Inbox{botStreaks: map[string]int{}}
	for i := range 2 * maxBotRooms {
		inbox.botStreak(Message{Author: Person{IsBot: true}, Place: Place{RoomKey: strconv.Itoa(i)}})
	}
	if rooms := len(inbox.botStreaks); rooms > maxBotRooms+1 {
		t.Errorf("%d rooms are remembered", rooms)
	}
}

func TestSpecNeedsAName(t *testing.T) {
	if _, err := newPipe().spec("").open(&faulty{}); err == nil || !strings.Contains(err.Error(), "a Name") {
		t.Errorf("the error is %v", err)
	}
}

func TestRoomIsToldOnceOfMessagesThatGrewTooOld(t *testing.T) { synctest.Test(t, growTooOld) }

func growTooOld(t *testing.T) {
	p, dir := newPipe(), plugintest.WithDataDir(t.TempDir())
	asked := make(chan struct{}, 3)
	stuck := func(ctx context.Context, _ elizago.Runtime, _ elizago.ModelRequest) (elizago.ModelResponse, error) {
		asked <- struct{}{}
		<-ctx.Done()
		return elizago.ModelResponse{}, ctx.Err()
	}
	h := plugintest.New(t, p.spec("Pipe").Plugin(), withToken, dir, plugintest.WithoutModel(),
		plugintest.WithPlugins(elizago.Plugin{Name: "stuck", Models: []elizago.Model{{Type: elizago.TextLarge, Handler: stuck}, {Type: elizago.TextSmall, Handler: stuck}}}))
	inbox, chatter := <-p.inbox, direct("group", "1", "Lunch?")
	chatter.Place.Room.Type = elizago.RoomGroup
	receive(t, inbox, direct("a", "1", "Hello"), direct("a", "2", "Hello?"), direct("a", "3", "Anyone?"), direct("b", "1", "Hi"), chatter)
	for range cap(asked) {
		<-asked
	}
	h.Stop()

	<-time.After(2 * time.Hour)
	h = plugintest.New(t, p.spec("Pipe").Plugin(), withToken, dir)
	chatter.ID, chatter.Mentions = "2", true
	receive(t, <-p.inbox, direct("a", "4", "Back?"), direct("b", "2", "Back?"), chatter)
	got := []string{<-p.posts, <-p.posts, <-p.posts, <-p.posts, <-p.posts}
	h.Stop()
	if slices.Sort(got); !slices.Equal(got, []string{"OK.", "OK.", "OK.", absence, absence}) || len(p.posts) > 0 {
		t.Errorf("the bot posted %q, and %d more", got, len(p.posts))
	}
}

var limited = plugintest.WithSettings(map[string]string{"PERSON_MESSAGES_PER_MINUTE": "1", "PERSON_MESSAGE_BURST": "3"})

func TestAFloodIsDroppedAndItsAuthorToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPipe()
		h := plugintest.New(t, p.spec("Pipe").Plugin(), withToken, limited)
		inbox := <-p.inbox
		for i := range 50 {
			kept := direct("group", fmt.Sprint(i), "@Tester, listen")
			kept.Place.Room.Type, kept.StoreOnly, kept.Mentions = elizago.RoomGroup, true, true
			receive(t, inbox, kept, direct(fmt.Sprint(i), "1", "Hello"))
		}
		if rooms, err := h.Runtime.Store().Rooms(t.Context(), elizago.RoomQuery{}); err != nil || len(rooms) > 10 {
			t.Errorf("there are %d rooms (%v)", len(rooms), err)
		}
		got := []string{<-p.posts, <-p.posts, <-p.posts, <-p.posts}
		<-time.After(time.Hour) // Nothing comes out of a backlog.
		if slices.Sort(got); !slices.Equal(got, []string{"OK.", "OK.", "OK.", new(elizago.RateLimitError).Error()}) || len(p.posts) > 0 {
			t.Errorf("the bot posted %q, and %d more", got, len(p.posts))
		}
		if stored, err := h.Runtime.Store().Memories(t.Context(), elizago.MemoryQuery{}); err != nil || len(stored) != 9 {
			t.Errorf("%d messages are stored (%v), want three that were kept, three that were answered and their replies", len(stored), err)
		}
	})
}

func TestAFloodStaysOutOfTheBacklogOfAFullRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, release := newPipe(), make(chan struct{})
		h := plugintest.New(t, p.spec("Pipe").Plugin(), withToken, limited, plugintest.WithSettings(map[string]string{"ROOM_QUEUE_LIMIT": "1"}))
		h.Script(func(elizago.ModelRequest) (elizago.ModelResponse, error) {
			<-release
			return elizago.ModelResponse{Text: "OK."}, nil
		})
		inbox, first := <-p.inbox, direct("a", "first", "Hello")
		first.Author.ID = "someone else"
		receive(t, inbox, first)
		for i := range 50 {
			receive(t, inbox, direct("a", fmt.Sprint(i), "Hello"))
		}
		if q := inbox.backlog.queues()["a"]; q.Next-q.First != 3 {
			t.Errorf("the backlog is %+v", q)
		}
		<-time.After(10 * time.Second) // Being offered to the full room again costs them nothing.
		close(release)
		got := []string{<-p.posts, <-p.posts, <-p.posts, <-p.posts, <-p.posts}
		if slices.Sort(got); !slices.Equal(got, []string{"OK.", "OK.", "OK.", "OK.", new(elizago.RateLimitError).Error()}) {
			t.Errorf("the bot posted %q", got)
		}
	})
}

func (*faulty) Admit(context.Context, elizago.Memory) error { return nil }
