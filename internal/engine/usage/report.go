package usage

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"strconv"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// Groups are all that a report can be grouped by.
var Groups = []store.UsageColumn{store.ByDay, store.ByAgent, store.ByPerson, store.ByModel, store.ByPurpose}

// Query asks for a report.
type Query struct {
	store.UsageFilter
	GroupBy []store.UsageColumn
	Prices  Prices
	// PersonOf, if set, returns the identity that stands for an entity's person.
	PersonOf func(agent, entity elizago.ID) (elizago.ID, error)
}

// Report has its rows by day, and within a day the largest first.
type Report struct {
	Rows  []Row `json:"rows"`
	Total Sum   `json:"total"`
}

// Row is one group of a report.
type Row struct {
	Group
	Sum
}

// Group has only the fields that its report is grouped by.
type Group struct {
	Day     string     `json:"day,omitempty"`
	AgentID elizago.ID `json:"agentId,omitempty"`
	// PersonID is empty for work that was done for nobody, or for someone who has been erased.
	PersonID elizago.ID `json:"personId,omitempty"`
	Provider string     `json:"provider,omitempty"`
	Model    string     `json:"model,omitempty"`
	Purpose  string     `json:"purpose,omitempty"`
}

// Sum is what some calls have used.
type Sum struct {
	store.UsageCounts
	Total int64 `json:"totalTokens"`
	// Dollars leaves out the Unpriced tokens. It is nil if that is all of them.
	Dollars  *float64 `json:"cost"`
	Unpriced int64    `json:"unpricedTokens"`
}

// Report sums what all nodes have counted until now.
func (l *Ledger) Report(ctx context.Context, query Query) (Report, error) {
	if err := l.flushAll(ctx); err != nil {
		return Report{}, err
	}
	columns := query.GroupBy
	if slices.Contains(columns, store.ByPerson) {
		columns = append(slices.Clip(columns), store.ByAgent)
	}
	stored, err := l.data.UsageRows(ctx, query.UsageFilter, columns...)
	if err != nil {
		return Report{}, err
	}
	groups, order := map[Group][]store.UsageRow{}, []Group{}
	for _, row := range stored {
		group, err := query.groupOf(row.UsageKey)
		if err != nil {
			return Report{}, err
		}
		if groups[group] == nil {
			order = append(order, group)
		}
		groups[group] = append(groups[group], row)
	}
	report := Report{Rows: make([]Row, len(order)), Total: query.Prices.sum(stored)}
	for i, group := range order {
		report.Rows[i] = Row{group, query.Prices.sum(groups[group])}
	}
	slices.SortStableFunc(report.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(b.Total, a.Total)) })
	return report, nil
}

func (q Query) groupOf(key store.UsageKey) (group Group, err error) {
	group = Group{Day: key.Day, PersonID: key.Person, Purpose: key.Purpose}
	if slices.Contains(q.GroupBy, store.ByAgent) {
		group.AgentID = key.Agent
	}
	if slices.Contains(q.GroupBy, store.ByModel) {
		group.Provider, group.Model = key.Provider, key.Model
	}
	if key.Person != "" && q.PersonOf != nil {
		group.PersonID, err = q.PersonOf(key.Agent, key.Person)
	}
	return group, err
}

func (prices Prices) sum(rows []store.UsageRow) (s Sum) {
	dollars := new(big.Rat)
	for _, row := range rows {
		cost, unpriced := prices.cost(row)
		dollars.Add(dollars, cost)
		s.UsageCounts, s.Unpriced = s.Plus(row.UsageCounts), s.Unpriced+unpriced
	}
	s.Total = s.Tokens()
	if s.Unpriced == 0 || s.Unpriced < s.Total {
		shown, _ := strconv.ParseFloat(dollars.FloatString(9), 64) // It is a decimal number.
		s.Dollars = &shown
	}
	return s
}
