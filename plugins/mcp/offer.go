package mcp

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

const (
	maxTools     = 1000
	maxResources = 200
	// relayed marks a tool that another agent has from a server of its own. Two
	// agents that use each other would pass those back and forth without end.
	relayed = "elizago/relayed"
)

// offer is what a server has, as it last said.
type offer struct {
	instructions string
	// tools has only those that are allowed.
	tools        []*sdk.Tool
	hasResources bool
	resources    []*sdk.Resource
	templates    []*sdk.ResourceTemplate
}

func (s *server) readOffer(ctx context.Context, session *sdk.ClientSession) error {
	greeting := session.InitializeResult()
	o, can := &offer{instructions: greeting.Instructions}, greeting.Capabilities
	if can == nil {
		can = &sdk.ServerCapabilities{}
	}
	var err error
	if can.Tools != nil {
		o.tools, err = collect(session.Tools(ctx, nil), maxTools)
		if err != nil {
			return fmt.Errorf("listing its tools: %w", err)
		}
	}
	if s.offer.Load() == nil {
		s.warnOfGaps(o.tools)
	}
	o.tools = slices.DeleteFunc(o.tools, func(tool *sdk.Tool) bool { return !s.offers(tool.Name) || tool.Meta[relayed] == true })
	o.hasResources = can.Resources != nil
	if o.hasResources {
		var resourcesErr, templatesErr error
		o.resources, resourcesErr = collect(session.Resources(ctx, nil), maxResources)
		o.templates, templatesErr = collect(session.ResourceTemplates(ctx, nil), maxResources)
		for _, err := range []error{resourcesErr, templatesErr} {
			// Many servers refuse one of these lists, and their tools work all the same.
			if _, refused := errors.AsType[*jsonrpc.Error](err); err != nil && !refused {
				return fmt.Errorf("listing its resources: %w", err)
			}
		}
	}
	s.offer.Store(o)
	return nil
}

// warnOfGaps logs a list that is cut short, and a name that is probably misspelt.
func (s *server) warnOfGaps(tools []*sdk.Tool) {
	if len(tools) == maxTools {
		s.log.Warn("only the first tools of an MCP server are read", "limit", maxTools)
	}
	for _, pattern := range slices.Concat(s.Allow, s.Deny, s.Open) {
		if !slices.ContainsFunc(tools, func(tool *sdk.Tool) bool { return s.matches(pattern, tool.Name) }) {
			s.log.Warn("an MCP server has no tool of a name that is allowed, denied or opened", "name", pattern)
		}
	}
}

func collect[T any](pages iter.Seq2[*T, error], limit int) ([]*T, error) {
	var all []*T
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		if item != nil {
			all = append(all, item)
		}
		if len(all) == limit {
			break
		}
	}
	return all, nil
}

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
