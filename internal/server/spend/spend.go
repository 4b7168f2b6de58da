// Package spend serves the ledger of what models have been paid for.
package spend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const standardRows, maxRows = 1000, 100_000

type service struct {
	*api.Host
	prices usage.Prices
}

// Routes returns the group. It fails for bad prices.
func Routes(host *api.Host) (api.Group, error) {
	prices, err := usage.ParsePrices(host.Env[usage.PricesSetting])
	return api.Group{Name: "usage", Routes: []api.Route{
		api.Data("GET /api/usage", "Sum the tokens and the money that models have been paid, by agent, person, model, purpose or day", service{host, prices}.report),
	}}, err
}

type input struct {
	api.Period
	AgentID elizago.ID `query:"agentId"`
	UserID  string     `query:"userId"`
	GroupBy []string   `query:"groupBy"`
	Limit   int        `query:"limit"`
}

// Report is what the route answers with.
type Report struct {
	GroupBy  []store.UsageColumn `json:"groupBy"`
	Currency string              `json:"currency"`
	Rows     []Row               `json:"rows"`
	HasMore  bool                `json:"hasMore" jsonschema:"rows beyond the limit are left out, but are in the total"`
	Total    usage.Sum           `json:"total"`
}

// Row is a group, with the names of its agent and its person.
type Row struct {
	usage.Row
	AgentName string `json:"agentName,omitempty" jsonschema:"missing if the agent has been deleted"`
	UserID    string `json:"userId,omitempty"`
	UserName  string `json:"userName,omitempty"`
}

func (s service) report(ctx context.Context, in input) (Report, error) {
	query, err := in.query()
	if err != nil {
		return Report{}, err
	}
	records, err := s.Fleet.Records(ctx)
	if err != nil {
		return Report{}, err
	}
	agents := map[elizago.ID]string{}
	for _, record := range records {
		agents[record.Character.AgentID()] = record.Character.Name
	}
	if in.UserID != "" {
		if query.People, err = s.identities(ctx, in.UserID, agents); err != nil {
			return Report{}, err
		}
	}
	query.Prices = s.prices
	query.PersonOf = func(agent, entity elizago.ID) (elizago.ID, error) {
		identities, err := s.Data.People().Identities(ctx, agent, entity)
		return cmp.Or(identities...), err
	}
	sums, err := s.Data.Usage().Report(ctx, query)
	if err != nil {
		return Report{}, err
	}
	shown := min(cmp.Or(in.Limit, standardRows), len(sums.Rows))
	rows, err := s.named(ctx, sums.Rows[:shown], agents)
	return Report{query.GroupBy, "USD", rows, shown < len(sums.Rows), sums.Total}, err
}

func (in input) query() (usage.Query, error) {
	day := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return usage.Day(t)
	}
	query := usage.Query{UsageFilter: store.UsageFilter{Agent: in.AgentID, From: day(in.From), To: day(in.To)}}
	switch {
	case in.Limit > maxRows:
		return query, api.Invalid("limit is at most %d; ask for fewer days at a time", maxRows)
	case len(query.From) > len(time.DateOnly) || len(query.To) > len(time.DateOnly):
		return query, api.Invalid("from and to must be before the year 10000")
	case query.To != "" && query.From > query.To:
		return query, api.Invalid("from must not come after to")
	case len(in.GroupBy) == 0:
		query.GroupBy = []store.UsageColumn{store.ByAgent, store.ByPerson, store.ByModel}
	}
	for _, name := range in.GroupBy {
		if column := store.UsageColumn(name); !slices.Contains(usage.Groups, column) {
			return query, api.Invalid("usage cannot be grouped by %.50q; choose among day, agent, person, model and purpose, with commas between them", name)
		} else if !slices.Contains(query.GroupBy, column) {
			query.GroupBy = append(query.GroupBy, column)
		}
	}
	return query, nil
}

// identities lists the entities of the person whom the operator means.
func (s service) identities(ctx context.Context, given string, agents map[elizago.ID]string) ([]elizago.ID, error) {
	entity, err := s.Data.People().Find(ctx, given)
	if errors.Is(err, people.ErrAgent) || errors.Is(err, people.ErrAmbiguous) {
		return nil, api.Invalid("%v", err)
	} else if err != nil {
		return nil, api.OrNotFound(err, "nobody has the id %.100q; GET /api/people, or elizago people list, shows who is known", given)
	}
	all := []elizago.ID{entity}
	for agent := range agents {
		some, err := s.Data.People().Identities(ctx, agent, entity)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

func (s service) named(ctx context.Context, sums []usage.Row, agents map[elizago.ID]string) ([]Row, error) {
	rows, profiles := make([]Row, len(sums)), map[elizago.ID]people.Profile{"": {}}
	for i, sum := range sums {
		profile, known := profiles[sum.PersonID]
		if !known {
			person, err := s.Data.People().Describe(ctx, sum.PersonID)
			if err != nil {
				return nil, err
			}
			profile, profiles[sum.PersonID] = person.Profile, person.Profile
		}
		rows[i] = Row{sum, agents[sum.AgentID], profile.UserID, cmp.Or(profile.Names...)}
	}
	return rows, nil
}
