package server

import (
	"net/http"
	"testing"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

func TestLimitsFollowTheAddressBehindATrustedProxy(t *testing.T) {
	trusted := must(readProxies(&api.Host{Token: token, Env: settings.Environment{"TRUSTED_PROXIES": "127.0.0.1, 10.0.0.0/8 ::1"}}))
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:1", []string{"198.51.100.7"}, "192.0.2.1"},
		{"127.0.0.1:1", nil, "127.0.0.1"},
		{"127.0.0.1:1", []string{"198.51.100.7"}, "198.51.100.7"},
		{"[::1]:1", []string{"203.0.113.9, 198.51.100.7:4711, 10.1.2.3"}, "198.51.100.7"},
		{"127.0.0.1:1", []string{"10.0.0.1", "198.51.100.7"}, "198.51.100.7"},
		{"127.0.0.1:1", []string{"198.51.100.7, unknown"}, "127.0.0.1"},
		{"127.0.0.1:1", []string{"[2001:db8::7]:443"}, "2001:db8::"},
	} {
		if got := trusted.clientOf(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}); got.String() != c.want {
			t.Errorf("from %s with %q the client is %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
}
