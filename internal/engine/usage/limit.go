package usage

import (
	"context"
	"fmt"

	"github.com/elizago/elizago"
)

// pageTokens is about what it takes to read a picture of a page.
const pageTokens = 2000

// Admit refuses a call, with [elizago.ErrTokenLimit], once the day's tokens are spent. Those that are
// under way still finish. Loading, which is to embed or read what nobody waits for, leaves the
// second half of the limit to conversation. Call done once the call has ended.
func (m *Meter) Admit(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (done func(), err error) {
	if m.Limit == 0 {
		return func() {}, nil
	}
	var size, underWay int64
	if purpose := purposeOfType[modelType]; (purpose == embedding || purpose == reading) && !m.ChargeOf(ctx).Awaited {
		size = max(tokensIn(requestSize(request)), 1)
		if purpose == reading {
			size += pageTokens
		}
		underWay = m.loading.Add(size)
	}
	done = func() { m.loading.Add(-size) }
	spent, err := m.Ledger.Today(ctx, m.Agent, everyone)
	switch {
	case err != nil:
		err = fmt.Errorf("reading the day's count of tokens: %w", err)
	case spent >= m.Limit:
		err = fmt.Errorf("%w (%d of %d); wait for midnight UTC, or raise DAILY_TOKEN_LIMIT", elizago.ErrTokenLimit, spent, m.Limit)
	case size > 0 && spent+underWay > m.Limit/2:
		err = fmt.Errorf("%w for loading, which leaves half of it to conversation (%d of %d); wait for midnight UTC, or raise DAILY_TOKEN_LIMIT",
			elizago.ErrTokenLimit, spent, m.Limit)
	default:
		return done, nil
	}
	done()
	return nil, err
}
