package schedule

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFullPacerHoldsATurnOnlySoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var overloaded atomic.Bool
		p := Pacer{make(chan struct{}, 1), overloaded.Load}
		enterAfter := func(ctx context.Context, want time.Duration) func() {
			t.Helper()
			start := time.Now()
			leave := p.Enter(ctx)
			if waited := time.Since(start); waited != want {
				t.Errorf("waited %s, want %s", waited, want)
			}
			return leave
		}
		leave := enterAfter(t.Context(), 0)
		leave()
		enterAfter(t.Context(), 0)
		leave() // A second time frees nobody else's place.
		enterAfter(t.Context(), shortStay)

		overloaded.Store(true)
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		enterAfter(impatient, time.Second)()
		enterAfter(t.Context(), longStay-time.Second)()
	})
}
