package anthropic

import (
	"net/http"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/plugins/internal/modeltest"
)

const helloReply = `{"type":"message","role":"assistant","content":[{"type":"text","text":"hello"}],"stop_reason":"end_turn"}`

var hi = elizago.ModelRequest{Prompt: "hi"}

// serve points the plugin at a fake server.
func serve(t *testing.T, replies ...http.HandlerFunc) (*modeltest.Models, *modeltest.Server) {
	server := modeltest.NewVendor(t, vendortest.Anthropic, replies...)
	return modeltest.Load(t, models, modeltest.Settings{"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_API_KEY": "k", "ANTHROPIC_LARGE_MODEL": "claude-sonnet-4-6"}), server
}

func TestPluginIsDocumented(t *testing.T) { modeltest.WantDocumented(t, Plugin()) }

func TestNothingConfigured(t *testing.T) {
	claude := modeltest.Load(t, models, nil)
	if log := claude.Logged(); claude.Err != nil || len(claude.Names()) > 0 || len(log) != 1 || !strings.Contains(log[0], "ANTHROPIC_API_KEY") {
		t.Errorf("got %v, error %v and log %q; want only a warning", claude.Names(), claude.Err, log)
	}
}

func TestWhatIsRegistered(t *testing.T) {
	claude := modeltest.Load(t, models, modeltest.Settings{
		"ANTHROPIC_API_KEY": "k", "ANTHROPIC_SMALL_MODEL": "s", "ANTHROPIC_LARGE_MODEL": "l", "ANTHROPIC_IMAGE_DESCRIPTION_MODEL": "none",
	})
	modeltest.Equal(t, claude.Names(), map[elizago.ModelType]string{
		elizago.TextSmall: "s", elizago.ObjectSmall: "s", elizago.TextLarge: "l", elizago.ObjectLarge: "l",
	})
}

func TestBadSettingsAreAllNamed(t *testing.T) {
	settings := modeltest.Settings{"ANTHROPIC_BASE_URL": "gateway", "ANTHROPIC_MAX_TOKENS": "lots"}
	err := modeltest.Load(t, models, settings).Err
	for name := range settings {
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %s", err, name)
		}
	}
}

func TestAddressAndHeaders(t *testing.T) {
	server := modeltest.NewVendor(t, vendortest.Anthropic, modeltest.JSON(helloReply))
	for _, suffix := range []string{"", "/", "/v1", "/v1/"} {
		modeltest.Load(t, models, modeltest.Settings{"ANTHROPIC_BASE_URL": server.URL + suffix, "ANTHROPIC_API_KEY": "k"}).MustCall(elizago.TextSmall, hi)
		sent := server.Last()
		modeltest.Equal(t, sent.URI, "/v1/messages")
		modeltest.Equal(t, sent.Header.Get("X-Api-Key"), "k")
		modeltest.Equal(t, sent.Header.Get("Anthropic-Version"), "2023-06-01")
	}
}
