// Package people serves the people whom an installation's agents know.
package people

import (
	"context"
	"errors"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/erasure"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/tokens"
)

const standardPage, largestPage = 50, 500

type routes struct{ *api.Host }

// Routes returns the group.
func Routes(host *api.Host, channels erasure.Hub, gate *tokens.Gate) api.Group {
	r, data := routes{host}, newDataRoutes(host, channels, gate)
	return api.Group{Name: "people", Routes: []api.Route{
		api.Data("GET /api/people", "List or search the people whom agents know", r.list),
		api.Data("GET /api/people/{personId}", "Get a person, with their identities", r.get),
		api.Data("POST /api/people/{personId}/links", "Make two identities one person", r.link),
		api.Data("DELETE /api/people/{personId}/links/{otherId}", "Undo a link", r.unlink),
		api.Raw[api.Object]("GET /api/people/{personId}/export", "Get all that is held about a person", data.export),
		api.Data("DELETE /api/people/{personId}", "Erase a person", data.erase),
	}}
}

type listInput struct {
	Search  string     `query:"search"`
	AgentID elizago.ID `query:"agentId"`
	api.Page
}

type list struct {
	People []people.Person `json:"people"`
	api.Extent
}

func (r routes) list(ctx context.Context, in listInput) (list, error) {
	if in.AgentID != "" {
		if _, err := r.Admin(ctx, in.AgentID); err != nil {
			return list{}, err
		}
	}
	ids, err := r.Data.People().Search(ctx, in.AgentID, in.Search)
	ids, extent := api.Cut(ids, in.Page, standardPage, largestPage)
	found := make([]people.Person, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		found[i], err = r.Data.People().Describe(ctx, ids[i])
	}
	return list{found, extent}, err
}

// inPerson is the input of a route that names someone known.
type inPerson struct {
	Given  string `path:"personId"`
	entity elizago.ID
}

func (in *inPerson) Resolve(ctx context.Context, h *api.Host) (err error) {
	in.entity, err = find(ctx, h, in.Given)
	return err
}

func find(ctx context.Context, h *api.Host, given string) (elizago.ID, error) {
	entity, err := h.Data.People().Find(ctx, given)
	return entity, api.OrNotFound(explain(err), "nobody has the id %.100q; GET /api/people, or elizago people list, shows who is known", given)
}

type detail struct {
	Person people.Person `json:"person"`
}

func (r routes) get(ctx context.Context, in inPerson) (detail, error) {
	person, err := r.Data.People().Describe(ctx, in.entity)
	return detail{person}, err
}

type linkInput struct {
	inPerson
	Body struct {
		UserID string `json:"userId,omitempty" jsonschema:"the other identity, in any form that the path takes"`
		ID     string `json:"id,omitempty" jsonschema:"another name for userId"`
	}
}

func (r routes) link(ctx context.Context, in linkInput) (detail, error) {
	if (in.Body.UserID == "") == (in.Body.ID == "") {
		return detail{}, api.Invalid("give the other identity, as either userId or id")
	}
	return r.change(ctx, in.inPerson, in.Body.UserID+in.Body.ID, r.Data.People().Link)
}

type unlinkInput struct {
	inPerson
	Other string `path:"otherId"`
}

func (r routes) unlink(ctx context.Context, in unlinkInput) (detail, error) {
	return r.change(ctx, in.inPerson, in.Other, r.Data.People().Unlink)
}

func (r routes) change(ctx context.Context, in inPerson, given string, apply func(context.Context, elizago.ID, elizago.ID) error) (detail, error) {
	other, err := find(ctx, r.Host, given)
	if err != nil {
		return detail{}, err
	}
	if err := apply(ctx, in.entity, other); err != nil {
		return detail{}, explain(err)
	}
	return r.get(ctx, in)
}

func explain(err error) error {
	switch {
	case errors.Is(err, people.ErrAgent), errors.Is(err, people.ErrSame):
		return api.Invalid("%v", err)
	case errors.Is(err, people.ErrAmbiguous):
		return api.Errorf(http.StatusConflict, "AMBIGUOUS", "%v", err)
	case errors.Is(err, people.ErrTooMany):
		return api.Errorf(http.StatusConflict, "TOO_MANY_IDENTITIES", "%v", err)
	case errors.Is(err, people.ErrNotLinked):
		return api.NotFound("%v", err)
	}
	return err
}
