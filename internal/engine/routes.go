package engine

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
)

type route registered[elizago.Route]

func (rt route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := r.Context().Value(scopeKey{}).(scope).agent
	defer func() {
		switch value := recover(); value {
		case nil:
		case http.ErrAbortHandler:
			panic(value)
		default:
			guard.Warn(a.logger, "route", r.Pattern, guard.Panic(value))
			http.Error(w, "The plugin's route failed; the server's log has the cause.", http.StatusInternalServerError)
		}
	}()
	rt.item.Handler(w, r, a)
}

// addRoute starts another mux for a pattern that overlaps with an earlier one, and
// is neither more nor less specific. The earlier one then wins, as in Express.
func (c *components) addRoute(r registered[elizago.Route]) error {
	prefix := (&url.URL{Path: "/" + r.plugin.Name + "/"}).EscapedPath()
	pattern := strings.ToUpper(cmp.Or(r.item.Method, http.MethodGet)) + " " + prefix + strings.TrimPrefix(r.item.Path, "/")
	if len(c.routes) > 0 && register(c.routes[len(c.routes)-1], pattern, route(r)) == nil {
		return nil
	}
	mux := http.NewServeMux()
	c.routes = append(c.routes, mux)
	return register(mux, pattern, route(r))
}

func register(mux *http.ServeMux, pattern string, r route) (err error) {
	// A ServeMux has no other way to refuse a pattern.
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("route %s: %v", r.item.Path, value)
		}
	}()
	mux.Handle(pattern, r)
	return nil
}

// Route finds the plugin route for a request whose path starts with a plugin's
// name. The handler is nil if there is none.
func (a *Agent) Route(r *http.Request) (handler http.Handler, public bool) {
	handler, public = a.registry.exactRoute(r)
	if handler != nil {
		return handler, public
	}
	other := r.Clone(r.Context())
	if trimmed, ok := strings.CutSuffix(r.URL.Path, "/"); ok {
		// Express pays no heed to a slash at the end.
		other.URL.Path, other.URL.RawPath = trimmed, strings.TrimSuffix(r.URL.RawPath, "/")
		exact, public := a.registry.exactRoute(other)
		if exact == nil {
			return nil, false
		}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r = r.Clone(r.Context())
			r.URL = other.URL
			exact.ServeHTTP(w, r)
		}), public
	}
	other.URL.Path, other.URL.RawPath = r.URL.Path+"/", r.URL.EscapedPath()+"/"
	if exact, public := a.registry.exactRoute(other); exact != nil {
		return http.HandlerFunc(redirectToFolder), public
	}
	return nil, false
}

// redirectToFolder lets a page find its assets. The location is relative, since
// the client may have used a prefix that the request no longer has.
func redirectToFolder(w http.ResponseWriter, r *http.Request) {
	location := "./" + path.Base(r.URL.EscapedPath()) + "/"
	if r.URL.RawQuery != "" {
		location += "?" + r.URL.RawQuery
	}
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusTemporaryRedirect)
}

func (g *registry) exactRoute(r *http.Request) (handler http.Handler, public bool) {
	for _, mux := range g.snapshot().routes {
		match, _ := mux.Handler(r)
		if found, ok := match.(route); ok {
			// Going through the mux again is what fills in the path's values.
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mux.ServeHTTP(w, r.WithContext(g.agent.asPlugin(r.Context(), found.plugin)))
			}), found.item.Public
		}
	}
	return nil, false
}
