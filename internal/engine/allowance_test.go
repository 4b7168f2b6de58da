package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
)

var (
	bystander = elizago.DeriveID("bystander")
	tooFast   = new(elizago.RateLimitError).Error()
	tooMuch   = (&elizago.RateLimitError{Daily: true}).Error()
)

// paced is a model that answers when it is let, and costs 1,000 tokens.
type paced struct {
	asked log[elizago.ID]
	next  chan struct{}
}

// startPaced leaves the model stuck until it is given a go, or next is closed.
func (f *fixture) startPaced(components ...elizago.Component) *paced {
	p := &paced{next: make(chan struct{})}
	f.env["REFLECTION_INTERVAL"], f.env["CONVERSATION_SUMMARY"], f.env["ALWAYS_RESPOND_CHANNELS"] = "0", "false", "GROUP"
	f.start(append(components,
		elizago.EventHandler{On: elizago.EventRunStarted, Handle: func(_ context.Context, _ elizago.Runtime, event elizago.Event) error {
			p.asked.add(event.Message.EntityID)
			return nil
		}},
		elizago.Model{Type: elizago.TextLarge, Priority: 1, Chat: true, Handler: func(ctx context.Context, _ elizago.Runtime, _ elizago.ModelRequest) (elizago.ModelResponse, error) {
			f.notes.add("model")
			select {
			case <-p.next:
			case <-ctx.Done():
			}
			return elizago.ModelResponse{Text: "Noted.", Usage: elizago.Usage{Input: 990, Output: 10}}, ctx.Err()
		}})...)
	f.t.Cleanup(f.Drain)
	return p
}

// flood submits messages, and counts those that are accepted.
func (f *fixture) flood(count int, nth func(int) elizago.Incoming) (accepted int) {
	f.t.Helper()
	for i := range count {
		if _, err := f.Submit(f.t.Context(), nth(i)); err == nil {
			accepted++
		} else {
			wraps(f.t, err, elizago.ErrRateLimit)
		}
	}
	synctest.Wait()
	return accepted
}

func in(room elizago.Room) func(int) elizago.Incoming {
	return func(i int) elizago.Incoming { return message(room, fmt.Sprint("number ", i)) }
}

func (f *fixture) notices(text string) int {
	return len(slices.DeleteFunc(texts(f.delivered.all()), func(said string) bool { return said != text }))
}

func TestAFloodInASharedRoomIsOvertaken(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		model := f.startPaced()
		equal(t, f.flood(200, func(int) elizago.Incoming { return message(group, "@Ada look") }), 40)
		equal(t, f.notices(tooFast), 1)
		other := f.submit(by(bystander, message(group, "May I?")))
		model.next <- struct{}{}
		model.next <- struct{}{}
		replied(t, f.wait(other), "Noted.")
		lists(t, model.asked.all()[:2], user.ID, bystander)

		close(model.next)
		f.Drain()
		equal(t, len(f.notes.all()), 41)
		equal(t, len(f.conversation(group)), 82)
	})
}

func TestAFewMessagesKeepTheirPlaces(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		model := f.startPaced()
		f.flood(4, in(group))
		f.submit(by(bystander, message(group, "After you")))
		close(model.next)
		f.Drain()
		equal(t, slices.Index(model.asked.all(), bystander), 4)
	})
}

func TestAFloodInManyRoomsRunsTwoTurnsAtATime(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		model := f.startPaced()
		equal(t, f.flood(200, func(i int) elizago.Incoming {
			room := elizago.Room{ID: elizago.NewID(), Source: "test"}
			if i == 39 {
				room = group
			}
			must(t, f.Connect(t.Context(), elizago.Connection{Entity: user, Room: room}))
			return message(room, "look")
		}), 40)
		equal(t, f.notices(tooFast), 1)
		equal(t, len(f.notes.all()), 2)

		f.submit(by(bystander, message(elsewhere, "May I?")))
		synctest.Wait()
		lists(t, model.asked.all(), user.ID, user.ID, bystander)

		// A turn does not wait for a slot while it holds a room that someone else needs.
		f.submit(by(bystander, message(group, "And here?")))
		synctest.Wait()
		lists(t, model.asked.all(), user.ID, user.ID, bystander, user.ID)

		close(model.next)
		f.Drain()
		equal(t, len(f.notes.all()), 42)
	})
}

func TestTheRateComesBack(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PERSON_MESSAGE_BURST"] = "3"
		close(f.startPaced().next)
		equal(t, f.flood(5, in(group)), 3)
		f.Drain()
		equal(t, f.notices(tooFast), 0) // It was not said to the agent.

		_, err := f.Submit(t.Context(), message(home, "Hello?"))
		refusal, _ := errors.AsType[*elizago.RateLimitError](err)
		equal(t, refusal.RetryAfter.Round(time.Second), 3*time.Second)
		for range 3 {
			time.Sleep(3 * time.Second)
			equal(t, f.flood(5, in(home)), 1)
		}
		equal(t, f.notices(tooFast), 1)

		time.Sleep(time.Minute)
		equal(t, f.flood(5, in(home)), 3)
		equal(t, f.notices(tooFast), 2)
	})
}

