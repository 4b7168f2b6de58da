package sqlstore_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// held is ciphertext in use, and so no text.
var held = []byte("\x00\xffheld")

// request has arguments that a database would change if it parsed them.
func request(name string, room elizago.ID) elizago.Approval {
	return elizago.Approval{
		ID: elizago.DeriveID(name), Status: elizago.ApprovalPending,
		Call:   elizago.Call{Action: "PAY", Args: []byte(`{"to":"<Bö>\u0000","cents":90071992547409931,"rate":1.10}`)},
		RoomID: room, MessageID: elizago.DeriveID("before " + name), EntityID: elizago.DeriveID("ann"),
		CreatedAt: epoch, ExpiresAt: epoch.Add(time.Hour),
	}
}

func decision(approval elizago.Approval, status elizago.ApprovalStatus) elizago.Memory {
	approval.Status, approval.DecidedBy, approval.Reason = status, elizago.DeriveID("ben"), "Because."
	return elizago.Memory{ID: approval.ID, RoomID: approval.RoomID, Content: elizago.Content{Approval: &approval}, CreatedAt: epoch}
}

func (s suite) add(name string, room elizago.ID) elizago.Approval {
	s.Helper()
	approval := request(name, room)
	s.ok(s.journal.AddApproval(s.Context(), approval, held))
	return approval
}

func (s suite) deny(approval elizago.Approval) elizago.Approval {
	s.Helper()
	denial := decision(approval, elizago.ApprovalDenied)
	s.want(held)(s.journal.Settle(s.Context(), denial))
	return *denial.Content.Approval
}

func (s suite) finds(query store.ApprovalQuery, want ...elizago.Approval) {
	s.Helper()
	s.want(want)(s.journal.Approvals(s.Context(), query))
}

func approvalQueries(s suite) {
	a, b, c := s.add("a", lobby), s.add("b", attic), s.add("c", lobby)
	s.finds(store.ApprovalQuery{}, c, b, a)
	a = s.deny(a)
	s.finds(store.ApprovalQuery{}, a, c, b)
	s.finds(store.ApprovalQuery{ID: b.ID}, b)
	s.finds(store.ApprovalQuery{MessageID: a.MessageID}, a)
	s.finds(store.ApprovalQuery{RoomID: lobby, Status: elizago.ApprovalPending}, c)
	s.finds(store.ApprovalQuery{Status: elizago.ApprovalApproved})
	if s.journal.AddApproval(s.Context(), request("a", lobby), held) == nil {
		s.Error("a settled request was made pending again")
	}
}

func settlingOpensARun(s suite) {
	approved := decision(s.add("a", lobby), elizago.ApprovalApproved)
	s.want([]store.OpenRun{})(s.journal.OpenRuns(s.Context()))
	s.want(held)(s.journal.Settle(s.Context(), approved))
	s.want([]store.OpenRun{{Message: approved, Held: held}})(s.journal.OpenRuns(s.Context()))

	for _, name := range []string{"a", "unknown"} {
		if _, err := s.journal.Settle(s.Context(), decision(request(name, lobby), elizago.ApprovalDenied)); !errors.Is(err, elizago.ErrNotPending) {
			s.Errorf("settling %s: got %v, want ErrNotPending", name, err)
		}
	}
	s.finds(store.ApprovalQuery{}, *approved.Content.Approval)
}

func oneSettlementCounts(s suite) {
	var (
		approval = s.add("a", lobby)
		deciders sync.WaitGroup
		winner   atomic.Pointer[elizago.Memory]
	)
	for i := range 12 {
		deciders.Go(func() {
			mine := decision(approval, []elizago.ApprovalStatus{elizago.ApprovalApproved, elizago.ApprovalDenied, elizago.ApprovalExpired}[i%3])
			if _, err := s.journal.Settle(s.Context(), mine); err == nil && !winner.CompareAndSwap(nil, &mine) {
				s.Error("a second decision counted")
			} else if err != nil && !errors.Is(err, elizago.ErrNotPending) {
				s.Error(err)
			}
		})
	}
	deciders.Wait()
	won := winner.Load()
	if won == nil {
		s.Fatal("no decision counted")
	}
	s.finds(store.ApprovalQuery{}, *won.Content.Approval)
	s.want([]store.OpenRun{{Message: *won, Held: held}})(s.journal.OpenRuns(s.Context()))
}

func aFailedSettlementChangesNothing(s suite) {
	approval, namesake := s.add("a", lobby), message("a", lobby)
	s.want(true)(s.journal.Accept(s.Context(), store.OpenRun{Message: namesake}))
	if _, err := s.journal.Settle(s.Context(), decision(approval, elizago.ApprovalApproved)); err == nil {
		s.Error("a request was settled although its run could not be opened")
	}
	s.finds(store.ApprovalQuery{}, approval)
	s.want([]store.OpenRun{{Message: namesake}})(s.journal.OpenRuns(s.Context()))
}

func deletingApprovals(s suite) {
	s.ok(s.data.PutRoom(s.Context(), elizago.Room{ID: attic}))
	a, b, c := s.add("a", lobby), s.add("b", lobby), s.deny(s.add("c", attic))
	s.ok(s.journal.DeleteApprovals(s.Context(), store.ApprovalQuery{MessageID: a.MessageID}))
	s.finds(store.ApprovalQuery{}, c, b)
	s.ok(s.data.DeleteRoom(s.Context(), attic))
	s.finds(store.ApprovalQuery{}, b)
}

func oldSettlementsAreDropped(s suite) {
	pending, late := s.add("pending", lobby), s.add("late", lobby)
	s.deny(s.add("early", lobby))
	const atOnce = 32 // They share commits.
	var writers sync.WaitGroup
	for first := range atOnce {
		writers.Go(func() {
			for i := first; i < store.KeptApprovals-1; i += atOnce {
				approval := request(fmt.Sprint(i), attic)
				added := s.journal.AddApproval(s.Context(), approval, held)
				_, settled := s.journal.Settle(s.Context(), decision(approval, elizago.ApprovalExpired))
				// On Postgres, every run that stayed open would be queued anew with each decision.
				ended := s.journal.End(s.Context(), approval.ID, store.Ending{Status: elizago.StatusCompleted}, nil, nil)
				if err := errors.Join(added, settled, ended); err != nil {
					s.Error(err)
				}
			}
		})
	}
	writers.Wait()
	s.finds(store.ApprovalQuery{RoomID: lobby}, s.deny(late), pending)
	kept, err := s.journal.Approvals(s.Context(), store.ApprovalQuery{RoomID: attic})
	s.want(store.KeptApprovals-1)(len(kept), err)
}
