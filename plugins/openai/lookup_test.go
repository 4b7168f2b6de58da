package openai

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago/internal/vendortest"
)

func TestLookup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answer := &lookup[int]{ask: func(ctx context.Context, last int) (int, time.Duration) {
			<-ctx.Done() // The server hangs.
			return last + 1, trustFor
		}}
		left, leave := context.WithCancel(t.Context())
		leave()
		answer.get(left)
		vendortest.Equal(t, answer.last(), 0)

		vendortest.Equal(t, answer.get(t.Context()), 1)
		vendortest.Equal(t, answer.get(t.Context()), 1)

		<-time.After(trustFor) // on a fake clock
		renewed := make(chan int)
		go func() { renewed <- answer.get(t.Context()) }()
		synctest.Wait()
		vendortest.Equal(t, answer.get(t.Context()), 1)
		vendortest.Equal(t, <-renewed, 2)

		answer.expire()
		vendortest.Equal(t, answer.get(t.Context()), 3)
	})
}
