package store

import (
	"context"

	"github.com/elizago/elizago"
)

// Usage holds what models have been paid for. Deleting an agent does not delete its rows.
type Usage interface {
	// AddUsage adds to the rows that have the same keys. A batch that it has had before changes nothing.
	AddUsage(ctx context.Context, batch UsageBatch, rows []UsageRow) error
	// UsageRows sums the matches. Of the keys it tells apart the model, Billed and those in by.
	UsageRows(ctx context.Context, filter UsageFilter, by ...UsageColumn) ([]UsageRow, error)
	// UsageTokens sums the matches' tokens. Last is the number of the writer's last batch among them, or 0.
	UsageTokens(ctx context.Context, filter UsageFilter, writer elizago.ID) (tokens, last int64, err error)
	// AnonymizeUsage moves the matches to the rows of no person.
	AnonymizeUsage(ctx context.Context, filter UsageFilter) error
}

// UsageBatch names one write. A writer numbers its batches from 1, and repeats each until it succeeds.
type UsageBatch struct {
	Writer elizago.ID
	Number int64
}

// UsageRow is the sum of the model calls that have one key.
type UsageRow struct {
	UsageKey
	UsageCounts
}

// UsageKey tells rows apart.
type UsageKey struct {
	// Day is a date in UTC, as [time.DateOnly].
	Day string
	// Person is empty for work that was done for nobody.
	Agent, Person            elizago.ID
	Purpose, Provider, Model string
	// Billed says that the vendor has reported the cost.
	Billed bool
}

// UsageCounts are the sums of a row.
type UsageCounts struct {
	Calls int64 `json:"calls"`
	// Input includes CachedInput and CacheWrite.
	Input       int64 `json:"inputTokens"`
	CachedInput int64 `json:"cachedInputTokens"`
	CacheWrite  int64 `json:"cacheWriteTokens"`
	Output      int64 `json:"outputTokens"`
	// Estimated is how much of Input and Output no vendor has reported.
	Estimated int64 `json:"estimatedTokens"`
	// Cost is what the vendor has reported, in billionths of a US dollar.
	Cost int64 `json:"-"`
}

// Tokens is the input and the output together.
func (c UsageCounts) Tokens() int64 { return c.Input + c.Output }

// Plus returns the sum of two.
func (c UsageCounts) Plus(d UsageCounts) UsageCounts {
	return UsageCounts{
		c.Calls + d.Calls, c.Input + d.Input, c.CachedInput + d.CachedInput, c.CacheWrite + d.CacheWrite,
		c.Output + d.Output, c.Estimated + d.Estimated, c.Cost + d.Cost,
	}
}

// UsageFilter selects rows. Zero fields match everything.
type UsageFilter struct {
	Agent  elizago.ID
	People []elizago.ID
	// From and To are inclusive days.
	From, To string
}

// UsageColumn is a part of a [UsageKey].
type UsageColumn string

// What usage can be grouped by.
const (
	ByDay     UsageColumn = "day"
	ByAgent   UsageColumn = "agent"
	ByPerson  UsageColumn = "person"
	ByModel   UsageColumn = "model"
	ByPurpose UsageColumn = "purpose"
)
