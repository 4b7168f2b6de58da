package agents

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/server/api"
)

const (
	active   = "active"
	inactive = "inactive"
)

func (r routes) status(id elizago.ID) string {
	if _, running := r.Fleet.Agent(id); running {
		return active
	}
	return inactive
}

type summary struct {
	state
	CharacterName string `json:"characterName"`
	Bio           string `json:"bio"`
	dates
}

type dates struct {
	CreatedAt int64 `json:"createdAt"`
	UpdatedAt int64 `json:"updatedAt"`
}

func datesOf(record fleet.Record) dates {
	return dates{record.CreatedAt.UnixMilli(), record.UpdatedAt.UnixMilli()}
}

type listing struct {
	Agents []summary `json:"agents"`
}

// list puts the running agents first, as clients tend to take the first one.
func (r routes) list(ctx context.Context, _ api.None) (listing, error) {
	records, err := r.Fleet.Records(ctx)
	agents := api.Map(records, func(record fleet.Record) summary {
		c, id := record.Character, record.Character.AgentID()
		return summary{state{id, c.Name, r.status(id)}, c.Name, strings.Join(c.Bio[:min(len(c.Bio), 1)], ""), datesOf(record)}
	})
	slices.SortStableFunc(agents, func(a, b summary) int {
		return cmp.Or(strings.Compare(a.Status, b.Status), strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	return listing{agents}, err
}

// detail is a character and the state of its agent, in one object.
type detail struct {
	elizago.Character
	Enabled   bool       `json:"enabled"`
	ServerID  elizago.ID `json:"server_id"`
	Status    string     `json:"status"`
	CreatedAt int64      `json:"createdAt"`
	UpdatedAt int64      `json:"updatedAt"`
}

// state lists the keys that are no part of the character.
func (d detail) state() api.Object {
	return api.Object{"enabled": d.Enabled, "server_id": d.ServerID, "status": d.Status, "createdAt": d.CreatedAt, "updatedAt": d.UpdatedAt}
}

func (d detail) MarshalJSON() ([]byte, error) {
	d.Extra = api.Fields(maps.Clone(d.Extra))
	maps.Copy(d.Extra, d.state())
	return d.Character.MarshalJSON()
}

func (r routes) get(ctx context.Context, in named) (detail, error) {
	record, err := r.Fleet.Record(ctx, in.Agent)
	return r.detail(ctx, record), explain("", err)
}

func (r routes) detail(ctx context.Context, record fleet.Record) detail {
	c := r.shown(ctx, record)
	return detail{c, true, "00000000-0000-0000-0000-000000000000", r.status(c.ID), record.CreatedAt.UnixMilli(), record.UpdatedAt.UnixMilli()}
}

// shown masks the secrets, and has them in both places where ElizaOS's clients look.
func (r routes) shown(ctx context.Context, record fleet.Record) elizago.Character {
	c := r.Fleet.Masked(ctx, record)
	c.ID = c.AgentID()
	if len(c.Secrets) > 0 {
		c.Settings = api.Fields(c.Settings)
		c.Settings["secrets"] = c.Secrets
	}
	return c
}

type panel struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

func (r routes) panels(_ context.Context, in named) ([]panel, error) {
	agent, err := r.Agent(in.Agent)
	if err != nil {
		return nil, err
	}
	panels := []panel{}
	for _, registration := range agent.Snapshot().Components {
		route, ok := registration.Component.(elizago.Route)
		if ok && route.Public && route.Name != "" && strings.EqualFold(cmp.Or(route.Method, http.MethodGet), http.MethodGet) {
			page := url.URL{
				Path:     "/api/agents/" + string(in.Agent) + "/plugins/" + registration.Plugin + "/" + pageOf(route.Path),
				RawQuery: "agentId=" + string(in.Agent),
			}
			panels = append(panels, panel{route.Name, page.String()})
		}
	}
	return panels, nil
}

// pageOf drops the end of a pattern that matches nothing, or all that follows.
func pageOf(pattern string) string {
	if strings.HasSuffix(pattern, "{$}") || strings.HasSuffix(pattern, "...}") {
		pattern = pattern[:strings.LastIndex(pattern, "{")]
	}
	return strings.TrimPrefix(pattern, "/")
}
