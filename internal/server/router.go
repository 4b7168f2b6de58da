package server

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/web"
)

// newRouter tries the preferred routes, then the others, then those of plugins.
func (s *Server) newRouter(sockets http.Handler) http.Handler {
	rate := addressLimit{api.NewRate[netip.Addr](s.limits.rate, s.limits.window), s.limits.proxies}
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
				handler = rate.guard(group.Errors, s.requireToken(group.Errors, route.People, handler))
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
	return s.servePageHosts(plugins, preferred)
}

// requireDatabase answers at once, where the route would wait for the database to come back.
func (s *Server) requireDatabase(shape api.ErrorShape, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.host.Data.Cluster().Available() {
			next.ServeHTTP(w, r)
		} else {
			shape.Write(w, api.Explain(cmp.Or(s.host.Data.Health(r.Context()), cluster.ErrUnavailable)))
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

// reservedPaths are the server's own. A plugin of such a name has only the forms under /api.
var reservedPaths = []string{"api", "v1", "media", "socket.io", "metrics", "health", "healthz"}

var errNoRoute = api.NotFound("no route has this method and path")

// pluginRoute serves /api/agents/ID/plugins/PLUGIN/..., /api/PLUGIN/... and
// /PLUGIN/.... Where no agent is named, the first that has the route answers.
func (s *Server) pluginRoute(w http.ResponseWriter, r *http.Request) {
	prefix, agentID := "", r.URL.Query().Get("agentId")
	first, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if first == "api" && rest != "" {
		prefix = "/api"
		if parts := strings.SplitN(rest, "/", 4); len(parts) == 4 && parts[0] == "agents" && parts[2] == "plugins" {
			prefix, agentID = "/api/agents/"+parts[1]+"/plugins", cmp.Or(agentID, parts[1])
		}
	} else if slices.Contains(reservedPaths, first) {
		shape := api.ErrorObject
		if first == "v1" {
			shape = api.ErrorOpenAI
		}
		s.refuse(shape, errNoRoute).ServeHTTP(w, r)
		return
	}
	http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.findRoute(r, agentID).ServeHTTP(w, r)
	})).ServeHTTP(w, r)
}

func (s *Server) findRoute(r *http.Request, agentID string) http.Handler {
	agents := s.host.Fleet.Running()
	if agentID != "" {
		id, err := elizago.ParseID(agentID)
		if err != nil {
			return s.refuse(api.ErrorObject, api.Errorf(http.StatusBadRequest, "INVALID_AGENT_ID", "agentId: %v", err))
		}
		agent, running := s.host.Fleet.Agent(id)
		if !running {
			return s.refuse(api.ErrorObject, api.Errorf(http.StatusNotFound, "AGENT_NOT_FOUND", "no agent with this id is running; GET /api/agents lists them"))
		}
		agents = append(agents[:0:0], agent)
	}
	for _, agent := range agents {
		if isAtPageHost(r) && hostOf(r) != pageHost(agent.AgentID(), r.URL.Path) {
			continue
		}
		if handler, public := agent.Route(r); public {
			return s.forPlugin(agent.AgentID(), handler)
		} else if handler != nil {
			return s.requireToken(api.ErrorObject, operatorOnly, s.forPlugin(agent.AgentID(), handler))
		}
	}
	if isAtPageHost(r) {
		return s.refuse(api.ErrorObject, errNotThePlugins)
	}
	return s.refuse(api.ErrorObject, errNoRoute)
}

// refuse tells only those with the token what exists.
func (s *Server) refuse(shape api.ErrorShape, failure *api.Error) http.Handler {
	return s.requireToken(shape, operatorOnly, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { shape.Write(w, failure) }))
}
