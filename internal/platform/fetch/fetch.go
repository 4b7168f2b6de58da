// Package fetch downloads URLs that strangers supply, without letting them reach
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

// Get requests an http or https URL. Its errors leave the URL out, as that may hold a token.
func (p Policy) Get(ctx context.Context, link string) (Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return Response{}, withoutURL(err)
	}
	request.Header.Set("User-Agent", "Elizago")
	client := http.Client{Timeout: timeout, CheckRedirect: checkRedirect, Transport: &http.Transport{
		// There is no Proxy, which would dial for us unchecked.
		DialContext: p.Dial, DisableKeepAlives: true,
		TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: maxHeaderBytes,
	}}
	response, err := client.Do(request)
	if err != nil {
		return Response{}, withoutURL(err)
	}
	switch {
	case response.StatusCode != http.StatusOK:
		return Response{}, errors.Join(fmt.Errorf("its server answered %d", response.StatusCode), response.Body.Close())
	case response.ContentLength > maxBytes:
		return Response{}, errors.Join(errTooLarge, response.Body.Close())
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // A broken one is none.
	return Response{mediaType, &limited{ReadCloser: response.Body}}, nil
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

var errTooLarge = fmt.Errorf("it is over the limit of %d bytes", maxBytes)

// limited counts what has been decompressed.
type limited struct {
	io.ReadCloser
	size int
}

func (l *limited) Read(buffer []byte) (int, error) {
	n, err := l.ReadCloser.Read(buffer)
	l.size += n
	if l.size > maxBytes {
		return 0, errTooLarge
	}
	return n, err
}
