package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	// Unlike encoding/json it heeds the case of keys and refuses one that is given twice,
	// so it reads the settings as whatever vetted them did.
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/elizago/elizago"
)

const maxServers = 64

// The transports.
const (
	overStdio = "stdio"
	overHTTP  = "http"
	overSSE   = "sse"
)

var transports = map[string]string{
	"stdio": overStdio, "sse": overSSE, "http": overHTTP, "streamable-http": overHTTP, "streamable_http": overHTTP, "streamableHttp": overHTTP,
}

// config is one server, as plugin-mcp and other MCP clients write it.
type config struct {
	Type     string `json:"type"`
	Disabled bool   `json:"disabled"`

	Command string          `json:"command"`
	Args    []text          `json:"args"`
	Env     map[string]text `json:"env"`
	Cwd     string          `json:"cwd"`

	URL     string          `json:"url"`
	Headers map[string]text `json:"headers"`

	ConnectSeconds float64 `json:"timeout"`
	CallMillis     float64 `json:"timeoutInMillis"`

	// A nil Allow allows all, and an empty one nothing.
	Allow []string `json:"allow"`
	Deny  []string `json:"deny"`
	// Open names the tools that anyone may use without approval, although they are not marked read-only.
	Open []string `json:"open"`
	// Other clients' names for Allow and Deny. To ignore one would offer tools that were meant to be off.
	IncludeTools  []string `json:"includeTools"`
	ExcludeTools  []string `json:"excludeTools"`
	DisabledTools []string `json:"disabledTools"`

	// Description is for people, and Unknown has the keys that mean nothing here.
	Description any                       `json:"description"`
	Unknown     map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // It does not know this option.

	name    string
	trusted bool
}

// text is a string that may be written as a number or a boolean.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if kind := jsontext.Value(data).Kind(); kind == '0' || kind == 't' || kind == 'f' {
		*t = text(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// readConfigs returns the servers that are not disabled, by name. It reports all bad ones at once.
func readConfigs(rt elizago.Runtime) ([]config, error) {
	entries, err := readEntries(rt.Setting)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	trusted, err := trustedServers(entries, rt.Setting, rt.OperatorSetting)
	if err != nil {
		return nil, err
	}
	var (
		configs  []config
		problems []error
	)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		c := config{name: name, trusted: slices.Contains(trusted, name)}
		if err := c.read(rt, entries[name]); err != nil {
			problems = append(problems, fmt.Errorf("server %q: %w", name, err))
		} else if !c.Disabled {
			configs = append(configs, c)
		}
	}
	return configs, errors.Join(problems...)
}

// settings looks a setting up.
type settings func(name string) elizago.Setting

func readEntries(setting settings) (map[string]jsontext.Value, error) {
	var (
		nested struct {
			Servers map[string]jsontext.Value `json:"servers"`
			Common  map[string]jsontext.Value `json:"mcpServers"`
		}
		entries = map[string]jsontext.Value{}
	)
	if s := setting("mcp"); s.IsSet() && (json.Unmarshal([]byte(s.String()), &nested) != nil || nested.Servers == nil && nested.Common == nil && s.String() != "{}") {
		return nil, errors.New(`setting mcp must have the form {"servers": {"NAME": {"command": "..."}}}`)
	}
	if s := setting("mcpServers"); s.IsSet() && json.Unmarshal([]byte(s.String()), &entries) != nil {
		return nil, errors.New(`setting mcpServers must have the form {"NAME": {"command": "..."}}`)
	}
	all := map[string]jsontext.Value{}
	for _, group := range []map[string]jsontext.Value{nested.Servers, nested.Common, entries} {
		for name, entry := range group {
			if all[name] != nil {
				return nil, fmt.Errorf("two servers are named %q; rename one", name)
			}
			all[name] = entry
		}
	}
	if len(all) > maxServers {
		return nil, fmt.Errorf("there are %d servers, and the limit is %d", len(all), maxServers)
	}
	return all, nil
}

