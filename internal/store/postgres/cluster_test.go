package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func twoNodes(t *testing.T) (a, b *DB) {
	t.Parallel()
	config := configure(t, pgtest.Database(t))
	config.Lease = 5 * time.Second
	return open(t, config), open(t, config)
}

func serve(t *testing.T, db *DB) (elizago.Store, store.SharedJournal, store.Lease) {
	data, journal := openAgent(t, db, "Ada")
	lease := must(journal.AcquireLease(t.Context(), store.LeaseTerms{}))
	check(t, lease.Serve(t.Context()))
	return data, journal, lease
}

func inLobby(id elizago.ID) store.OpenRun {
	return store.OpenRun{Message: elizago.Memory{ID: id, RoomID: "lobby"}}
}

func TestBroadcastsArriveWholeAndInOrder(t *testing.T) {
	a, b := twoNodes(t)
	const topic cluster.Topic[string] = "test"
	received := make(chan string, 100)
	topic.Subscribe(b.Cluster(), func(text string) { received <- text })
	text := func(i int) string { return fmt.Sprint(i, strings.Repeat("茶\x00", i*100)) }
	for i := range cap(received) {
		topic.Broadcast(a.Cluster(), text(i))
	}
	for i := range cap(received) {
		if got := <-received; got != text(i) {
			t.Fatalf("message %d is %.20q", i, got)
		}
	}
	if topic.BroadcastAndWait(t.Context(), a.Cluster(), "asked"); len(received) != 1 {
		t.Error("BroadcastAndWait returned before the other node had handled it")
	}
}

func TestALockIsHeldAcrossNodesUntilItsNodeGoes(t *testing.T) {
	a, b := twoNodes(t)
	must(a.Cluster().Lock(t.Context(), "name"))
	must(b.Cluster().Lock(t.Context(), "another name"))()
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := b.Cluster().Lock(brief, "name"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second holder got %v", err)
	}
	check(t, a.Close())
	must(b.Cluster().Lock(t.Context(), "name"))()
}

func TestARoomHasOneQueueOnAllNodes(t *testing.T) {
	ctx := t.Context()
	a, b := twoNodes(t)
	_, journal, first := serve(t, a)
	_, _, second := serve(t, b)
	if position := must(first.Enqueue(ctx, inLobby("1"), 2)); position.Due == nil {
		t.Fatalf("the first run: %+v", position)
	}
	if position := must(second.Enqueue(ctx, inLobby("2"), 2)); position.Due != nil || position.Behind != "1" {
		t.Fatalf("the second run: %+v", position)
	}
	if position := must(second.Enqueue(ctx, inLobby("1"), 2)); position.Due != nil || position.Ours {
		t.Fatalf("a repeat on the other node: %+v", position)
	}
	if _, err := first.Enqueue(ctx, inLobby("3"), 2); !errors.Is(err, elizago.ErrBusy) {
		t.Fatalf("a full queue gave %v", err)
	}
	check(t, journal.End(ctx, "1", store.Ending{Status: elizago.StatusCompleted}, nil, nil))
	if must(first.Position(ctx, "2")).Due != nil || must(second.Position(ctx, "2")).Due == nil {
		t.Error("the second run is not due on its own node alone")
	}
}

func TestOthersGoAheadOfAFloodOnAllNodes(t *testing.T) {
	ctx := t.Context()
	a, b := twoNodes(t)
	_, journal, first := serve(t, a)
	_, _, second := serve(t, b)
	enqueue := func(lease store.Lease, ids ...elizago.ID) {
		for _, id := range ids {
			run := inLobby(id)
			run.Message.EntityID, run.Person = id[:1], id[:1]
			must(lease.Enqueue(ctx, run, 99))
		}
	}
	enqueue(first, "a1", "a2", "a3", "a4", "a5")
	enqueue(second, "b1", "a6", "c1", "b2")
	order := []elizago.ID{"a1", "b1", "c1", "b2", "a2", "a3", "a4", "a5", "a6"}
	for i, id := range order {
		for _, other := range order[i:] {
			if due := must(first.Position(ctx, other)).Due != nil || must(second.Position(ctx, other)).Due != nil; due != (other == id) {
				t.Fatalf("it is the turn of %s, and %s is due: %t", id, other, due)
			}
		}
		check(t, journal.End(ctx, id, store.Ending{Status: elizago.StatusCompleted}, nil, nil))
	}
	enqueue(first, "a7", "a8", "a9", "a0")
	if position := must(second.Enqueue(ctx, inLobby("d1"), 99)); position.Behind != "a0" {
		t.Errorf("four messages were overtaken: %+v", position)
	}
}

func TestANodeWhoseLeaseHasLapsedCannotWrite(t *testing.T) {
	ctx := t.Context()
	a, b := twoNodes(t)
	data, _, first := serve(t, a)
	_, _, second := serve(t, b)
	must(first.Enqueue(ctx, inLobby("1"), 9))
	if !must(first.Lead(ctx)) || must(second.Lead(ctx)) {
		t.Fatal("not exactly the first lease leads")
	}
	placed := make(chan []elizago.ID, 1)
	second.Assigned().Subscribe(b.Cluster(), func(runs []elizago.ID) { placed <- runs })

	check(t, pgtest.Exec(a.config.URL, fmt.Sprint("UPDATE elizago.nodes SET expires_at = now(), fenced = true WHERE id = ", a.session().ID)))
	<-placed
	if due := must(second.Position(ctx, "1")).Due; due == nil || !due.Moved || !must(second.Lead(ctx)) {
		t.Errorf("the run or the lead has not moved: %+v", due)
	}
	if err := data.PutCache(ctx, "late", []byte("1")); !errors.Is(err, cluster.ErrUnavailable) {
		t.Errorf("a late write gave %v", err)
	}
	must(a.Cluster().Join(ctx))
	if err := data.PutCache(ctx, "late", []byte("1")); !errors.Is(err, cluster.ErrUnavailable) {
		t.Errorf("once the node had joined again, its earlier agent got %v", err)
	}
	check(t, a.Common().PutCache(ctx, "fresh", []byte("1")))
}
