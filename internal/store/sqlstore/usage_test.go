package sqlstore_test

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

func usageIsAddedOnceAndOutlastsItsPeople(s suite) {
	ctx, agent, writer, ann, bob := s.Context(), elizago.NewID(), elizago.NewID(), elizago.DeriveID("ann"), elizago.DeriveID("bob")
	row := func(day string, person elizago.ID, times int64) store.UsageRow {
		return store.UsageRow{
			UsageKey: store.UsageKey{Day: day, Person: person, Provider: "openai", Model: "m", Billed: true},
			UsageCounts: store.UsageCounts{
				Calls: times, Input: 9 * times, CachedInput: 2 * times, CacheWrite: 3 * times, Output: 4 * times, Estimated: 5 * times, Cost: times << 40,
			},
		}
	}
	rows := []store.UsageRow{row("2027-01-01", ann, 1), row("2027-01-01", bob, 1), row("2027-01-01", "", 1), row("2027-01-02", ann, 1)}
	for i := range rows {
		rows[i].Agent, rows[i].Purpose = agent, "turn"
	}
	for _, number := range []int64{1, 1, 2, 1, 2} {
		s.ok(s.db.AddUsage(ctx, store.UsageBatch{Writer: writer, Number: number}, rows))
	}
	all := store.UsageFilter{Agent: agent}
	s.want([]store.UsageRow{row("2027-01-01", "", 6), row("2027-01-02", "", 2)})(s.db.UsageRows(ctx, all, store.ByDay))
	s.want([]store.UsageRow{row("", "", 2)})(s.db.UsageRows(ctx, store.UsageFilter{Agent: agent, From: "2027-01-02"}))
	tokens, last, err := s.db.UsageTokens(ctx, store.UsageFilter{Agent: agent, People: []elizago.ID{ann}, From: "2027-01-01", To: "2027-01-01"}, writer)
	s.want([]int64{26, 2})([]int64{tokens, last}, err)

	for range 2 {
		s.ok(s.db.AnonymizeUsage(ctx, store.UsageFilter{People: []elizago.ID{ann}}))
		s.want([]store.UsageRow{row("", "", 6), row("", bob, 2)})(s.db.UsageRows(ctx, all, store.ByPerson))
	}
	s.ok(s.db.AnonymizeUsage(ctx, all))
	s.want([]store.UsageRow{row("", "", 8)})(s.db.UsageRows(ctx, all, store.ByPerson))
}
