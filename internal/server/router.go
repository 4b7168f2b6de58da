package server

import (
	"net/http"
	"strings"

	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/web"
)

// newRouter tries the preferred routes, then the others, then those of plugins.
func (s *Server) newRouter(sockets http.Handler) http.Handler {
	rate := newRateLimiter(s.limits.rate, s.limits.window)
	preferred, others := http.NewServeMux(), http.NewServeMux()
	for _, group := range s.routes {
		for _, route := range group.Routes {
			mux, handler := others, s.host.Handler(group, route)
			if route.Preferred {
				mux = preferred
			}
			if !route.Public && group.Name != operationsGroup {
				handler = s.requireDatabase(group.Errors, handler)
			}
			if !route.Public {
				handler = rate.guard(group.Errors, s.requireToken(group.Errors, handler))
			}
			for _, pattern := range append([]string{route.Pattern}, route.Aliases...) {
				mux.Handle(pattern, named(route.Pattern, handler))
			}
		}
	}
	preferred.Handle("/", others)
	preferred.Handle("/socket.io/", named("socket.io", rate.guard(api.ErrorObject, s.refuseLinks(sockets))))
	console := named("console", rate.guard(api.ErrorObject, http.HandlerFunc(web.Serve)))
	preferred.Handle("GET /{$}", console)
	preferred.Handle("GET "+web.Files+"{file}", console)
	plugins := named("plugin", rate.guard(api.ErrorObject, http.HandlerFunc(s.pluginRoute)))
	others.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		// Express pays no heed to a slash at the end.
		if trimmed := withoutFinalSlash(r); trimmed != r {
			for _, mux := range []*http.ServeMux{preferred, others} {
				if _, pattern := mux.Handler(trimmed); strings.Contains(pattern, " ") {
					mux.ServeHTTP(w, trimmed)
					return
				}
			}
		}
		plugins.ServeHTTP(w, r)
	})
	return preferred
}

// requireDatabase answers at once, where the route would wait for the database to come back.
func (s *Server) requireDatabase(shape api.ErrorShape, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.host.Data.Cluster().Available() {
			next.ServeHTTP(w, r)
		} else {
			shape.Write(w, api.ErrUnavailable)
		}
	})
}

func withoutFinalSlash(r *http.Request) *http.Request {
	path, ok := strings.CutSuffix(r.URL.Path, "/")
	if !ok || path == "" {
		return r
	}
	trimmed := r.Clone(r.Context())
	trimmed.URL.Path, trimmed.URL.RawPath = path, strings.TrimSuffix(r.URL.RawPath, "/")
	return trimmed
}
