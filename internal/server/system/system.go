// Package system serves what concerns the process itself: its health, its log and its .env.
package system

import (
	"github.com/elizago/elizago"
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
