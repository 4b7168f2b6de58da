// Package system serves what concerns the process itself: its health, its log and its .env.
package system

import (
	"slices"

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
	return api.Group{Name: "system", Routes: slices.Concat(s.statusRoutes(), s.logRoutes(), s.envRoutes())}
}
