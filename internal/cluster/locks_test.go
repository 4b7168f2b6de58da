package cluster

import (
	"context"
	"errors"
	"testing"
)

func TestALockIsSharedOrHeldAlone(t *testing.T) {
	var locks Locks
	// With this context a lock is taken only if that needs no wait.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	take := func(acquire func(context.Context, string) (func(), error), name string, want error) func() {
		t.Helper()
		unlock, err := acquire(ended, name)
		if !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
		return unlock
	}
	first, second := take(locks.Share, "a", nil), take(locks.Share, "a", nil)
	take(locks.Lock, "b", nil)()
	first()
	take(locks.Lock, "a", context.Canceled)
	second()
	alone := take(locks.Lock, "a", nil)
	take(locks.Share, "a", context.Canceled)
	take(locks.Lock, "a", context.Canceled)
	alone()
	if len(locks.names) > 0 {
		t.Errorf("%d names are left", len(locks.names))
	}
}
