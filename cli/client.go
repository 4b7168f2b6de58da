package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

// answerTimeout leaves time for an agent to drain, and for its plugins to be built.
const answerTimeout = 5 * time.Minute

// client calls a running server.
type client struct {
	url, token string
	port       int
}

func (c *client) register(cmd *cobra.Command) {
	cmd.PersistentPreRunE = func(*cobra.Command, []string) error { return c.locate() }
	flags := cmd.PersistentFlags()
	flags.StringVarP(&c.url, "remote-url", "r", "", "`URL` of the server (default: AGENT_RUNTIME_URL, else this machine)")
	flags.IntVarP(&c.port, "port", "p", 0, "`port` of the server on this machine (default: SERVER_PORT, else 3000)")
	flags.StringVar(&c.token, "auth-token", "", "the server's `token` (default: ELIZAOS_API_KEY, else ELIZA_SERVER_AUTH_TOKEN for this machine)")
}

// locate fills in what the flags left open.
func (c *client) locate() error {
	env, err := readEnvironment()
	if err != nil {
		return err
	}
	if c.url == "" && c.port == 0 {
		c.url = env["AGENT_RUNTIME_URL"]
	}
	local := c.url == ""
	if local && c.port == 0 {
		c.port, err = settings.Between(env.Get("SERVER_PORT"), 3000, 0, 65535)
		if err != nil {
			return err
		}
	}
	if local {
		host := env["SERVER_HOST"]
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "127.0.0.1"
		}
		c.url = "http://" + net.JoinHostPort(host, strconv.Itoa(c.port))
	}
	address, err := url.Parse(c.url)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return fmt.Errorf("%q is not a server's URL; write one such as http://127.0.0.1:3000", c.url)
	}
	c.url, c.token = strings.TrimRight(c.url, "/"), cmp.Or(c.token, env["ELIZAOS_API_KEY"])
	// The token of this project's server is not for another machine to see.
	if local || api.IsLoopback(address.Hostname()) {
		c.token = cmp.Or(c.token, env["ELIZA_SERVER_AUTH_TOKEN"])
	}
	return nil
}

// call sends body as JSON, and reads the reply's data. Either may be nil.
func (c *client) call(ctx context.Context, method, path string, body, data any) error {
	var doc []byte
	if body != nil {
		doc, _ = json.Marshal(body) // Each was read from JSON.
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	return c.send(ctx, method, path, "application/json", doc, data)
}

// refusal is an error that the server answered with.
type refusal struct {
	Code, Message string
	status        int
}

func (r *refusal) Error() string { return r.Message }

// send is call for a body of any type. It waits as long as ctx lasts.
func (c *client) send(ctx context.Context, method, path, contentType string, body []byte, data any) error {
	response, err := c.request(ctx, method, path, contentType, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return c.read(response, data)
}

func (c *client) request(ctx context.Context, method, path, contentType string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	if c.token != "" {
		request.Header.Set("X-API-KEY", c.token)
	}
	// A redirect would take the token along to wherever it points.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := (&http.Client{CheckRedirect: stay}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("no server answers at %s (%w); run elizago start, or point to it with --port or --remote-url", c.url, errors.Unwrap(err))
	}
	return response, nil
}

// read takes the data out of a reply, or returns the error that it stands for.
func (c *client) read(response *http.Response, data any) error {
	reply := struct {
		Success bool
		Data    any
		Error   refusal
	}{Data: data, Error: refusal{status: response.StatusCode}}
	unreadable := json.NewDecoder(response.Body).Decode(&reply)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized && c.token == "":
		return fmt.Errorf("the server at %s wants a token; give its ELIZA_SERVER_AUTH_TOKEN with --auth-token", c.url)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("the server at %s refused the token; give its ELIZA_SERVER_AUTH_TOKEN with --auth-token", c.url)
	case status == http.StatusNoContent, unreadable == nil && reply.Success:
		return nil
	case reply.Error.Message != "":
		return &reply.Error
	}
	return fmt.Errorf("%s answered %s, and not as an agent server does; check --port or --remote-url", c.url, response.Status)
}

// listed is an agent in the server's list.
type listed struct {
	Name   string
	ID     elizago.ID
	Status string
}

func (a listed) path() string { return "/api/agents/" + url.PathEscape(string(a.ID)) }

func (c *client) agents(ctx context.Context) ([]listed, error) {
	list := struct{ Agents []listed }{[]listed{}}
	err := c.call(ctx, http.MethodGet, "/api/agents", nil, &list)
	return list.Agents, err
}

// agentNames maps ids to names.
func (c *client) agentNames(ctx context.Context) (map[elizago.ID]string, error) {
	agents, err := c.agents(ctx)
	names := map[elizago.ID]string{}
	for _, agent := range agents {
		names[agent.ID] = agent.Name
	}
	return names, err
}

// find takes a name, an id or a number from the list, in that order.
func (c *client) find(ctx context.Context, name string) (listed, error) {
	agents, err := c.agents(ctx)
	if err != nil {
		return listed{}, err
	}
	matches := slices.DeleteFunc(slices.Clone(agents), func(a listed) bool {
		return !strings.EqualFold(a.Name, name) && !strings.EqualFold(string(a.ID), name)
	})
	switch index, err := strconv.Atoi(name); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return listed{}, fmt.Errorf("%d agents are named %s; give an id from elizago agent list", len(matches), name)
	case err == nil && index >= 0 && index < len(agents):
		return agents[index], nil
	}
	return listed{}, fmt.Errorf("no agent has the name, id or number %q; elizago agent list shows them", name)
}
