package usage

import (
	"context"
	"fmt"

	"github.com/elizago/elizago"
)

// pageTokens is about what it takes to read a picture of a page.
const pageTokens = 2000

// Check fails with [elizago.ErrTokenLimit] once the day's tokens are spent.
func (m *Meter) Check(ctx context.Context) error { return m.check(ctx, 0) }

// Admit is Check for a call, which once admitted may finish. Loading, which is to embed or read
// what nobody waits for, leaves the second half of the limit to conversation. Call done once the
// call has ended.
func (m *Meter) Admit(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (done func(), err error) {
	purpose := purposeOfType[modelType]
	if m.Limit == 0 || purpose != embedding && purpose != reading || m.ChargeOf(ctx).Awaited {
		return func() {}, m.Check(ctx)
	}
	size := max(tokensIn(requestSize(request)), 1)
	if purpose == reading {
		size += pageTokens
	}
	done = func() { m.loading.Add(-size) }
	if err := m.check(ctx, m.loading.Add(size)); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

// check takes the tokens that loading is about to spend, or 0 for any other call.
func (m *Meter) check(ctx context.Context, loading int64) error {
	if m.Limit == 0 {
		return nil
	}
	const remedy = "wait for midnight UTC, or raise DAILY_TOKEN_LIMIT"
	switch spent, err := m.Ledger.Today(ctx, m.Agent, everyone); {
	case err != nil:
		return fmt.Errorf("reading the day's count of tokens: %w", err)
	case spent >= m.Limit:
		return fmt.Errorf("%w (%d of %d); %s", elizago.ErrTokenLimit, spent, m.Limit, remedy)
	case loading > 0 && spent+loading > m.Limit/2:
		return fmt.Errorf("%w for loading, which leaves half of it to conversation (%d of %d); %s", elizago.ErrTokenLimit, spent, m.Limit, remedy)
	}
	return nil
}
