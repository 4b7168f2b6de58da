package mcp

import (
	"context"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

const (
	readResource = "READ_MCP_RESOURCE"
	maxLineBytes = 1 << 10
)

func (p *pool) resourceProvider() elizago.Provider {
	return elizago.Provider{
		Name: "MCP", Description: "The documents and data that the MCP servers hold", Dynamic: true,
		Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
			lines := []string{"# MCP resources", "Read one with " + readResource + ". In a URI, fill in what is in braces."}
			for _, s := range p.servers {
				if o := s.offer.Load(); o != nil && o.hasResources {
					lines = append(append(lines, "## Server "+s.name), o.describe()...)
				}
			}
			text := strings.Join(lines, "\n")
			return elizago.ProviderResult{Text: text, Values: map[string]any{"mcpText": text}}, nil
		},
	}
}

func (o *offer) describe() (lines []string) {
	if o.instructions != "" {
		lines = append(lines, clip(o.instructions, maxDescriptionBytes))
	}
	for _, r := range o.resources {
		lines = append(lines, "- "+describeResource(r.URI, r.Name, r.Description))
	}
	for _, t := range o.templates {
		lines = append(lines, "- "+describeResource(t.URITemplate, t.Name, t.Description))
	}
	return lines
}

func describeResource(uri, name, description string) string {
	return clip(strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", uri, name, description), ": "), maxLineBytes)
}

type readArgs struct {
	Server string `json:"serverName" jsonschema:"the MCP server that has the resource"`
	URI    string `json:"uri"`
}

func (p *pool) readAction() elizago.Action {
	action := elizago.NewAction(readResource, "Read a resource of an MCP server. The provider MCP lists them", p.read)
	action.Relayed = true
	return action
}

func (p *pool) read(ctx context.Context, turn *elizago.Turn, args readArgs) (elizago.Result, error) {
	var names []string
	for _, s := range p.servers {
		if o := s.offer.Load(); o == nil || !o.hasResources {
			continue
		}
		if strings.EqualFold(s.name, args.Server) {
			return s.readResource(ctx, turn, args.URI)
		}
		names = append(names, s.name)
	}
	return elizago.Result{}, fmt.Errorf("the servers that have resources are %s, and not %.64q", strings.Join(names, ", "), args.Server)
}

func (s *server) readResource(ctx context.Context, turn *elizago.Turn, uri string) (elizago.Result, error) {
	result, err := call(ctx, s, (*sdk.ClientSession).ReadResource, &sdk.ReadResourceParams{URI: uri})
	if err != nil {
		return elizago.Result{}, err
	}
	var found findings
	for _, contents := range result.Contents {
		found.addResource(contents)
	}
	return found.deliver(ctx, turn)
}
