package server

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

func TestOversizedRequestsAreRefused(t *testing.T) {
	f := start(t, nil, nil)
	f.want(f.call("GET /metrics", "Cookie: "+strings.Repeat("a", 60<<10)), 200)
	f.want(f.call("GET /metrics", "Cookie: "+strings.Repeat("a", 70<<10)), 431)
	f.want(f.call("POST /api/messaging/sessions", "Content-Length: 3000000"), 413)
}

func TestSurplusRequestsAreRefusedAtOnce(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	f := start(t, settings.Environment{"SERVER_MAX_REQUESTS": "2"}, func(http.ResponseWriter, *http.Request) {
		entered <- struct{}{}
		<-release
	})
	held := []net.Conn{f.send("GET /socket.io/"), f.send("GET /socket.io/")}
	<-entered
	<-entered
	f.want(f.call("GET /metrics"), 429, "SERVER_MAX_REQUESTS", "Retry-After")
	close(release)
	for _, conn := range held {
		f.want(read(conn), 200)
	}
	f.want(f.call("GET /metrics"), 200, "elizago_http_requests_in_flight 1\n")
}

func TestHijackedConnectionsCountUntilTheyClose(t *testing.T) {
	hijacked := make(chan net.Conn)
	f := start(t, settings.Environment{"SERVER_MAX_CONNECTIONS": "2"}, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		hijacked <- conn
	})
	f.send("GET /socket.io/")
	f.send("GET /socket.io/")
	first, second := <-hijacked, <-hijacked
	f.want(f.call("GET /metrics"), 429, "SERVER_MAX_CONNECTIONS")
	if err := errors.Join(first.Close(), second.Close()); err != nil {
		t.Fatal(err)
	}
	f.want(f.call("GET /metrics"), 200)
}

var impatient = settings.Environment{"SERVER_CLIENT_TIMEOUT_MS": "500"}

func TestAStalledClientIsCutOff(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a timeout")
	}
	failures := make(chan error, 3)
	f := start(t, impatient, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "unread" {
			_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
			return
		}
		_, err := io.Copy(io.Discard, r.Body)
		for piece := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(piece)
		}
		failures <- err
	})
	f.send("GET /socket.io/")
	f.send("POST /socket.io/", "Content-Length: 10")
	trickle := f.send("POST /socket.io/", "Content-Length: 1000000")
	go func() {
		for range time.Tick(20 * time.Millisecond) {
			if _, err := trickle.Write([]byte("a")); err != nil {
				return
			}
		}
	}()
	unread, silent := f.send("POST /socket.io/?unread", "Content-Length: 10"), must(net.Dial("tcp", f.address))
	defer silent.Close()
	for range cap(failures) {
		if err := <-failures; !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("the route was stopped by %v", err)
		}
	}
	must(io.ReadAll(unread))
	must(io.ReadAll(silent))
}

func TestASlowRouteIsNoStall(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a timeout")
	}
	dawdle := func() { time.Sleep(700 * time.Millisecond) }
	f := start(t, impatient, func(w http.ResponseWriter, r *http.Request) {
		dawdle()
		body, _ := io.ReadAll(r.Body)
		_, _ = r.Body.Read(make([]byte, 1))
		if dawdle(); r.Context().Err() == nil {
			_, _ = w.Write(body)
		}
		dawdle()
	})
	body, conn := bytes.Repeat([]byte("a"), 100_000), f.send("POST /socket.io/", "Content-Length: 100000")
	must(conn.Write(body))
	f.want(read(conn), 200, string(body))
}

func TestAPanicLeavesNoStack(t *testing.T) {
	f := start(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "late" {
			_, _ = io.WriteString(w, "half")
			w.(http.Flusher).Flush()
		}
		panic("boom")
	})
	got := f.call("GET /socket.io/")
	if f.want(got, 500, "INTERNAL_ERROR"); strings.Contains(got.body, "boom") || strings.Contains(got.body, ".go") {
		t.Errorf("the reply is %s", got.body)
	}
	f.want(f.call("GET /socket.io/?late"), 0, "unexpected EOF")
	f.want(f.call("GET /metrics"), 200, `elizago_http_requests_total{route="socket.io",code="500"} 1`)
}

func TestRateLimit(t *testing.T) {
	f := start(t, settings.Environment{"RATE_LIMIT_REQUESTS": "2", "RATE_LIMIT_WINDOW_MS": "900000", "ELIZA_SERVER_AUTH_TOKEN": token}, nil)
	f.want(f.call("GET /metrics", "X-API-KEY: "+token), 200, "Ratelimit-Limit: 2", "Ratelimit-Remaining: 1", "Ratelimit-Reset: 900", "Ratelimit-Policy: 2;w=900")
	f.want(f.call("GET /metrics", "X-API-KEY: a guess"), 401, "Ratelimit-Remaining: 0")
	for _, line := range []string{"GET /metrics", "GET /socket.io/", "GET /plugin/route"} {
		f.want(f.call(line, "X-API-KEY: "+token, "X-Forwarded-For: 192.0.2.1"), 429, "RATE_LIMIT_EXCEEDED", "Retry-After")
	}
	f.want(f.call("GET /healthz"), 200)
}

func TestRateIsLimitedByDefaultOnlyBeyondLoopback(t *testing.T) {
	for ip, limited := range map[string]bool{"127.0.0.1": false, "::1": false, "::": true, "192.0.2.1": true} {
		if l := must(readLimits(&api.Host{}, &net.TCPAddr{IP: net.ParseIP(ip)})); (l.rate > 0) != limited {
			t.Errorf("at %s the rate is %d", ip, l.rate)
		}
	}
}

func TestRateKeepsClientsApart(t *testing.T) {
	limiter, now := api.NewRate[netip.Addr](1, time.Minute), time.Now()
	for _, step := range []struct {
		from    string
		after   time.Duration
		allowed bool
	}{
		{"192.0.2.1:1", 0, true}, {"192.0.2.2:1", 0, true}, {"[::ffff:192.0.2.1]:2", 0, false},
		{"[2001:db8::1]:1", 0, true}, {"[2001:db8::2]:1", 0, false}, {"[2001:db8:1::1]:1", 0, true},
		{"192.0.2.1:3", time.Minute - 1, false}, {"192.0.2.1:3", time.Minute, true},
	} {
		if got := limiter.Take(proxies{}.clientOf(&http.Request{RemoteAddr: step.from}), 1, now.Add(step.after)); (got.Left >= 0) != step.allowed {
			t.Errorf("%+v left %d", step, got.Left)
		}
	}
}
