package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func TestTheModelCallsAToolAndReadsItsResult(t *testing.T) {
	withAndWithoutSessions(t, func(t *testing.T, stateless bool) {
		a := start(t, newSite(t, newShop(), stateless).entry(""))
		a.Script(plugintest.Call("SHOP_CHECK_STOCK", `{"item": "oars", "count": "2"}`), plugintest.Say("Two."))
		contains(t, a.Send("Any oars?").Text(), "Two.")
		contains(t, a.Prompt(), "2 oars in stock")
		a.wantFailure("SHOP_CHECK_STOCK", `{"item": "oars", "count": "many"}`, "count")
	})
}

func TestEachKindOfResult(t *testing.T) {
	t.Parallel()
	shop := newShop()
	for name, result := range map[string]sdk.CallToolResult{
		"fail":    {IsError: true, Content: saying("out of oars").Content},
		"data":    {StructuredContent: map[string]any{"oars": 2}},
		"both":    {Content: saying("Found one.").Content, StructuredContent: map[string]any{"id": 7}},
		"twice":   {Content: saying("{\n \"b\": 1.0, \"a\": \"<\"}").Content, StructuredContent: map[string]any{"a": "<", "b": 1}},
		"wrapped": {Content: saying("A file.").Content, StructuredContent: map[string]any{"content": "A file."}},
		"long":    *saying(strings.Repeat("é", 100_000)),
		"picture": {Content: []sdk.Content{&sdk.ImageContent{MIMEType: "image/png", Data: []byte("png")}}},
	} {
		addTool(shop, name, func(context.Context) *sdk.CallToolResult { return &result })
	}
	a := start(t, newSite(t, shop, true).entry(""))
	a.wantFailure("SHOP_FAIL", "{}", "out of oars")
	contains(t, fmt.Sprint(a.Run("SHOP_DATA", "{}").Steps[0].Result), `{"oars":2}`, "map[oars:2]")
	for action, want := range map[string]string{"SHOP_BOTH": "Found one.\n{\"id\":7}", "SHOP_TWICE": "{\n \"b\": 1.0, \"a\": \"<\"}", "SHOP_WRAPPED": "A file."} {
		if got := a.result(action, "{}"); got != want {
			t.Errorf("%s gave %q, want %q", action, got, want)
		}
	}
	contains(t, a.result("SHOP_LONG", "{}"), "é\n[68928 more bytes are left out]")

	a.Script(plugintest.Call("SHOP_PICTURE", nil), plugintest.Say("There."))
	contains(t, fmt.Sprint(a.Send("Show me").Replies), "data:image/png;base64,cG5n", "There.")
	contains(t, a.Prompt(), "image/png, 3 bytes")
}

func TestAwkwardToolsStillRun(t *testing.T) {
	t.Parallel()
	shop := sdk.NewServer(&sdk.Implementation{Name: "shop"}, nil)
	for name, schema := range map[string]string{
		"look-up":   `"properties": {"a": {"type": "string", "pattern": "^(?!x)"}}`,
		"lookup":    `"$schema": "http://json-schema.org/draft-04/schema#"`,
		"shop.sell": `"properties": {"a": {"$ref": "#/$defs/absent"}}`,
		"old":       `"properties": {"a": {"type": "string", "required": true}}`,
		"loop":      `"$ref": "#"`,
		"either":    `"oneOf": [{"properties": {"a": {"pattern": "^(?!x)"}}}, {"properties": {"a": {"pattern": "^(?=x)"}}}]`,
	} {
		shop.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object", ` + schema + `}`)}, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return saying(name + string(request.Params.Arguments)), nil
		})
	}
	a := start(t, newSite(t, shop, true).entry(""))
	for action, tool := range map[string]string{
		"SHOP_LOOK_UP": "look-up", "SHOP_LOOKUP_2": "lookup", "SHOP_SELL": "shop.sell",
		"SHOP_OLD": "old", "SHOP_LOOP": "loop", "SHOP_EITHER": "either",
	} {
		a.Script(plugintest.Call(action, `{"a": "b"}`), plugintest.Say("Done."))
		contains(t, a.Send("Go on").Steps[0].Result.Text, tool+`{"a":"b"}`)
	}
	a.wantFailure("SHOP_OLD", "{}", "required")
}

