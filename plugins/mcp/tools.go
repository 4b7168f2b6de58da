package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

const maxDescriptionBytes = 4 << 10

// registration is a tool as the agent has it.
type registration struct {
	action elizago.Action
	remove func(context.Context) error
}

// registerTools leaves the tools alone that have not changed, so that they keep their places in the prompt.
func (s *server) registerTools(ctx context.Context, tools []*sdk.Tool) {
	for name, old := range s.actions {
		if !slices.ContainsFunc(tools, func(tool *sdk.Tool) bool { return tool.Name == name }) {
			_ = old.remove(ctx) // Only a service can fail to go.
			delete(s.actions, name)
		}
	}
	taken := map[string]bool{}
	for _, action := range s.rt.Actions() {
		taken[nameKey(action.Name)] = true
	}
	for _, tool := range tools {
		action := s.newAction(tool)
		if old, known := s.actions[tool.Name]; !known {
			action.Name = freeName(action.Name, taken)
		} else if old.action.Description == action.Description && old.action.ApprovalBelow == action.ApprovalBelow && bytes.Equal(old.action.Schema, action.Schema) {
			continue
		} else {
			action.Name = old.action.Name
			_ = old.remove(ctx) // As above.
			delete(s.actions, tool.Name)
		}
		if remove, err := s.rt.Add(ctx, action); err == nil { // It fails only for an agent that has stopped.
			s.actions[tool.Name] = registration{action, remove}
		}
	}
}

func (s *server) newAction(tool *sdk.Tool) elizago.Action {
	unapproved := elizago.RoleAdmin
	if tool.Annotations != nil && tool.Annotations.ReadOnlyHint || s.opens(tool.Name) {
		unapproved = ""
	}
	return elizago.Action{
		ApprovalBelow: unapproved,
		Relayed:       true,
		Name:          actionName(s.name, tool.Name),
		Description:   clip(cmp.Or(tool.Description, tool.Title, tool.Name), maxDescriptionBytes),
		Schema:        usableSchema(tool.InputSchema),
		Handler: func(ctx context.Context, turn *elizago.Turn, args json.RawMessage) (elizago.Result, error) {
			result, err := call(ctx, s, (*sdk.ClientSession).CallTool, &sdk.CallToolParams{Name: tool.Name, Arguments: args})
			if err != nil {
				return elizago.Result{}, err
			}
			return report(ctx, turn, result)
		},
	}
}

// actionName is the one that plugin-mcp gives, so that characters' examples and settings still apply.
func actionName(server, tool string) string {
	prefix, name := capitals(server)+"_", capitals(tool)
	return prefix + strings.TrimPrefix(name, prefix)
}

func capitals(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
}

// nameKey is the form in which an agent tells actions apart.
func nameKey(action string) string { return strings.ToUpper(strings.ReplaceAll(action, "_", "")) }

// freeName numbers a name that is taken, and takes it.
func freeName(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[nameKey(free)]; n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	taken[nameKey(free)] = true
	return free
}

const maxSchemaBytes = 64 << 10

// usableSchema returns nil for a schema that would fill the prompt. Its server checks the arguments anyway.
func usableSchema(given any) json.RawMessage {
	schema, ok := given.(map[string]any)
	if !ok {
		return nil
	}
	schema = maps.Clone(schema)
	// Arguments are an object, which not every server says.
	schema["type"] = "object"
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	encoded, err := json.Marshal(schema)
	if err != nil || len(encoded) > maxSchemaBytes {
		return nil
	}
	return encoded
}

// call makes one request, and first has a server that is down tried again. A request that
// may have arrived is never repeated, since a tool may have had its effect.
func call[P, R any](ctx context.Context, s *server, method func(*sdk.ClientSession, context.Context, P) (R, error), params P) (R, error) {
	var result R
	request := func(ctx context.Context, session *sdk.ClientSession) (err error) {
		result, err = method(session, ctx, params)
		return err
	}
	tooSlow := fmt.Errorf("no answer in %s (timeoutInMillis)", s.callTimeout())
	ctx, cancel := context.WithTimeoutCause(ctx, s.callTimeout(), tooSlow)
	defer cancel()
	s.calls.Add(1)
	defer s.calls.Add(-1)

	l, err := s.attempt(ctx, request)
	// The server has restarted, and refused the request unread.
	if errors.Is(err, sdk.ErrSessionMissing) && l != nil {
		select {
		case <-l.life.Done():
			_, err = s.attempt(ctx, request)
		case <-ctx.Done():
		}
	}
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, context.Canceled), errors.Is(err, sdk.ErrConnectionClosed), errors.Is(err, io.EOF):
		err = errDisconnected
	}
	if _, acts := any(params).(*sdk.CallToolParams); acts && l != nil && (ctx.Err() != nil || errors.Is(err, errDisconnected)) {
		err = fmt.Errorf("%w, so %w", err, elizago.ErrUncertain)
	}
	return result, fmt.Errorf("MCP server %s: %w", s.name, withoutURL(err))
}

// attempt returns the link over which it sent the request, if it did.
func (s *server) attempt(ctx context.Context, request func(context.Context, *sdk.ClientSession) error) (*link, error) {
	l := s.link.Load()
	if !l.isSettled() {
		s.wanted.raise()
	}
	select {
	case <-l.settled:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.err != nil {
		return nil, fmt.Errorf("it is down: %w", l.err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	err := request(ctx, l.session)
	if err != nil {
		s.stale.raise() // Reading the lists shows whether the server is still there.
	}
	if errors.Is(err, sdk.ErrConnectionClosed) {
		within(exitGrace, ctx.Done()) // The next call should find the next link.
	}
	return l, err
}
