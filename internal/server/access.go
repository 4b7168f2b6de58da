package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/tokens"
)

var (
	errOtherHost = api.Errorf(http.StatusForbidden, "FORBIDDEN", "without a token the server answers only at this machine's own address; set ELIZA_SERVER_AUTH_TOKEN to serve other hosts")
	errOtherSite = api.Errorf(http.StatusForbidden, "FORBIDDEN", "the request comes from another site's page; list that page's origin in CORS_ORIGIN")
	errNoToken   = api.Unauthorized("Send the server's token, or a person's, in the X-API-KEY header or as a bearer token")
)

// refuseOtherSites stops a web page from driving a server that has no token,
// whether across origins or through a name that it points at this machine.
func (s *Server) refuseOtherSites(next http.Handler) http.Handler {
	if s.host.Token != "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !api.IsLoopback(hostOf(r)) && !isAtPageHost(r):
			api.ErrorObject.Write(w, errOtherHost)
		case s.isFromOtherSite(r) && !followsLink(r) && (!isAtPageHost(r) || !opensPage(r)):
			api.ErrorObject.Write(w, errOtherSite)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// refuseLinks keeps a link on another site to the public routes, such as a
// plugin's callback for a login.
func (s *Server) refuseLinks(next http.Handler) http.Handler {
	if s.host.Token != "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isFromOtherSite(r) {
			api.ErrorObject.Write(w, errOtherSite)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) isFromOtherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return origin != "http://"+r.Host && !s.origins.has(origin)
	}
	// Images, scripts, frames and links come without an Origin.
	if site := r.Header.Get("Sec-Fetch-Site"); site == "" || site == "none" || site == "same-origin" {
		return false
	}
	page, err := url.Parse(r.Referer())
	return err != nil || !s.origins.has(page.Scheme+"://"+page.Host)
}

func followsLink(r *http.Request) bool {
	return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
}

// operatorOnly keeps people's tokens from a route.
const operatorOnly = false

// requireToken guards a route that is not public. A request with a person's token is that person's, whatever else it has.
func (s *Server) requireToken(shape api.ErrorShape, people bool, next http.Handler) http.Handler {
	return s.refuseLinks(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := s.gate.Find(r.Header)
		if token != "" {
			visit, err := s.gate.Enter(r.Context(), token)
			if err != nil {
				shape.Write(w, s.host.Explain(r.Pattern, err))
				return
			}
			defer visit.Leave()
			if !people {
				shape.Write(w, api.ErrOperatorOnly)
				return
			}
			r = r.WithContext(visit.Context)
			r.Body = visit.Meter(r.Body)
		} else if !s.host.Admits(r.Header) {
			shape.Write(w, errNoToken)
			return
		}
		if token != "" || s.host.Token != "" {
			w.Header().Set("Cache-Control", "private") // A shared cache does not know that X-API-KEY is a credential.
		}
		next.ServeHTTP(w, r)
	}))
}

// forPlugin limits a request's body, and keeps the server's tokens from the plugin. Credentials of its own pass.
func (s *Server) forPlugin(agent elizago.ID, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > api.MaxUploadBytes {
			api.ErrorObject.Write(w, api.Explain(&http.MaxBytesError{Limit: api.MaxUploadBytes}))
			return
		}
		if r.ContentLength != 0 {
			r.Body = http.MaxBytesReader(w, r.Body, api.MaxUploadBytes)
		}
		for name, given := range map[string]string{"X-Api-Key": r.Header.Get("X-Api-Key"), "Authorization": api.Bearer(r.Header)} {
			if given != "" && s.host.IsToken(given) || tokens.IsIssued(given) {
				r.Header.Del(name)
			}
		}
		next.ServeHTTP(w, s.withPage(r, agent))
	})
}

// origins are those of the other sites whose pages may use the server.
type origins []string

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

func readOrigins(host *api.Host) (listed origins, err error) {
	for _, name := range []string{"CORS_ORIGIN", "API_CORS_ORIGIN"} {
		for entry := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(host.Env[name], ",", " "))) {
			if entry == "*" {
				if host.Token == "" {
					return nil, errors.New(name + "=* would let any web page drive the agents; list the origins, or set ELIZA_SERVER_AUTH_TOKEN")
				}
				return origins{"*"}, nil
			}
			origin := strings.TrimSuffix(entry, "/")
			address, err := url.Parse(origin)
			if err != nil || address.Host == "" || origin != address.Scheme+"://"+address.Host || strings.Contains(origin, "*") {
				return nil, fmt.Errorf("%s must list whole origins, such as http://localhost:5173, and %q is none", name, entry)
			}
			listed = append(listed, strings.TrimSuffix(origin, defaultPorts[address.Scheme]))
		}
	}
	return listed, nil
}

func (o origins) has(origin string) bool { return slices.Contains(o, origin) }

// share answers preflights, which carry no token, and lets the listed pages read replies.
func (o origins) share(next http.Handler) http.Handler {
	if len(o) == 0 {
		return next
	}
	return cors.New(cors.Options{
		AllowedOrigins:   o,
		AllowedMethods:   []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		AllowedHeaders:   []string{"*"},
		ExposedHeaders:   []string{"RateLimit-Limit", "RateLimit-Remaining", "RateLimit-Reset", "RateLimit-Policy", "Retry-After", "Content-Disposition"},
		AllowCredentials: !o.has("*"),
		MaxAge:           7200,
	}).Handler(next)
}

// framedBy returns the policy that lets the listed pages, and any more, show a reply in a frame.
func (o origins) framedBy(more ...string) string {
	return strings.Join(slices.Concat([]string{"frame-ancestors 'self'"}, o, more), " ")
}

// secure sets headers that suit every reply. A route may replace them.
func (o origins) secure(next http.Handler) http.Handler {
	policy := o.framedBy()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Content-Security-Policy", policy)
		next.ServeHTTP(w, r)
	})
}