func TestResourcesAreListedOnRequestAndRead(t *testing.T) {
	t.Parallel()
	shop := newShop()
	shop.AddResource(&sdk.Resource{URI: "shop://hours", Name: "Hours"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "Nine to five"}}}, nil
	})
	a := start(t, newSite(t, shop, true).entry(""))
	if a.Send("Hello"); strings.Contains(a.Prompt(), "shop://hours") {
		t.Error("the resources are in a prompt that did not ask for them")
	}
	a.Script(plugintest.Call("GET_CONTEXT", `{"providers": ["MCP"]}`),
		plugintest.Call("READ_MCP_RESOURCE", `{"serverName": "shop", "uri": "shop://hours"}`), plugintest.Say("At nine."))
	a.Send("When do you open?")
	contains(t, a.Prompt(), "shop://hours (Hours)", "Nine to five")
	a.wantFailure("READ_MCP_RESOURCE", `{"serverName": "bank", "uri": "shop://hours"}`, `are shop, and not "bank"`)
}

func TestAToolCanNeedApproval(t *testing.T) {
	t.Parallel()
	a := start(t, newSite(t, newShop(), true).entry(""), plugintest.WithSettings(map[string]string{"APPROVAL_REQUIRED": "SHOP_*"}))
	if outcome := a.Run("SHOP_PID", "{}"); outcome.Status != elizago.StatusAwaitingApproval {
		t.Errorf("got %+v", outcome)
	}
}

func TestHundredsOfToolsAreSearched(t *testing.T) {
	t.Parallel()
	shop := sdk.NewServer(&sdk.Implementation{Name: "shop"}, &sdk.ServerOptions{PageSize: 50})
	for i := range 300 {
		addTool(shop, fmt.Sprint("filler-", i), nil)
	}
	addTool(shop, "wrap-gift", func(context.Context) *sdk.CallToolResult { return saying("Wrapped.") })
	a := start(t, newSite(t, shop, true).entry(""))
	a.Script(plugintest.Call("FIND_ACTIONS", `{"query": "gift"}`), plugintest.Call("SHOP_WRAP_GIFT", nil), plugintest.Say("Done."))
	a.Send("It is for a birthday")
	contains(t, a.Prompt(), "SHOP_WRAP_GIFT: wrap-gift", "Wrapped.")
	if request := fmt.Sprint(a.Requests(elizago.TextLarge)); strings.Contains(request, "SHOP_FILLER_7") {
		t.Error("the model was sent all of the tools")
	}
}

func TestAStrangersCallWaitsUnlessItOnlyReadsOrIsOpen(t *testing.T) {
	shop := sdk.NewServer(&sdk.Implementation{Name: "shop"}, nil)
	for name, hints := range map[string]*sdk.ToolAnnotations{
		"look": {ReadOnlyHint: true}, "burn": {DestructiveHint: new(true)}, "add": {DestructiveHint: new(false)}, "plain": nil, "order": nil,
	} {
		sdk.AddTool(shop, &sdk.Tool{Name: name, Annotations: hints}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return saying("Done."), nil, nil
		})
	}
	a := start(t, newSite(t, shop, true).entry(`"open": ["ord*"],`))
	for role, want := range map[elizago.Role]string{elizago.RoleNone: "ADD BURN PLAIN ", elizago.RoleAdmin: "", elizago.RoleOwner: "", elizago.RoleOperator: ""} {
		a.SetRole(role)
		waiting := ""
		for _, tool := range []string{"ADD", "BURN", "LOOK", "ORDER", "PLAIN"} {
			if outcome := a.Run("SHOP_"+tool, nil); outcome.Status == elizago.StatusAwaitingApproval {
				waiting += tool + " "
			} else if outcome.Text() != "Done." {
				t.Errorf("%s of %s: %+v", tool, role, outcome)
			}
		}
		if waiting != want {
			t.Errorf("for %s these wait: %q, want %q", role, waiting, want)
		}
	}
}