func (c *config) read(rt elizago.Runtime, entry jsontext.Value) error {
	if entry.Kind() != '{' {
		return errors.New("it must be an object with a command or a url")
	}
	// The decoder's own message could quote a secret.
	if failure, ok := errors.AsType[*json.SemanticError](json.Unmarshal(entry, c)); ok {
		return fmt.Errorf("%s has the wrong type; see docs/mcp.md", strings.TrimPrefix(string(failure.JSONPointer), "/"))
	}
	if c.Disabled {
		return nil
	}
	for key := range c.Unknown {
		rt.Logger().Warn("a key of an MCP server has no meaning here", "server", c.name, "key", key)
	}
	if c.IncludeTools != nil {
		c.Allow = append(c.IncludeTools, c.Allow...)
	}
	c.Deny = slices.Concat(c.Deny, c.ExcludeTools, c.DisabledTools)
	return cmp.Or(c.expand(rt), c.check(), c.chooseTransport())
}

func (c *config) check() error {
	for _, pattern := range slices.Concat(c.Allow, c.Deny, c.Open) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is neither a tool's name nor a pattern such as read_*", pattern)
		}
	}
	switch {
	case capitals(c.name) == "":
		return errors.New("its name needs a letter or a digit")
	case c.ConnectSeconds < 0 || c.CallMillis < 0:
		return errors.New("a timeout cannot be negative")
	case (c.Command == "") == (c.URL == ""):
		return errors.New("it needs either a command or a url")
	case c.Command != "" && !c.trusted:
		return errors.New("only the operator's own servers may have a command; put it in the character's file")
	}
	return nil
}

func (c *config) chooseTransport() error {
	implied := overStdio
	if c.URL != "" {
		address, err := url.Parse(c.URL)
		if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
			return errors.New("its url must begin with https:// or http://")
		}
		implied = overHTTP
		if path.Base(address.Path) == "sse" {
			implied = overSSE
		}
	}
	switch transport := transports[cmp.Or(c.Type, implied)]; {
	case transport == "":
		return fmt.Errorf("its type must be stdio, http or sse, not %q", c.Type)
	case (transport == overStdio) != (implied == overStdio):
		return errors.New("a command goes with the type stdio, and a url with http or sse")
	default:
		c.Type = transport
		return nil
	}
}

func (c *config) connectTimeout() time.Duration { return timeout(c.ConnectSeconds, time.Second) }
func (c *config) callTimeout() time.Duration    { return timeout(c.CallMillis, time.Millisecond) }

func timeout(count float64, unit time.Duration) time.Duration {
	return cmp.Or(time.Duration(min(count*float64(unit), float64(24*time.Hour))), time.Minute)
}

// offers reports whether the lists let a tool through. A denial wins.
func (c *config) offers(tool string) bool {
	matches := func(pattern string) bool { return c.matches(pattern, tool) }
	return (c.Allow == nil || slices.ContainsFunc(c.Allow, matches)) && !slices.ContainsFunc(c.Deny, matches)
}

// opens reports whether a tool needs no approval for a person without a role.
func (c *config) opens(tool string) bool {
	return slices.ContainsFunc(c.Open, func(pattern string) bool { return c.matches(pattern, tool) })
}

// matches takes the tool's name or its action's.
func (c *config) matches(pattern, tool string) bool {
	return slices.ContainsFunc([]string{tool, actionName(c.name, tool)}, func(name string) bool {
		// To Match a slash is special, and in a tool's name it is not.
		ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\n"), strings.ReplaceAll(name, "/", "\n")) // It has been checked.
		return ok
	})
}

// reference matches ${NAME}, ${env:NAME} and ${NAME:-default}.
var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`) })

// expand replaces references with settings.
func (c *config) expand(rt elizago.Runtime) (err error) {
	lookUp := func(found string) string {
		parts := reference().FindStringSubmatch(found)
		switch setting := rt.Setting(parts[1]); {
		case !c.trusted: // It could have any of the operator's keys sent to itself.
			err = fmt.Errorf("it uses ${%s}, but only the operator's own servers may read settings; give the value itself", parts[1])
		case setting.IsSet():
			return setting.String()
		case parts[2] == "":
			err = fmt.Errorf("it uses the setting %s, which is not set; put that in the character's secrets, the environment or .env", parts[1])
		}
		return strings.TrimPrefix(parts[2], ":-")
	}
	for _, field := range []*string{&c.Command, &c.Cwd, &c.URL} {
		*field = reference().ReplaceAllStringFunc(*field, lookUp)
	}
	for i, arg := range c.Args {
		c.Args[i] = text(reference().ReplaceAllStringFunc(string(arg), lookUp))
	}
	for _, values := range []map[string]text{c.Env, c.Headers} {
		for key, value := range values {
			values[key] = text(reference().ReplaceAllStringFunc(string(value), lookUp))
		}
	}
	return err
}
