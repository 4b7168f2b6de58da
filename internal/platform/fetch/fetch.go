// Package fetch downloads URLs. A [Policy] keeps those that strangers supply from reaching
// this machine or its network.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The limits of one download.
const (
	maxBytes       = 25 << 20
	maxHeaderBytes = 64 << 10
	maxRedirects   = 5
	timeout        = 30 * time.Second
)

// ErrForbidden is the cause when a URL leads to an address that the policy does not allow.
var ErrForbidden = errors.New("the address is not public; the operator can allow it in " + Setting)

// Response is a download that has begun. Close its Body, which fails once it is over the limit.
type Response struct {
	// Type is a media type without parameters, or empty.
	Type string
	Body io.ReadCloser
}

// IsURL reports whether a place is on the web, and not a file.
func IsURL(place string) bool {
	return strings.HasPrefix(place, "http://") || strings.HasPrefix(place, "https://")
}

// StatusError is the status of an answer that is not 200.
type StatusError int

func (e StatusError) Error() string { return fmt.Sprintf("its server answered %d", int(e)) }

// Trusted is [Policy.Get] for a URL that the operator gave, which may be anywhere.
func Trusted(ctx context.Context, link string) (Response, error) {
	return get(ctx, &http.Client{Timeout: timeout, Transport: bounded{http.DefaultTransport}}, link)
}

// Get requests an http or https URL. Its errors leave the URL out, as that may hold a token.
func (p Policy) Get(ctx context.Context, link string) (Response, error) {
	return get(ctx, Client(p.Dial), link)
}

// Client returns a client that has the limits of a download, and connects only through dial.
func Client(dial func(ctx context.Context, network, address string) (net.Conn, error)) *http.Client {
	return &http.Client{Timeout: timeout, CheckRedirect: checkRedirect, Transport: bounded{&http.Transport{
		// There is no Proxy, which would dial for us unchecked.
		DialContext: dial, DisableKeepAlives: true,
		TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: maxHeaderBytes,
	}}}
}

// bounded says who is asking, and limits the size of the answer.
type bounded struct{ next http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "Elizago")
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK && response.ContentLength > maxBytes {
		return nil, errors.Join(ErrTooLarge, response.Body.Close())
	}
	response.Body = &limited{ReadCloser: response.Body}
	return response, nil
}

func get(ctx context.Context, client *http.Client, link string) (Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return Response{}, withoutURL(err)
	}
	response, err := client.Do(request)
	if err != nil {
		return Response{}, withoutURL(err)
	}
	if response.StatusCode != http.StatusOK {
		return Response{}, errors.Join(StatusError(response.StatusCode), response.Body.Close())
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // A broken one is none.
	return Response{mediaType, response.Body}, nil
}

// Dial connects to an address that the policy allows.
func (p Policy) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{Control: p.checkDial}).DialContext(ctx, network, address)
}

// checkDial sees each address that is really dialled: after DNS, and for every redirect.
func (p Policy) checkDial(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !p.Allows(target.Addr()) {
		return ErrForbidden
	}
	return nil
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	next.Header.Del("Referer")
	return nil
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// ErrTooLarge is the cause when a download is over its limit.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d bytes", maxBytes)

// limited counts what has been decompressed.
type limited struct {
	io.ReadCloser
	size int
}

func (l *limited) Read(buffer []byte) (int, error) {
	n, err := l.ReadCloser.Read(buffer)
	l.size += n
	if l.size > maxBytes {
		return 0, ErrTooLarge
	}
	return n, err
}

// Setting is the variable in which the operator lists the networks that are allowed besides the public internet.
const Setting = "FETCH_ALLOWED_NETWORKS"

// Policy says which addresses may be dialled. The zero value allows only public ones.
type Policy struct{ also []netip.Prefix }

// ParsePolicy reads the value of [Setting]: addresses and CIDR networks, with commas between them.
func ParsePolicy(text string) (Policy, error) {
	var policy Policy
	for entry := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		network, err := netip.ParsePrefix(entry)
		if address, notBare := netip.ParseAddr(entry); notBare == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return Policy{}, fmt.Errorf("setting %s must list addresses or networks, such as 10.1.0.0/16, and not %q", Setting, entry)
		}
		policy.also = append(policy.also, network)
	}
	return policy, nil
}

// Allows reports whether an address may be dialled.
func (p Policy) Allows(address netip.Addr) bool {
	address = address.Unmap().WithZone("") // No prefix contains the other forms.
	return isPublic(address) || within(p.also, address)
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 ends in the IPv4 address that a gateway dials.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")

	// special has the blocks set aside by IANA for which netip has no test.
	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carriers' NAT, and many VPNs
		netip.MustParsePrefix("168.63.129.16/32"), // not IANA's: Azure's host, as its guests see it
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("240.0.0.0/4"),      // reserved
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo's tunnels to IPv4
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4's tunnels to IPv4
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)

func isPublic(address netip.Addr) bool {
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !within(special, address) && (address.Is4() || globalIPv6.Contains(address))
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}
