package server

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

var wildcard = regexp.MustCompile(`\{[^}]*\}`)

// fill makes a request line of a pattern.
func fill(pattern string) string {
	return wildcard.ReplaceAllString(strings.TrimSuffix(pattern, "{$}"), string(elizago.DeriveID("anything")))
}

// patterns maps each pattern and alias to its route.
func (f *fixture) patterns() map[string]api.Route {
	all := map[string]api.Route{}
	for _, group := range f.routes {
		for _, route := range group.Routes {
			for _, pattern := range append([]string{route.Pattern}, route.Aliases...) {
				all[pattern] = route
			}
		}
	}
	return all
}

func TestEveryRouteButHealthNeedsTheToken(t *testing.T) {
	f := start(t, settings.Environment{"ELIZA_SERVER_AUTH_TOKEN": token}, nil)
	open := []string{"GET /health", "GET /healthz"}
	patterns := f.patterns()
	patterns["GET /no/such/{route}"], patterns["OPTIONS /api/agents"] = api.Route{}, api.Route{}
	for pattern, route := range patterns {
		for _, line := range []string{fill(pattern), strings.TrimSuffix(fill(pattern), "/") + "/"} {
			for _, header := range []string{"Accept: */*", "X-API-KEY: open-sesam", "Authorization: Bearer ", "Authorization: Basic " + token} {
				if got := f.call(line, header); route.Public != (got.status != http.StatusUnauthorized) || route.Public && !slices.Contains(open, pattern) {
					t.Errorf("%s with %q gave %d", line, header, got.status)
				}
			}
		}
	}
	for _, headers := range [][]string{
		{"X-API-KEY: " + token}, {"Authorization: Bearer " + token}, {"Authorization: bearer " + token},
		{"X-API-KEY: a plugin's own", "Authorization: Bearer " + token},
		{"X-API-KEY: " + token, "Host: agents.example", "Origin: https://other.example"},
	} {
		f.want(f.call("GET /metrics", headers...), 200, "Cache-Control: private")
	}
}

func TestWithoutATokenOtherSitesAreRefused(t *testing.T) {
	f := start(t, settings.Environment{"CORS_ORIGIN": "http://localhost:5173/, HTTPS://App.example:443"}, func(http.ResponseWriter, *http.Request) {})
	for headers, status := range map[string]int{
		"Origin: http://" + f.address:                                   200,
		"Host: localhost:3000":                                          200,
		"Host: [::1]:3000":                                              200,
		"Sec-Fetch-Site: none":                                          200,
		"Sec-Fetch-Site: same-origin":                                   200,
		"Origin: http://localhost:5173":                                 200,
		"Origin: https://app.example":                                   200,
		"Sec-Fetch-Site: same-site|Referer: http://localhost:5173/chat": 200,

		"Origin: https://other.example":                              403,
		"Origin: http://localhost:5174":                              403,
		"Origin: null":                                               403,
		"Host: rebound.example":                                      403,
		"Host: localhost.rebound.example":                            403,
		"Host: rebound.example|Origin: http://rebound.example":       403,
		"Sec-Fetch-Site: cross-site":                                 403,
		"Sec-Fetch-Site: same-site|Referer: http://localhost:8080/":  403,
		"Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document":        403,
		"Origin: https://other.example|Referer: https://app.example": 403,
	} {
		for _, line := range []string{"GET /metrics", "GET /socket.io/"} {
			if got := f.call(line, strings.Split(headers, "|")...); got.status != status || status == 403 && got.header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %s gave %d %v, want %d", line, headers, got.status, got.header, status)
			}
		}
	}
	f.want(f.call("GET /healthz", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"), 200)
	f.want(f.call("GET /healthz", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: image"), 403)
	f.want(f.call("GET /nothing"), 404, "nosniff", "Referrer-Policy: same-origin", "frame-ancestors 'self' http://localhost:5173 https://app.example")
}

func TestCORS(t *testing.T) {
	const app = "http://localhost:5173"
	for name, test := range map[string]struct{ listed, token, allowed, allowedForOthers string }{
		"nothing listed":     {"", token, "", ""},
		"listed":             {app, "", app, ""},
		"listed, with token": {app, token, app, ""},
		"any, with token":    {"*", token, "*", "*"},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, settings.Environment{"CORS_ORIGIN": test.listed, "ELIZA_SERVER_AUTH_TOKEN": test.token}, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Add("Access-Control-Allow-Origin", "*")
				w.WriteHeader(http.StatusOK)
			})
			preflight := []string{"Access-Control-Request-Method: PATCH", "Access-Control-Request-Headers: content-type,x-api-key"}
			for origin, want := range map[string]string{app: test.allowed, "https://other.example": test.allowedForOthers} {
				for _, got := range []answer{
					f.call("OPTIONS /api/agents", append(preflight, "Origin: "+origin)...),
					f.call("GET /metrics", "Origin: "+origin, "X-API-KEY: "+token),
					f.call("GET /metrics", "Origin: "+origin), // A page may read that it lacks the token.
				} {
					if got.header.Get("Access-Control-Allow-Origin") != want || (got.header.Get("Access-Control-Allow-Credentials") != "") != (want == app) {
						t.Errorf("%s got %d %v", origin, got.status, got.header)
					}
				}
			}
			if test.allowed != "" {
				f.want(f.call("OPTIONS /api/agents", append(preflight, "Origin: "+app)...), 204, "Allow-Methods: PATCH", "Allow-Headers: content-type,x-api-key")
				if got := f.call("GET /socket.io/", "Origin: "+app).header["Access-Control-Allow-Origin"]; !slices.Equal(got, []string{test.allowed}) {
					t.Errorf("with a route's own header, the origins are %q", got)
				}
			}
		})
	}
}
