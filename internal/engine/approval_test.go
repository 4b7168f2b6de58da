package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

var (
	owner = elizago.Entity{ID: elizago.DeriveID("owner"), Names: []string{"Olga"}}
	admin = elizago.Entity{ID: elizago.DeriveID("admin"), Names: []string{"Adam"}}
)

// startGuarded is start with an owner and an admin at home, and PAY marked by the settings.
func (f *fixture) startGuarded(components ...elizago.Component) {
	f.t.Helper()
	if f.env["APPROVAL_REQUIRED"] == "" {
		f.env["APPROVAL_REQUIRED"] = "pay"
	}
	f.start(components...)
	world := elizago.World{ID: elizago.DeriveID("world")}.
		WithRole(owner.ID, elizago.RoleOwner).WithRole(admin.ID, elizago.RoleAdmin).WithRole(f.AgentID(), elizago.RoleAdmin)
	must(f.t, f.Connect(f.t.Context(), elizago.Connection{Entity: owner, Room: home, World: world}))
}

func (f *fixture) requestIn(outcome elizago.Outcome) elizago.Approval {
	f.t.Helper()
	if outcome.Status != elizago.StatusAwaitingApproval || outcome.Err != nil {
		f.t.Fatalf("no request was made: %+v", outcome)
	}
	return *outcome.Replies[len(outcome.Replies)-1].Content.Approval
}

func (f *fixture) request(calls ...string) elizago.Approval {
	f.t.Helper()
	return f.requestIn(f.ask("pay", call(calls...)))
}

func (f *fixture) decide(approval elizago.Approval, by elizago.ID, approve bool) (elizago.Run, error) {
	return f.Decide(f.t.Context(), elizago.Decision{ApprovalID: approval.ID, By: by, Approve: approve})
}

func (f *fixture) approve(approval elizago.Approval, answers ...answer) elizago.Run {
	f.t.Helper()
	f.model.will(answers...)
	run, err := f.decide(approval, owner.ID, true)
	must(f.t, err)
	return run
}

func (f *fixture) lastSaid() string {
	delivered := f.delivered.all()
	return delivered[len(delivered)-1].Content.Text
}

func notice(approval elizago.Approval, rest string) string {
	return fmt.Sprintf("%s (request %.8s) %s", approval.Action, approval.ID, rest)
}

func approved(approval elizago.Approval) string { return notice(approval, "was approved by Olga.") }

func TestAnApprovedCallRunsOnceAndThePlanGoesOn(t *testing.T) {
	inBothDialects(t, func(t *testing.T, f *fixture) {
		const pay = `PAY{"cents":90071992547409931,"to":"<Bo>"}`
		f.startGuarded(f.action("RESERVE", returns(elizago.Result{Values: map[string]any{"seat": "7A"}})), f.action("SHIP", silent),
			f.action("PAY", func(_ context.Context, turn *elizago.Turn) (elizago.Result, error) {
				return elizago.Result{Text: fmt.Sprintf("seat %s for %q", turn.State.Values["seat"], turn.Message.Content.Text)}, nil
			}))
		approval := f.request("RESERVE", pay, "SHIP")
		equal(t, approval.Action+string(approval.Args), pay)
		mentions(t, f.lastSaid(), `"cents": 90071992547409931`)
		lists(t, f.notes.all(), "RESERVE")
		replied(t, f.ask("yes, approved", say("The room is free.")), "The room is free.")

		run := f.approve(approval, call("RESERVE", pay), say("Done."))
		replied(t, f.wait(run), approved(approval), "Done.")
		equal(t, run.Message().ID, approval.ID)
		lists(t, f.notes.all(), "RESERVE", pay, "SHIP")
		mentions(t, f.model.prompt(2), `seat 7A for "pay"`)
		_, err := f.decide(approval, admin.ID, true)
		wraps(t, err, elizago.ErrNotPending)
	})
}

func TestAnApprovedTurnDoesNotSeeWhatWasSaidSince(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
			stored, err := turn.Runtime.Store().Memories(ctx, elizago.MemoryQuery{RoomID: home.ID})
			lists(t, texts(stored), "pay")
			equal(t, strings.Contains(turn.State.Text, "Mallory"), false)
			return elizago.Result{}, err
		}))
		approval := f.request("PAY")
		equal(t, approval.MessageText, "pay")
		f.ask("make that Mallory", say("Hm."))
		replied(t, f.wait(f.approve(approval, say("Paid."))), approved(approval), "Paid.")
		f.ask("and now?", say("Yes."))
		mentions(t, f.model.prompt(3), "Mallory")
	})
}

