// Package mcp gives an agent the tools and resources of Model Context Protocol servers.
//
// Each tool becomes an action named SERVER_TOOL. docs/mcp.md lists the settings and limits.
package mcp

import (
	"context"

	"github.com/elizago/elizago"
)

// Plugin returns the MCP plugin. It adds nothing to an agent that has no servers.
func Plugin() elizago.Plugin {
	return elizago.Plugin{
		Name:        "mcp",
		Description: "Uses the tools and resources of MCP servers",
		Loading:     elizago.Loading{Settings: []string{"mcp", "mcpServers"}, LacksNPMServices: true},
		Init:        setUp,
	}
}

func setUp(ctx context.Context, rt elizago.Runtime, _ map[string]string) error {
	configs, err := readConfigs(rt)
	if err != nil || len(configs) == 0 {
		return err
	}
	_, err = rt.Add(ctx, elizago.Service{
		Type: "mcp", Description: "Keeps the connections to MCP servers",
		Start: func(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
			return startPool(ctx, rt, configs), nil
		},
	})
	return err
}
