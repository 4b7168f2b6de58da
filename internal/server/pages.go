package server

import (
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/server/api"
)

// A page that a sandboxed plugin serves runs in the operator's browser. At the server's own origin it
// would be the operator. So it is shown at a host of its own, where only that plugin's routes answer.

var pageHostForm = regexp.MustCompile(`^plugin-[0-9a-f]{32}\.localhost$`)

// pageHost names the host of the plugin whose route a path is. Browsers take any name under localhost for this machine.
func pageHost(agent elizago.ID, path string) string {
	plugin, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return "plugin-" + strings.ReplaceAll(string(elizago.ScopedID(agent, "page:"+plugin)), "-", "") + ".localhost"
}

func hostOf(r *http.Request) string { return strings.ToLower((&url.URL{Host: r.Host}).Hostname()) }

func isAtPageHost(r *http.Request) bool {
	host := hostOf(r)
	return strings.HasPrefix(host, "plugin-") && pageHostForm.MatchString(host)
}

// servePageHosts sends their requests to the plugins' routes, past all of the server's own.
func (s *Server) servePageHosts(plugins, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isAtPageHost(r) {
			next.ServeHTTP(w, r)
			return
		}
		// The console may frame it.
		w.Header().Set("Content-Security-Policy", s.origins.framedBy("http://"+withPortOf(r, "localhost"), "http://"+withPortOf(r, "127.0.0.1")))
		plugins.ServeHTTP(w, r)
	})
}

func withPortOf(r *http.Request, host string) string {
	if port := (&url.URL{Host: r.Host}).Port(); port != "" {
		return net.JoinHostPort(host, port)
	}
	return host
}

// withPage tells a child's route where its pages belong. With a token there is no such host, as the server may be
// far away. A link from another site, such as a login's callback, stays too, in case the browser cannot follow.
func (s *Server) withPage(r *http.Request, agent elizago.ID) *http.Request {
	page := remote.Page{AtOwnHost: isAtPageHost(r)}
	if !page.AtOwnHost && s.host.Token == "" && opensPage(r) && !s.isFromOtherSite(r) {
		page.Elsewhere = "http://" + withPortOf(r, pageHost(agent, r.URL.Path)) + r.RequestURI
	}
	return r.WithContext(remote.WithPage(r.Context(), page))
}

func opensPage(r *http.Request) bool {
	return followsLink(r) || r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "iframe"
}

var errNotThePlugins = api.Errorf(http.StatusForbidden, "FORBIDDEN", "a plugin's page can call only that plugin's routes")
