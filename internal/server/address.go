package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elizago/elizago/internal/server/api"
)

// proxies are the networks whose X-Forwarded-For is believed.
type proxies []netip.Prefix

func readProxies(host *api.Host) (trusted proxies, err error) {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(host.Env["TRUSTED_PROXIES"], ",", " ")) {
		network, err := netip.ParsePrefix(entry)
		if address, notAddress := netip.ParseAddr(entry); notAddress == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil || network.Bits() == 0 {
			return nil, fmt.Errorf("TRUSTED_PROXIES must list your proxies' addresses or networks, such as 127.0.0.1 or 10.0.0.0/8, and %q is none", entry)
		}
		trusted = append(trusted, network)
	}
	if len(trusted) > 0 && host.Token == "" {
		return nil, errors.New("whoever reaches the proxy of TRUSTED_PROXIES could drive the agents; set ELIZA_SERVER_AUTH_TOKEN")
	}
	return trusted, nil
}

func (p proxies) has(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) })
}

// clientOf returns the address nearest to the server that is no trusted proxy's. What stands before
// it in X-Forwarded-For, the client may have written. An IPv6 network is one client, who has all of its addresses.
func (p proxies) clientOf(r *http.Request) netip.Addr {
	client := parseHop(r.RemoteAddr)
	if p.has(client) {
		for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
			if earlier := parseHop(hop); earlier.IsValid() && p.has(client) {
				client = earlier
			} else {
				break
			}
		}
	}
	if client.Is6() {
		return netip.PrefixFrom(client, 64).Masked().Addr()
	}
	return client
}

// parseHop reads an address, which some proxies write with its port.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text) // What is neither gives an invalid address.
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// addressLimit holds each client's address to a rate of requests.
type addressLimit struct {
	*api.Rate[netip.Addr]
	proxies proxies
}

func (l addressLimit) guard(shape api.ErrorShape, next http.Handler) http.Handler {
	if l.Limit == 0 {
		return next
	}
	policy := fmt.Sprintf("%d;w=%s", l.Limit, api.WholeSeconds(l.Window))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now()
		a := l.Take(l.proxies.clientOf(r), 1, now)
		w.Header().Set("RateLimit-Policy", policy)
		w.Header().Set("RateLimit-Limit", strconv.Itoa(l.Limit))
		w.Header().Set("RateLimit-Remaining", strconv.Itoa(max(a.Left, 0)))
		w.Header().Set("RateLimit-Reset", api.WholeSeconds(a.Ends.Sub(now)))
		if a.Left < 0 {
			shape.Write(w, a.Refusal("too many requests (RATE_LIMIT_REQUESTS is %d)", l.Limit))
			return
		}
		next.ServeHTTP(w, r)
	})
}