func TestUnansweredMessagesDoNotPileUp(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PERSON_MESSAGE_BURST"] = "3"
		model := f.startPaced()
		defer close(model.next)
		equal(t, f.flood(3, in(home)), 3)
		time.Sleep(time.Minute)
		equal(t, f.flood(3, in(home)), 0)
	})
}

func TestWhatTheRateLeavesAlone(t *testing.T) {
	again := message(home, "Did that arrive?")
	for name, change := range map[string]func(*fixture, int, *elizago.Incoming){
		"the operator": func(_ *fixture, _ int, m *elizago.Incoming) { m.Trust = elizago.TrustOperator },
		"an admin":     func(_ *fixture, _ int, m *elizago.Incoming) { m.Message.EntityID = admin.ID },
		"the agent":    func(f *fixture, _ int, m *elizago.Incoming) { m.Message.EntityID = f.AgentID() },
		"a retry":      func(_ *fixture, _ int, m *elizago.Incoming) { *m = again },
		"a schedule":   func(_ *fixture, _ int, m *elizago.Incoming) { m.Message.Content.ScheduledBy = elizago.NewID() },
		"catching up": func(_ *fixture, i int, m *elizago.Incoming) {
			m.Message.CreatedAt = time.Now().Add(-time.Hour + time.Duration(i)*5*time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, f *fixture) {
				f.env["PERSON_MESSAGE_BURST"], f.env["ADMINS"] = "3", string(admin.ID)
				close(f.startPaced().next)
				equal(t, f.flood(8, func(i int) elizago.Incoming {
					incoming := message(home, "Hello")
					change(f, i, &incoming)
					if i%2 == 1 {
						f.Drain()
					}
					return incoming
				}), 8)
				f.Drain()
				f.submit(again)
				f.Drain()
				equal(t, f.flood(5, in(home)), 2)
				f.submit(again)
			})
		})
	}
}

func TestTheAllowanceEndsAtMidnight(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PERSON_DAILY_TOKEN_LIMIT"] = "2000"
		model := f.startPaced(elizago.Evaluator{Name: "NOTE", AlwaysRun: true, Handler: func(context.Context, *elizago.Turn) (elizago.Result, error) {
			f.notes.add("evaluator")
			return elizago.Result{}, nil
		}})
		equal(t, f.flood(5, in(home)), 5)
		close(model.next)
		f.Drain()
		lists(t, slices.Sorted(slices.Values(f.notes.all())), "evaluator", "evaluator", "model", "model")

		time.Sleep(time.Hour)
		_, err := f.Submit(t.Context(), message(elsewhere, "And here?"))
		refusal, _ := errors.AsType[*elizago.RateLimitError](err)
		equal(t, refusal.RetryAfter.Round(time.Hour), 23*time.Hour)
		wraps(t, f.Admit(t.Context(), message(home, "Keep this").Message), elizago.ErrRateLimit)
		f.Drain()
		equal(t, f.notices(tooMuch), 1)
		lists(t, f.conversation(elsewhere))
		replied(t, f.wait(f.submit(by(bystander, message(elsewhere, "Hello")))), "Noted.")
		replied(t, f.wait(f.submit(trusted(elizago.TrustOperator, message(group, "Hello")))), "Noted.")

		time.Sleep(23 * time.Hour)
		replied(t, f.wait(f.submit(message(home, "Good morning"))), "Noted.")
	})
}

func TestAStrangerCannotUseUpTheRequestsForApproval(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", silent))
		pay := func(author elizago.ID, room elizago.Room, n int) elizago.Status {
			incoming := by(author, calling(room, "PAY"))
			incoming.Call.Args = fmt.Appendf(nil, `{"n": %d}`, n)
			return f.wait(f.submit(incoming)).Status
		}
		for n := range 20 {
			equal(t, pay(user.ID, group, n), elizago.StatusAwaitingApproval)
		}
		equal(t, pay(user.ID, elsewhere, 0), elizago.StatusFailed)
		equal(t, pay(bystander, group, 0), elizago.StatusAwaitingApproval)
	})
}

func TestLinkedIdentitiesShareARateAndARole(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PERSON_MESSAGE_BURST"], f.env["ADMINS"] = "3", string(admin.ID)
		close(f.startPaced().next)
		must(t, f.People().Link(t.Context(), user.ID, bystander))
		equal(t, f.flood(2, in(home)), 2)
		equal(t, f.flood(2, func(int) elizago.Incoming { return by(bystander, message(elsewhere, "Hello")) }), 1)
		must(t, f.People().Link(t.Context(), user.ID, admin.ID))
		equal(t, f.flood(5, in(home)), 5)
	})
}