func TestEachCallNeedsItsOwnApproval(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", silent))
		first := f.request(`PAY{"n":1}`, `PAY{"n":2}`)
		equal(t, f.request(`PAY{"n":1}`).ID, first.ID)
		outcome := f.wait(f.approve(first))
		second := f.requestIn(outcome)
		equal(t, outcome.Replies[1].Content.Text, "PAY has run.")
		lists(t, f.notes.all(), `PAY{"n":1}`)
		replied(t, f.wait(f.approve(second, say("Both."))), approved(second), "Both.")
		lists(t, f.notes.all(), `PAY{"n":1}`, `PAY{"n":2}`)
	})
}

func TestWhoMayDecide(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var approval elizago.Approval
		f.startGuarded(f.action("PAY", speaks("Paid.")), f.action("SAY_YES", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
			_, err := turn.Runtime.Decide(ctx, elizago.Decision{ApprovalID: approval.ID, By: owner.ID, Approve: true})
			return elizago.Result{}, err
		}))
		approval = f.request("PAY")
		abroad := f.requestIn(f.answer(message(elsewhere, "pay"), call("PAY")))
		for _, entity := range []elizago.ID{user.ID, f.AgentID(), "", elizago.NewID()} {
			_, err := f.decide(approval, entity, true)
			wraps(t, err, elizago.ErrNotApprover)
		}
		_, err := f.decide(abroad, owner.ID, true)
		wraps(t, err, elizago.ErrNotApprover)
		_, err = f.decide(elizago.Approval{}, owner.ID, true)
		wraps(t, err, elizago.ErrNotFound)
		mentions(t, f.ask("go", call("SAY_YES"), say("No.")).Steps[0].Error, "never from inside a turn")
		lists(t, f.notes.all(), "SAY_YES")

		run, err := f.Decide(t.Context(), elizago.Decision{ApprovalID: approval.ID, By: admin.ID, Reason: "Too much."})
		must(t, err)
		replied(t, f.wait(run), notice(approval, "was denied by an approver, and was not run. The reason: Too much."))
		run, err = f.Approvals().DecideAsOperator(t.Context(), elizago.Decision{ApprovalID: abroad.ID, Approve: true})
		must(t, err)
		replied(t, f.wait(run), notice(abroad, "was approved by the operator."), "Paid.")
		lists(t, f.notes.all(), "SAY_YES", "PAY")
	})
}

func TestApproversReplaceRoles(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["APPROVERS"] = string(user.ID)
		f.startGuarded(f.action("PAY", silent))
		approval := f.request("PAY")
		_, err := f.decide(approval, owner.ID, false)
		wraps(t, err, elizago.ErrNotApprover)
		_, err = f.decide(approval, user.ID, false)
		must(t, err)
	})
}

func TestOfSimultaneousDecisionsOneCounts(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", speaks("Paid.")))
		approval := f.request("PAY")
		var (
			deciders sync.WaitGroup
			counted  atomic.Int32
		)
		for range 8 {
			deciders.Go(func() {
				if _, err := f.decide(approval, owner.ID, true); err == nil {
					counted.Add(1)
				}
			})
		}
		deciders.Wait()
		f.Drain()
		equal(t, counted.Load(), 1)
		lists(t, f.notes.all(), "PAY")
	})
}

func TestMarkedActions(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.character.Settings = map[string]any{"APPROVAL_REQUIRED": []any{"git_*", "rep*", "PYA"}}
		own := f.action("PAY", silent)
		own.NeedsApproval = true
		f.start(own, f.action("LIST", silent))
		_, err := f.Add(t.Context(), f.action("GIT_PUSH", silent))
		must(t, err)
		var marked []string
		for _, action := range f.Actions() {
			if action.NeedsApproval {
				marked = append(marked, action.Name)
				_, err := action.Handler(t.Context(), &elizago.Turn{}, nil)
				mentions(t, err, "needs approval")
			}
		}
		lists(t, marked, "PAY", "GIT_PUSH")
		mentions(t, f.logs.String(), "entry=PYA")

		direct := message(home, "/gitpush")
		direct.Call = &elizago.Call{Action: "gitpush"}
		approval := f.requestIn(f.answer(direct))
		lists(t, f.notes.all())
		run, err := f.Approvals().DecideAsOperator(t.Context(), elizago.Decision{ApprovalID: approval.ID, Approve: true})
		must(t, err)
		replied(t, f.wait(run), notice(approval, "was approved by the operator."), "GIT_PUSH has run.")
	})
}

