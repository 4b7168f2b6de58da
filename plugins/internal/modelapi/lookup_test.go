package modelapi_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago/plugins/internal/modelapi"
	"github.com/elizago/elizago/plugins/internal/modeltest"
)

func TestLookup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lookup := &modelapi.Lookup[int]{Ask: func(ctx context.Context, last int) (int, time.Duration) {
			<-ctx.Done() // The server hangs.
			return last + 1, modelapi.Lasting
		}}
		left, leave := context.WithCancel(t.Context())
		leave()
		lookup.Get(left)
		modeltest.Equal(t, lookup.Last(), 0)

		modeltest.Equal(t, lookup.Get(t.Context()), 1)
		modeltest.Equal(t, lookup.Get(t.Context()), 1)

		<-time.After(modelapi.Lasting) // on a fake clock
		renewed := make(chan int)
		go func() { renewed <- lookup.Get(t.Context()) }()
		synctest.Wait()
		modeltest.Equal(t, lookup.Get(t.Context()), 1)
		modeltest.Equal(t, <-renewed, 2)

		lookup.Expire()
		modeltest.Equal(t, lookup.Get(t.Context()), 3)
	})
}
