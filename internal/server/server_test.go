package server

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/telemetry"
)

const token = "open-sesame"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a server on loopback, with all its routes and no agents.
type fixture struct {
	*Server
	t       *testing.T
	address string
}

func newHost(t *testing.T, env settings.Environment) *api.Host {
	logger := slog.New(slog.DiscardHandler)
	agents := must(fleet.Open(t.Context(), fleet.Config{Env: env, DataDir: t.TempDir(), Logger: logger}))
	t.Cleanup(func() { _ = agents.Close() })
	return &api.Host{
		Fleet: agents, Data: agents.Installation(), Env: env, Logger: logger, Logbook: &logbook.Book{},
		Token: env["ELIZA_SERVER_AUTH_TOKEN"], Version: "test", MaxMessageLength: 4000, Stop: func() {},
	}
}

// start serves the given handler at /socket.io/, where it meets all that surrounds a route.
func start(t *testing.T, env settings.Environment, extra http.HandlerFunc) *fixture {
	t.Parallel()
	host, listener := newHost(t, env), must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	s := must(New(t.Context(), host, listener.Addr(), must(telemetry.New(env, "test", host.Logger))))
	if extra != nil {
		s.handler = s.newHandler(extra)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return &fixture{s, t, listener.Addr().String()}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// call takes a request line such as "GET /health", and headers such as "Origin: null".
func (f *fixture) call(line string, headers ...string) answer {
	conn := f.send(line, headers...)
	defer conn.Close()
	return read(conn)
}

func (f *fixture) send(line string, headers ...string) net.Conn {
	conn := must(net.Dial("tcp", f.address))
	f.t.Cleanup(func() { _ = conn.Close() })
	if !strings.Contains(strings.Join(headers, ""), "Host:") {
		headers = append(headers, "Host: "+f.address)
	}
	must(io.WriteString(conn, line+" HTTP/1.1\r\n"+strings.Join(headers, "\r\n")+"\r\n\r\n"))
	return conn
}

// read gives the status 0 if the reply is not whole.
func read(conn net.Conn) answer {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{response.StatusCode, response.Header, string(body)}
}

// want takes fragments of the body, or of the headers.
func (f *fixture) want(got answer, status int, fragments ...string) {
	f.t.Helper()
	var text strings.Builder
	_ = got.header.Write(&text)
	text.WriteString(got.body)
	for _, fragment := range append(fragments, "") {
		if got.status != status || !strings.Contains(text.String(), fragment) {
			f.t.Errorf("got %d %.800s\nwant %d with %q", got.status, &text, status, cmp.Or(fragment, "anything"))
			return
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	host := newHost(t, settings.Environment{})
	for _, setting := range []string{
		"CORS_ORIGIN=*", "CORS_ORIGIN=localhost:5173", "CORS_ORIGIN=null", "CORS_ORIGIN=https://app.example/chat", "API_CORS_ORIGIN=https://*.example",
		"RATE_LIMIT_REQUESTS=-1", "RATE_LIMIT_WINDOW_MS=0", "SERVER_MAX_CONNECTIONS=many", "SERVER_MAX_REQUESTS=0", "SERVER_CLIENT_TIMEOUT_MS=1s",
		"UPLOAD_SPACE_MB=10G", "UPLOAD_SPACE_MB=0", "CHANNEL_AGENT_REPLIES=-1",
		"TRUSTED_PROXIES=true", "TRUSTED_PROXIES=0.0.0.0/0", "TRUSTED_PROXIES=127.0.0.1", "PERSON_REQUESTS_PER_MINUTE=-1", "PERSON_DAILY_UPLOAD_MB=1G",
	} {
		name, value, _ := strings.Cut(setting, "=")
		host.Env = settings.Environment{name: value}
		if _, err := New(t.Context(), host, &net.TCPAddr{}, must(telemetry.New(nil, "test", host.Logger))); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}

func TestBodiesAreChecked(t *testing.T) {
	f := start(t, nil, nil)
	post := func(path, body string) answer {
		conn := f.send("POST "+path, "Content-Length: "+strconv.Itoa(len(body)))
		must(io.WriteString(conn, body))
		return read(conn)
	}
	const channels = "/api/messaging/channels"
	f.want(post(channels, `{"name": "a", "metadata": {"topic": "oats"}}`), 201, `"topic":"oats"`)
	f.want(post(channels, `{"name": "a", "metadata": {"topic": "`+strings.Repeat("a", 10<<10)+`"}}`), 400, "metadata is over the limit")
	f.want(post(channels, `{"name": "a", "server_id": "7"}`), 400, "server_id: ")
	f.want(post(channels, ""), 400, "name is required")
	f.want(post("/v1/chat/completions", "{}"), 400, "model is required")
}
