package sqlstore

import (
	"context"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

const (
	usageKey    = `day, agent_id, person_id, purpose, provider, model, billed`
	usageCounts = `calls, input_tokens, cached_tokens, cache_write_tokens, output_tokens, estimated_tokens, cost`
	// UsageColumns are all of the table's.
	UsageColumns = usageKey + `, ` + usageCounts

	usageSums = `sum(calls){::bigint|}, sum(input_tokens){::bigint|}, sum(cached_tokens){::bigint|}, sum(cache_write_tokens){::bigint|},
		sum(output_tokens){::bigint|}, sum(estimated_tokens){::bigint|}, sum(cost){::bigint|}`
	addToUsage = ` ON CONFLICT (` + usageKey + `) DO UPDATE SET calls = usage.calls + excluded.calls,
		input_tokens = usage.input_tokens + excluded.input_tokens, cached_tokens = usage.cached_tokens + excluded.cached_tokens,
		cache_write_tokens = usage.cache_write_tokens + excluded.cache_write_tokens, output_tokens = usage.output_tokens + excluded.output_tokens,
		estimated_tokens = usage.estimated_tokens + excluded.estimated_tokens, cost = usage.cost + excluded.cost`

	// writerMemory is how long after its last batch a writer can still repeat it.
	writerMemory = 30 * 24 * time.Hour
)

// AddUsage implements [store.Usage].
func (in *Installation) AddUsage(ctx context.Context, batch store.UsageBatch, rows []store.UsageRow) error {
	now := time.Now()
	return in.common.DB.Transact(ctx, func(ctx context.Context, tx Conn) error {
		result, err := tx.Exec(ctx, in.common.Lock("usage"),
			SQL(`DELETE FROM usage_writers WHERE written_at < $1`, now.Add(-writerMemory).UnixMilli()),
			SQL(`INSERT INTO usage_writers (id, batch, written_at) VALUES ($1, $2, $3)
				ON CONFLICT (id) DO UPDATE SET batch = $2, written_at = $3 WHERE usage_writers.batch < $2`, batch.Writer, batch.Number, now.UnixMilli()))
		if err != nil || !result.Changed {
			return err
		}
		additions := make([]Statement, len(rows))
		for i, r := range rows {
			var billed int64
			if r.Billed {
				billed = 1
			}
			additions[i] = SQL(`INSERT INTO usage (`+UsageColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`+addToUsage,
				r.Day, r.Agent, r.Person, r.Purpose, r.Provider, r.Model, billed, r.Calls, r.Input, r.CachedInput, r.CacheWrite, r.Output, r.Estimated, r.Cost)
		}
		return Exec(ctx, tx, additions...)
	})
}

func matchUsage(filter store.UsageFilter) *Filter {
	where := &Filter{}
	where.Add(true, "true")
	where.Add(filter.Agent != "", "agent_id = ?", filter.Agent)
	where.Add(len(filter.People) > 0, "person_id = ANY (?)", filter.People)
	if filter.From != "" && filter.From == filter.To { // So that the index serves the other columns too.
		where.Add(true, "day = ?", filter.From)
		return where
	}
	where.Add(filter.From != "", "day >= ?", filter.From)
	where.Add(filter.To != "", "day <= ?", filter.To)
	return where
}

// UsageRows implements [store.Usage].
func (in *Installation) UsageRows(ctx context.Context, filter store.UsageFilter, by ...store.UsageColumn) ([]store.UsageRow, error) {
	kept := func(column store.UsageColumn, name string) string {
		if slices.Contains(by, column) {
			return name + `, `
		}
		return `''{::text|}, `
	}
	where := matchUsage(filter)
	key := kept(store.ByDay, "day") + kept(store.ByAgent, "agent_id") + kept(store.ByPerson, "person_id") + kept(store.ByPurpose, "purpose")
	return All(ctx, in.common.DB, func(row Row) (r store.UsageRow, err error) {
		err = row.Scan(&r.Day, &r.Agent, &r.Person, &r.Purpose, &r.Provider, &r.Model, &r.Billed,
			&r.Calls, &r.Input, &r.CachedInput, &r.CacheWrite, &r.Output, &r.Estimated, &r.Cost)
		return r, err
	}, `SELECT `+key+`provider, model, billed = 1, `+usageSums+` FROM usage WHERE `+where.String()+
		` GROUP BY 1, 2, 3, 4, 5, 6, 7 ORDER BY 1, 2, 3, 4, 5, 6, 7`, where.Args...)
}

// UsageTokens implements [store.Usage]. One statement reads both, and so they agree.
func (in *Installation) UsageTokens(ctx context.Context, filter store.UsageFilter, writer elizago.ID) (tokens, last int64, err error) {
	where := matchUsage(filter)
	query := `SELECT coalesce(sum(input_tokens + output_tokens), 0){::bigint|}, coalesce((SELECT batch FROM usage_writers WHERE id = ` + where.Bind(writer) + `), 0)
		FROM usage WHERE ` + where.String()
	_, err = One(ctx, in.common.DB, func(row Row) (struct{}, error) { return struct{}{}, row.Scan(&tokens, &last) }, query, where.Args...)
	return tokens, last, err
}

// AnonymizeUsage implements [store.Usage].
func (in *Installation) AnonymizeUsage(ctx context.Context, filter store.UsageFilter) error {
	where := matchUsage(filter)
	from := ` FROM usage WHERE person_id <> '' AND ` + where.String()
	return Exec(ctx, in.common.DB, in.common.Lock("usage"),
		SQL(`INSERT INTO usage (`+UsageColumns+`) SELECT day, agent_id, '', purpose, provider, model, billed, `+usageSums+from+
			` GROUP BY day, agent_id, purpose, provider, model, billed`+addToUsage, slices.Clone(where.Args)...),
		SQL(`DELETE`+from, where.Args...))
}
