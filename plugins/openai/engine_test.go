package openai

import (
	"context"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/plugins/internal/modeltest"
	"github.com/elizago/elizago/plugintest"
)

func TestThroughTheEngine(t *testing.T) {
	type args struct {
		City string `json:"city"`
	}
	forecast := func(_ context.Context, _ *elizago.Turn, args args) (elizago.Result, error) {
		return elizago.Result{Text: "Rain in " + args.City}, nil
	}
	server := modeltest.NewVendor(t, vendortest.LlamaCPP,
		modeltest.JSON(`{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant",
			"tool_calls":[{"id":"c1","type":"function","function":{"name":"FORECAST","arguments":"{\"city\":\"Oslo\"}"}}]}}]}`),
		modeltest.JSON(helloReply))
	h := plugintest.New(t, Plugin(), plugintest.WithoutModel(),
		plugintest.WithCharacter(elizago.Character{Name: "Ada", Settings: map[string]any{"model": "big"}}),
		plugintest.WithSettings(modeltest.Settings{
			"OPENAI_BASE_URL": server.URL, "OPENAI_SMALL_MODEL": "small",
			"OPENAI_EMBEDDING_MODEL": "none", // The fake only chats.
		}),
		plugintest.WithPlugins(elizago.Plugin{Name: "weather", Actions: []elizago.Action{elizago.NewAction("FORECAST", "Look up a forecast", forecast)}}))

	for modelType, name := range map[elizago.ModelType]string{elizago.TextSmall: "small", elizago.TextLarge: "big"} {
		if models := h.Runtime.Models(modelType); len(models) != 1 || models[0].Name != name || models[0].Provider != "openai" {
			t.Fatalf("%s has the models %+v, want %s", modelType, models, name)
		}
	}

	if outcome := h.Send("Will it rain?"); outcome.Err != nil || outcome.Text() != "hello" {
		t.Fatalf("got %q, %v", outcome.Text(), outcome.Err)
	}
	second := string(server.Requests()[1].Body)
	for _, want := range []string{`"tool_call_id":"c1"`, "Rain in Oslo"} {
		if !strings.Contains(second, want) {
			t.Errorf("the second request lacks %s:\n%s", want, second)
		}
	}
}
