package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/wire"
)

var (
	wildcard = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)
	// Not through a proxy, and on new connections, which a restart cannot leave stale.
	toChild = &http.Transport{DisableKeepAlives: true}
)

// forwarder passes a route's requests on to the child's own listener, since
// plugins need real HTTP objects for uploads and files.
func (c *Child) forwarder(route wire.Component) func(http.ResponseWriter, *http.Request, elizago.Runtime) {
	wildcards := wildcard.FindAllStringSubmatch(route.Path, -1)
	return func(w http.ResponseWriter, r *http.Request, _ elizago.Runtime) {
		fail := func(w http.ResponseWriter, _ *http.Request, err error) {
			if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
				http.Error(w, fmt.Sprintf("The body may be at most %d bytes.", tooLarge.Limit), http.StatusRequestEntityTooLarge)
				return
			}
			c.logger().Warn("route failed", "route", route.Path, "error", err)
			http.Error(w, "The plugin's process did not answer; the server's log has the cause.", http.StatusBadGateway)
		}
		p, err := c.gate.pass(r.Context())
		if err == nil && p.port.Load() == 0 {
			var listening wire.Listening
			err = p.call(r.Context(), "listen", nil, &listening, nil)
			if err == nil {
				p.port.Store(int64(listening.Port))
			}
		}
		if err != nil {
			fail(w, r, err)
			return
		}
		p.mirror(r.Context())
		params := url.Values{}
		for _, match := range wildcards {
			params.Set(match[1], r.PathValue(match[1]))
		}
		proxy := httputil.ReverseProxy{Transport: toChild, ErrorHandler: fail, Rewrite: func(out *httputil.ProxyRequest) {
			out.Out.URL.Scheme, out.Out.URL.Host = "http", "127.0.0.1:"+strconv.FormatInt(p.port.Load(), 10)
			out.SetXForwarded()
			out.Out.Header.Set(wire.TokenHeader, p.token)
			out.Out.Header.Set(wire.RouteHeader, url.PathEscape(route.ID))
			out.Out.Header.Set(wire.ParamsHeader, params.Encode())
		}}
		proxy.ServeHTTP(w, r)
	}
}
