package remote

import (
	"cmp"
	"context"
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

// Page says where a browser may run what a child's route answers. By default it is given no origin at all.
type Page struct {
	// AtOwnHost says that the request has come to a host that serves nothing but this plugin.
	AtOwnHost bool
	// Elsewhere, if set, is the same address at that host, to send the browser to.
	Elsewhere string
}

type pageKey struct{}

// WithPage is for the context of a request to a route.
func WithPage(ctx context.Context, page Page) context.Context {
	return context.WithValue(ctx, pageKey{}, page)
}

func (page Page) isolate(response *http.Response) error {
	if !page.AtOwnHost {
		response.Header.Add("Content-Security-Policy", "sandbox allow-scripts allow-forms allow-downloads allow-popups allow-modals")
	}
	return nil
}

// forwarder passes a route's requests on to the child's own listener, since
// plugins need real HTTP objects for uploads and files.
func (c *Child) forwarder(route wire.Component) func(http.ResponseWriter, *http.Request, elizago.Runtime) {
	wildcards := wildcard.FindAllStringSubmatch(route.Path, -1)
	return func(w http.ResponseWriter, r *http.Request, _ elizago.Runtime) {
		page, _ := r.Context().Value(pageKey{}).(Page)
		if page.Elsewhere != "" {
			http.Redirect(w, r, page.Elsewhere, http.StatusTemporaryRedirect)
			return
		}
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
		broke := func(w http.ResponseWriter, r *http.Request, err error) {
			fail(w, r, cmp.Or(p.whyEnded(r.Context()), err))
		}
		proxy := httputil.ReverseProxy{Transport: toChild, ErrorHandler: broke, ModifyResponse: page.isolate, Rewrite: func(out *httputil.ProxyRequest) {
			out.Out.URL.Scheme, out.Out.URL.Host = "http", "127.0.0.1:"+strconv.FormatInt(p.port.Load(), 10)
			out.SetXForwarded()
			out.Out.Header.Set(wire.TokenHeader, p.token)
			out.Out.Header.Set(wire.RouteHeader, url.PathEscape(route.ID))
			out.Out.Header.Set(wire.ParamsHeader, params.Encode())
		}}
		proxy.ServeHTTP(w, r)
	}
}