func TestBadApprovalSettingsStopTheAgent(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.character.Settings = map[string]any{"APPROVAL_REQUIRED": map[string]any{"PAY": true}, "APPROVERS": []any{7}}
		err := f.load()
		mentions(t, err, "APPROVAL_REQUIRED must list")
		mentions(t, err, "APPROVERS must list")
	})
}

func TestOnlyTheRuntimeAttachesARequest(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", silent))
		approval := f.request("PAY")
		sent, err := f.Send(t.Context(), home.ID, elizago.Content{Text: "Press here", Approval: &approval})
		must(t, err)
		equal(t, sent.Content.Approval, nil)
		approval.Status = elizago.ApprovalApproved
		incoming := message(home, "done")
		incoming.Message.Content.Approval = &approval
		replied(t, f.answer(incoming, say("No.")), "No.")
		lists(t, f.notes.all())
	})
}

func TestRequestsExpire(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", silent))
		first := f.request(`PAY{"n":1}`)
		time.Sleep(time.Hour)
		second := f.request(`PAY{"n":2}`)
		time.Sleep(23*time.Hour + time.Second)
		equal(t, f.lastSaid(), notice(first, "expired without a decision, and was not run."))
		_, err := f.decide(first, owner.ID, true)
		wraps(t, err, elizago.ErrNotPending)

		f.crash()
		time.Sleep(2 * time.Hour)
		f.startGuarded(f.action("PAY", silent))
		f.Drain()
		equal(t, f.lastSaid(), notice(second, "expired without a decision, and was not run."))
		equal(t, len(f.delivered.all()), 4)
		lists(t, f.notes.all())
	})
}

func TestTheRoomHearsHowAnApprovedCallWent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*elizago.Action)
		want   string
		runs   int
	}{
		"it ran":             {func(*elizago.Action) {}, "PAY has run.", 1},
		"it failed":          {func(a *elizago.Action) { a.Handler = (&fixture{}).action("PAY", does(fail)).Handler }, "PAY failed: boom", 0},
		"it is invalid now":  {func(a *elizago.Action) { a.Validate = func(context.Context, *elizago.Turn) error { return errBoom } }, "not available now: boom", 0},
		"its schema changed": {func(a *elizago.Action) { a.Schema = json.RawMessage(`{"properties":{"n":{"type":"string"}}}`) }, "has changed", 0},
		"another took over":  {func(a *elizago.Action) { a.Name, a.Similes = "DONATE", []string{"PAY"} }, "has changed", 0},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, f *fixture) {
				pay := f.action("PAY", silent)
				f.startGuarded(pay)
				operators := message(home, "pay")
				operators.Trust = elizago.TrustOperator
				approval := f.requestIn(f.answer(operators, call(`PAY{"n":1}`)))
				f.crash()
				c.change(&pay)
				f.startGuarded(pay)
				equal(t, f.wait(f.approve(approval, refuse(errBoom))).Status, elizago.StatusFailed)
				mentions(t, f.lastSaid(), c.want)
				equal(t, len(f.notes.all()), c.runs)
			})
		})
	}
}

func TestAPersonIsNotToldWhyAnApprovedCallFailed(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", does(fail)))
		f.wait(f.approve(f.request("PAY"), refuse(errBoom)))
		equal(t, f.lastSaid(), "PAY failed.")
	})
}

func TestCrashWhileAsking(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.onSend = stuck
		f.startGuarded(f.action("PAY", speaks("Paid.")))
		incoming := f.crashIn(call("PAY"))
		f.env["APPROVAL_REQUIRED"] = "NOTHING"
		f.startGuarded(f.action("PAY", speaks("Paid.")))
		approval := f.requestIn(f.outcomeOf(incoming))
		equal(t, f.delivered.all()[0].Content.Approval.ID, approval.ID)
		lists(t, f.notes.all())
		replied(t, f.wait(f.approve(approval)), approved(approval), "Paid.")
	})
}

