//go:build long

// Package realmodel_test holds conversations with a real model, through llama.cpp.
package realmodel_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/agent"
	"github.com/elizago/elizago/internal/format/document/documenttest"
	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
	"github.com/elizago/elizago/plugins/openai"
)

// serve starts llama.cpp, and returns its address.
func serve(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	listener.Close()

	// With more threads, each waits for the slowest, and other tests are running.
	server := exec.CommandContext(t.Context(), "./serve", port, "granite-4.0-350m", "--threads", "1")
	output, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Skip("the model is served by a shell script:", err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	var log strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if log.WriteString(lines.Text() + "\n"); strings.Contains(lines.Text(), "server is listening") {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return atAFixedTime(t, address)
		}
	}
	if os.Getenv("CI") == "" {
		t.Skip("run e2e/realmodel/install first")
	}
	t.Fatal(log.String())
	return ""
}

var (
	clock = regexp.MustCompile(`It is now [^.]* UTC\.`)
	stamp = regexp.MustCompile(`\[\w{3} \d+ \w{3} \d{4}, \d\d:\d\d\]`)
)

// atAFixedTime stops the prompts' clock, so that the model answers alike on every day.
func atAFixedTime(t *testing.T, address string) string {
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: address})
		body, _ := io.ReadAll(r.In.Body)
		body = clock.ReplaceAll(body, []byte("It is now Monday, 4 January 2027, 09:30 UTC."))
		body = stamp.ReplaceAll(body, []byte("[Mon 4 Jan 2027, 09:30]"))
		r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/v1"
}

type conversation struct {
	*testing.T
	agent *agent.Agent
}

func converse(t *testing.T, address, planner string, actions ...elizago.Action) conversation {
	character := elizago.Character{Name: "Ada", Bio: []string{"A helpful assistant."}, Settings: map[string]any{
		"OPENAI_BASE_URL": address, "OPENAI_EMBEDDING_MODEL": "none", "REFLECTION_INTERVAL": "0", "PLANNER": planner,
	}}
	a, err := agent.New(character, agent.WithDataDir(t.TempDir()), agent.WithLogger(slog.New(slog.NewTextHandler(t.Output(), nil))),
		agent.WithPlugins(openai.Plugin(), elizago.Plugin{Name: "weather", Actions: actions}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Stop(context.Background()) })
	return conversation{t, a}
}

// say wants just the given actions to run, and a reply with the given words and no markup.
func (c conversation) say(message, words string, actions ...string) {
	c.Helper()
	outcome, err := c.agent.Ask(c.Context(), "Sam", message)
	var ran []string
	for _, step := range outcome.Steps {
		ran = append(ran, step.Action)
	}
	c.Logf("%q: %v %q", message, ran, outcome.Text())
	if err != nil || !slices.Equal(ran, actions) || !strings.Contains(outcome.Text(), words) || strings.ContainsAny(outcome.Text(), "<{") {
		c.Errorf("want %v and a reply with %q; error: %v", actions, words, err)
	}
}

// askAbout attaches a file, and wants a reply with the given words and source.
func (c conversation) askAbout(name string, file []byte, question, words, source string) {
	c.Helper()
	person, room := elizago.Entity{ID: elizago.NewID()}, elizago.Room{ID: elizago.NewID(), Type: elizago.RoomDM}
	if err := c.agent.Connect(c.Context(), elizago.Connection{Entity: person, Room: room}); err != nil {
		c.Fatal(err)
	}
	attachment := elizago.Attachment{Title: name, URL: "data:;base64," + base64.StdEncoding.EncodeToString(file)}
	run, err := c.agent.Submit(c.Context(), elizago.Incoming{Message: elizago.Memory{
		EntityID: person.ID, RoomID: room.ID, Content: elizago.Content{Text: question, Attachments: []elizago.Attachment{attachment}},
	}})
	if err != nil {
		c.Fatal(err)
	}
	outcome, err := run.Wait(c.Context())
	if sources := fmt.Sprint(outcome.Sources()); err != nil || !strings.Contains(outcome.Text(), words) || sources != "["+source+"]" {
		c.Errorf("got %q from %s, want %q from %s; error: %v", outcome.Text(), sources, words, source, err)
	}
}

type weatherArgs struct {
	City string `json:"city" jsonschema:"the name of the city"`
}

var weather = elizago.NewAction("GET_WEATHER", "Get the current weather in a city.",
	func(_ context.Context, _ *elizago.Turn, args weatherArgs) (elizago.Result, error) {
		return elizago.Result{Text: map[string]string{"Oslo": "It is snowing, at 3 degrees.", "Lima": "It is sunny, at 27 degrees."}[args.City]}, nil
	})

func TestRealModel(t *testing.T) {
	address := serve(t)
	for _, planner := range []string{"tools", "xml"} {
		t.Run("plain talk with "+planner, func(t *testing.T) {
			c := converse(t, address, planner)
			c.say("What is the capital of Italy?", "Rome", "REPLY")
			c.say("Can you keep quiet about my birthday?", "", "REPLY")
		})
	}
	t.Run("a tool call", func(t *testing.T) {
		c := converse(t, address, "", weather)
		c.say("What is the weather in Oslo?", "3", "GET_WEATHER", "REPLY")
		c.say("Now get the weather in Lima.", "27", "GET_WEATHER", "REPLY")
	})
	t.Run("recall", func(t *testing.T) {
		c := converse(t, address, "")
		c.agent.SetSetting("CONVERSATION_LENGTH", 1, false)
		c.agent.SetSetting("CONVERSATION_SUMMARY", false, false)
		c.say("My sister Lena lives in Porto.", "", "REPLY")
		c.say("What is the capital of Italy?", "Rome", "REPLY")
		c.say("Where does my sister live?", "Porto", "REPLY")
	})
	t.Run("documents", func(t *testing.T) {
		pages := slices.Repeat([]string{strings.Repeat("Members keep the quay clear of ropes and crates.\n", 20)}, 12)
		pages[6] = "The crane is inspected every second Tuesday."
		converse(t, address, "").askAbout("rules.pdf", pdftest.Text(pages...), "How often is the crane inspected?", "Tuesday", "rules.pdf, page 7")

		rows := [][]string{{"Code", "Part", "Stock", "Shelf"}}
		for i := range 500 {
			rows = append(rows, []string{fmt.Sprint("P-", 1000+i), "shackle", fmt.Sprint(i * 37 % 991), fmt.Sprint(i % 23)})
		}
		sheet := documenttest.Xlsx(documenttest.Sheet{Name: "Parts", Rows: rows})
		converse(t, address, "").askAbout("parts.xlsx", sheet, "What is the stock of P-1332?", rows[333][2], "parts.xlsx, sheet Parts")
	})
	t.Run("housekeeping", func(t *testing.T) {
		converse(t, address, "").say("Please be quiet until I call you.", "", "MUTE_ROOM")
	})
}
