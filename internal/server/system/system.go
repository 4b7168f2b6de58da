// Package system serves what concerns the process itself: its health, its log and its .env.
package system

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

type system struct{ *api.Host }

// Routes returns the group.
func Routes(host *api.Host) api.Group {
	// The server's token is among them.
	settings.New(elizago.Character{}, host.Env).Teach(&host.Logbook.Secrets)
	s := system{host}
	const healthSummary = "Check that this node can answer messages; 503 if it cannot, or is about to stop"
	return api.Group{Name: "system", Routes: []api.Route{
		api.Bare("GET /healthz", "Check that the process is alive", alive).WithoutToken(),
		api.Raw[health]("GET /health", healthSummary, s.health).WithoutToken(),
		api.Raw[health]("GET /api/server/health", healthSummary, s.health),
		api.Bare("GET /api/server/ping", "Get the server's time", ping),
		api.Bare("GET /api/server/hello", "Get a greeting", hello),
		api.Bare("GET /api/server/status", "Count the agents, and measure the heap", s.status),
		api.Bare("POST /api/server/stop", "End the process once the turns under way have ended", s.stop),
		api.Bare("GET /api/system/version", "Get the version", s.version),
		api.Data("GET /api/system/config", "Ask whether the server has a token", s.config),
		api.Bare("GET /api/server/logs", "Read the newest lines of the log, oldest first", s.readLog),
		api.Bare("POST /api/server/logs", "Add a client's lines to the log, and read it", s.submitLog),
		api.Bare("DELETE /api/server/logs", "Forget the lines that are kept for clients", s.clearLog),
		api.Data("GET /api/system/env/local", "List the names in .env, with their values masked", readEnv),
		api.Bare("POST /api/system/env/local", "Set variables in .env for the next start; needs "+allowEnvWrite, s.updateEnv),
	}}
}

func now() api.Time { return api.Time(time.Now()) }

// uptime is in seconds.
func (s system) uptime() float64 { return time.Since(s.Started).Seconds() }

type liveness struct {
	Status    string   `json:"status"`
	Timestamp api.Time `json:"timestamp"`
}

func alive(context.Context, api.None) (liveness, error) { return liveness{"ok", now()}, nil }

type health struct {
	Status       string   `json:"status"`
	Version      string   `json:"version"`
	Timestamp    api.Time `json:"timestamp"`
	Uptime       float64  `json:"uptime"`
	AgentCount   int      `json:"agentCount"`
	Dependencies struct {
		Agents   string `json:"agents"`
		Database string `json:"database"`
	} `json:"dependencies"`
	// Error says what is wrong with the database, and the remedy.
	Error string `json:"error,omitempty"`
}

var databaseStates = map[*api.Error]string{api.ErrUnavailable: "unavailable", api.ErrUnwritable: "unwritable", api.ErrDiskFull: "disk_full"}

func (s system) health(w http.ResponseWriter, r *http.Request, _ api.None) error {
	reply := health{Status: "OK", Version: s.Version, Timestamp: now(), Uptime: s.uptime(), AgentCount: len(s.Fleet.Running())}
	reply.Dependencies.Agents, reply.Dependencies.Database = "healthy", "healthy"
	if reply.AgentCount == 0 {
		reply.Status, reply.Dependencies.Agents = "DEGRADED", "no_agents"
	} else if slices.ContainsFunc(s.Fleet.Running(), func(agent *engine.Agent) bool { return agent.Lost().Err() != nil }) {
		reply.Status, reply.Dependencies.Agents = "DEGRADED", "restarting"
	}
	if err := s.Data.Health(r.Context()); err != nil {
		outage := api.Explain(err)
		reply.Status, reply.Dependencies.Database, reply.Error = "DEGRADED", databaseStates[outage], outage.Message
	}
	if s.Leaving.Load() {
		reply.Status = "STOPPING"
	}
	if reply.Status != "OK" {
		return api.WriteJSON(w, http.StatusServiceUnavailable, reply)
	}
	return api.WriteJSON(w, http.StatusOK, reply)
}

