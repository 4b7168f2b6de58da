// Package api is what all groups of routes share: how a route is declared, read
// and answered. A declaration serves both the router and the OpenAPI document.
package api

import (
	"context"
	"net/http"
	"reflect"
)

// Group is a set of routes about one subject.
type Group struct {
	Name   string
	Errors ErrorShape
	Routes []Route
}

// Route is one method and path. Its handler is given a struct that is filled from the request.
//
// A field tagged path:"name" or query:"name" is a string, an [elizago.ID], an int
// that is not negative, a bool, a [time.Time] in Unix milliseconds, or a list of
// strings. The field named Body is read from JSON. Among its own fields, ids and
// [Metadata] are checked, and one without omitempty or omitzero is required.
type Route struct {
	// Pattern is one of [http.ServeMux], with a method.
	Pattern string
	Aliases []string
	Summary string
	// Public routes need no token.
	Public bool
	// People says that a person's token is let in too. The handler keeps them to what is theirs.
	People bool
	// Preferred routes are tried first, for a pattern that overlaps with another.
	Preferred bool

	// Status is that of a success.
	Status     int
	Parameters []Parameter
	// Body and Out are the types of the JSON request and the JSON reply, where there is one.
	Body, Out reflect.Type
	// Enveloped says that Out is sent as the data of {"success": true, "data": ...}.
	Enveloped bool
	// Upload says that the body is a multipart form with the field "file".
	Upload bool
	// Sends lists the media types of replies that are not JSON.
	Sends []string

	// Serve returns an error only if it has written nothing.
	Serve func(h *Host, w http.ResponseWriter, r *http.Request, status int) error
}

// Resolver is a route's input that looks up what its path names. The handler is called only if that succeeds.
type Resolver interface {
	Resolve(ctx context.Context, h *Host) error
}

// None is the input of a route that takes nothing.
type None struct{}

// Envelope is the usual form of a success.
type Envelope[T any] struct {
	Success bool `json:"success"`
	Data    T    `json:"data"`
}

// Data declares a route whose reply comes in an [Envelope].
func Data[In, Out any](pattern, summary string, handle func(context.Context, In) (Out, error)) Route {
	route := Bare(pattern, summary, func(ctx context.Context, in In) (Envelope[Out], error) {
		out, err := handle(ctx, in)
		return Envelope[Out]{true, out}, err
	})
	route.Out, route.Enveloped = reflect.TypeFor[Out](), true
	return route
}

// Bare declares a route whose reply is sent as it is.
func Bare[In, Out any](pattern, summary string, handle func(context.Context, In) (Out, error)) Route {
	return declare(pattern, summary, reflect.TypeFor[Out](), func(w http.ResponseWriter, r *http.Request, in In, status int) error {
		out, err := handle(r.Context(), in)
		if err != nil {
			return err
		}
		return WriteJSON(w, status, out)
	})
}

// Empty declares a route that answers 204.
func Empty[In any](pattern, summary string, handle func(context.Context, In) error) Route {
	return declare(pattern, summary, nil, func(w http.ResponseWriter, r *http.Request, in In, status int) error {
		err := handle(r.Context(), in)
		if err == nil {
			w.WriteHeader(status)
		}
		return err
	}).Answering(http.StatusNoContent)
}

// Raw declares a route that writes its own reply. Out is the type of that reply
// where it is JSON, and [None] if it never is.
func Raw[Out, In any](pattern, summary string, handle func(http.ResponseWriter, *http.Request, In) error) Route {
	out := reflect.TypeFor[Out]()
	if out == reflect.TypeFor[None]() {
		out = nil
	}
	return declare(pattern, summary, out, func(w http.ResponseWriter, r *http.Request, in In, _ int) error { return handle(w, r, in) })
}

func declare[In any](pattern, summary string, out reflect.Type, handle func(http.ResponseWriter, *http.Request, In, int) error) Route {
	parameters, body := inputOf(reflect.TypeFor[In]())
	return Route{
		Pattern: pattern, Summary: summary, Status: http.StatusOK, Parameters: parameters, Body: body.Type, Out: out,
		Serve: func(h *Host, w http.ResponseWriter, r *http.Request, status int) error {
			var in In
			fields := reflect.ValueOf(&in).Elem()
			if err := readURL(r, parameters, fields); err != nil {
				return err
			}
			if body.Type != nil {
				if err := readJSON(w, r, fields.FieldByIndex(body.Index).Addr().Interface()); err != nil {
					return err
				}
			}
			if resolver, ok := any(&in).(Resolver); ok {
				if err := resolver.Resolve(r.Context(), h); err != nil {
					return err
				}
			}
			return handle(w, r, in, status)
		},
	}
}

// Answering sets the status of a success.
func (r Route) Answering(status int) Route { r.Status = status; return r }

// Also adds older or other patterns for the same route.
func (r Route) Also(patterns ...string) Route { r.Aliases = append(r.Aliases, patterns...); return r }

// WithoutToken makes the route public.
func (r Route) WithoutToken() Route { r.Public = true; return r }

// ForPeople opens the route to people's tokens.
func (r Route) ForPeople() Route { r.People = true; return r }

// First makes the route win over those that it overlaps with.
func (r Route) First() Route { r.Preferred = true; return r }

// Taking gives the document the type of a JSON body that the handler reads by itself.
func (r Route) Taking(body any) Route { r.Body = reflect.TypeOf(body); return r }

// TakingFile says that the body is an upload.
func (r Route) TakingFile() Route { r.Upload = true; return r }

// Sending names the media types of replies that are not JSON.
func (r Route) Sending(mediaTypes ...string) Route { r.Sends = mediaTypes; return r }