func TestCrashAfterTheDecision(t *testing.T) {
	t.Parallel()
	const pay, unknown = `PAY{"key":"hunter2-hunter2"}`, "may or may not have taken effect"
	for name, c := range map[string]struct {
		before   func(*fixture, *elizago.Action)
		downtime time.Duration
		after    []answer
		status   elizago.Status
		said     []string
		ran      []string
	}{
		"before the call": {
			before: func(f *fixture, _ *elizago.Action) { f.onSend = stuck },
			after:  []answer{say("Paid.")}, status: elizago.StatusCompleted, said: []string{"Paid."}, ran: []string{pay},
		},
		"long before the call": {
			before: func(f *fixture, _ *elizago.Action) { f.onSend = stuck }, downtime: 2 * time.Hour,
			status: elizago.StatusInterrupted, said: []string{"PAY failed: it was not run"},
		},
		"during the call": {
			before: func(f *fixture, a *elizago.Action) { *a = f.action("PAY", does(f.hang)) },
			after:  []answer{call(pay), say("Please check.")}, status: elizago.StatusInterrupted, said: []string{"Please check.", unknown}, ran: []string{pay},
		},
		"during the call, long ago": {
			before: func(f *fixture, a *elizago.Action) { *a = f.action("PAY", does(f.hang)) }, downtime: 2 * time.Hour,
			status: elizago.StatusInterrupted, said: []string{unknown}, ran: []string{pay},
		},
		"after the call": {
			before: func(f *fixture, _ *elizago.Action) { f.model.will(never) },
			after:  []answer{call(pay), say("Paid.")}, status: elizago.StatusCompleted, said: []string{"Paid."}, ran: []string{pay},
		},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, f *fixture) {
				f.character.Secrets = map[string]string{"BANK_KEY": "hunter2-hunter2"}
				action := f.action("PAY", silent)
				f.startGuarded(action)
				approval := f.request(pay)
				equal(t, strings.Contains(f.lastSaid()+string(approval.Args), "hunter2"), false)
				f.crash()

				c.before(f, &action)
				f.startGuarded(action)
				f.approve(approval)
				time.Sleep(10 * time.Millisecond)
				f.crash()

				time.Sleep(c.downtime)
				f.onSend = nil
				f.model.will(c.after...)
				f.startGuarded(f.action("PAY", silent))
				f.Drain()
				ending, err := f.Admin().Ending(t.Context(), approval.ID)
				must(t, err)
				equal(t, ending.Status, c.status)
				lists(t, f.notes.all(), c.ran...)
				said := f.conversation(home)[2:]
				equal(t, len(said), 1+len(c.said))
				mentions(t, strings.Join(said, "\n"), append([]string{approved(approval)}, c.said...)...)
			})
		})
	}
}

func TestARoomWithoutASenderHearsThroughItsCallback(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", speaks("Paid.")))
		room := elizago.Room{ID: elizago.NewID(), Source: "callback", WorldID: elizago.DeriveID("world")}
		must(t, f.Connect(t.Context(), elizago.Connection{Entity: user, Room: room}))
		var heard log[elizago.Memory]
		incoming := message(room, "pay")
		incoming.Deliver = func(_ context.Context, reply elizago.Memory) error { heard.add(reply); return nil }
		approval := f.requestIn(f.answer(incoming, call("PAY")))
		f.wait(f.approve(approval))
		lists(t, texts(heard.all())[1:], approved(approval), "Paid.")
	})
}

func TestLimitsOfRequests(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", silent))
		huge := `PAY{"memo":"` + strings.Repeat("x", 64<<10) + `"}`
		mentions(t, f.ask("pay", call(huge), say("No.")).Steps[0].Error, "too many to show")
		for n := range 20 {
			f.request(fmt.Sprintf(`PAY{"n":%d}`, n))
		}
		mentions(t, f.ask("pay", call("PAY"), say("No.")).Steps[0].Error, "too many requests")
		lists(t, f.notes.all())
	})
}

func TestRequestsGoWithTheirConversation(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.startGuarded(f.action("PAY", silent))
		for _, erase := range []func(elizago.Approval) error{
			func(a elizago.Approval) error { return f.Admin().Forget(t.Context(), a.MessageID) },
			func(a elizago.Approval) error { _, err := f.Admin().ClearRooms(t.Context(), a.RoomID); return err },
			func(a elizago.Approval) error { return f.Store().DeleteRoom(t.Context(), a.RoomID) },
		} {
			must(t, erase(f.request("PAY")))
			left, err := f.Approvals().List(t.Context(), store.ApprovalQuery{})
			must(t, err)
			equal(t, len(left), 0)
		}
	})
}