type pong struct {
	Pong      bool  `json:"pong"`
	Timestamp int64 `json:"timestamp"`
}

func ping(context.Context, api.None) (pong, error) { return pong{true, time.Now().UnixMilli()}, nil }

func hello(context.Context, api.None) (api.Message, error) {
	return api.Message{Message: "Hello World!"}, nil
}

type status struct {
	liveness
	AgentCount int         `json:"agentCount"`
	Agents     agentCounts `json:"agents"`
	Memory     heap        `json:"memory"`
	Uptime     float64     `json:"uptime"`
	Version    string      `json:"version"`
}

type agentCounts struct {
	Total    int `json:"total"`
	Active   int `json:"active"`
	Inactive int `json:"inactive"`
}

// heap is in bytes.
type heap struct {
	Used       uint64 `json:"used"`
	Total      uint64 `json:"total"`
	Percentage uint64 `json:"percentage"`
}

func (s system) status(ctx context.Context, _ api.None) (status, error) {
	stored, err := s.Data.Agents(ctx)
	active := len(s.Fleet.Running())
	total := max(len(stored), active)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return status{
		liveness: liveness{"ok", now()}, AgentCount: active, Agents: agentCounts{total, active, total - active},
		Memory: heap{memory.HeapAlloc, memory.HeapSys, 100 * memory.HeapAlloc / memory.HeapSys}, Uptime: s.uptime(), Version: s.Version,
	}, err
}

func (s system) stop(context.Context, api.None) (api.Confirmation, error) {
	s.Stop()
	return api.Confirm("The server is stopping"), nil
}

type version struct {
	Version     string   `json:"version"`
	Source      string   `json:"source"`
	Timestamp   api.Time `json:"timestamp"`
	Environment string   `json:"environment"`
	Uptime      float64  `json:"uptime"`
}

func (s system) version(context.Context, api.None) (version, error) {
	return version{s.Version, "server", now(), cmp.Or(s.Env["NODE_ENV"], "production"), s.uptime()}, nil
}

type config struct {
	RequiresAuth bool `json:"requiresAuth"`
}

func (s system) config(context.Context, api.None) (config, error) { return config{s.Token != ""}, nil }

// allowEnvWrite is off by default: a variable such as NODE_OPTIONS runs code at the next start.
const allowEnvWrite = "SERVER_ALLOW_ENV_WRITE"

func readEnv(context.Context, api.None) (map[string]string, error) {
	file, err := envfile.Read(envfile.Name)
	for name, value := range file.Variables {
		if value != "" {
			file.Variables[name] = secret.Mask
		}
	}
	return file.Variables, explainEnv(err)
}

type envChange struct {
	Body struct {
		// Content has null for a variable to remove.
		Content map[string]*string `json:"content"`
	}
}

func (s system) updateEnv(_ context.Context, in envChange) (api.Confirmation, error) {
	if !s.Env.Get(allowEnvWrite).Bool() {
		return api.Confirmation{}, api.Errorf(http.StatusForbidden, "FORBIDDEN",
			"writing .env can run code at the next start; to allow it, start the server with %s=true", allowEnvWrite)
	}
	changes := in.Body.Content
	maps.DeleteFunc(changes, func(_ string, value *string) bool { return value != nil && *value == secret.Mask })
	if err := envfile.Update(envfile.Name, changes); err != nil {
		return api.Confirmation{}, explainEnv(err)
	}
	s.Logger.Info(".env was changed over the API", "names", slices.Sorted(maps.Keys(changes)))
	return api.Confirm("Saved; the changes apply at the next start"), nil
}

func explainEnv(err error) error {
	if fault, ok := errors.AsType[envfile.Error](err); ok {
		return api.Invalid("%s", fault)
	}
	return err
}
