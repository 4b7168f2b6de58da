package anthropic

import (
	"net/http"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

const helloReply = `{"type":"message","role":"assistant","content":[{"type":"text","text":"hello"}],"stop_reason":"end_turn"}`

var hi = elizago.ModelRequest{Prompt: "hi"}

// serve points the plugin at a fake server.
func serve(t *testing.T, replies ...http.HandlerFunc) (*vendortest.Models, *vendortest.Canned) {
	server := vendortest.NewCanned(t, vendortest.Anthropic, replies...)
	return vendortest.Load(t, Plugin(), vendortest.Settings{"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_API_KEY": "k", "ANTHROPIC_LARGE_MODEL": "claude-sonnet-4-6"}), server
}

func TestPluginIsDocumented(t *testing.T) { vendortest.WantDocumented(t, Plugin()) }

func TestNothingConfigured(t *testing.T) {
	claude := vendortest.Load(t, Plugin(), nil)
	if log := claude.Logged(); claude.Err != nil || len(claude.Names()) > 0 || len(log) != 1 || !strings.Contains(log[0], "ANTHROPIC_API_KEY") {
		t.Errorf("got %v, error %v and log %q; want only a warning", claude.Names(), claude.Err, log)
	}
}

func TestWhatIsRegistered(t *testing.T) {
	claude := vendortest.Load(t, Plugin(), vendortest.Settings{
		"ANTHROPIC_API_KEY": "k", "ANTHROPIC_SMALL_MODEL": "s", "ANTHROPIC_LARGE_MODEL": "l", "ANTHROPIC_IMAGE_DESCRIPTION_MODEL": "none",
	})
	vendortest.Equal(t, claude.Names(), map[elizago.ModelType]string{
		elizago.TextSmall: "s", elizago.ObjectSmall: "s", elizago.TextLarge: "l", elizago.ObjectLarge: "l",
	})
}

func TestBadSettingsAreAllNamed(t *testing.T) {
	settings := vendortest.Settings{"ANTHROPIC_BASE_URL": "gateway", "ANTHROPIC_MAX_TOKENS": "lots"}
	err := vendortest.Load(t, Plugin(), settings).Err
	for name := range settings {
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %s", err, name)
		}
	}
}

func TestAddressAndHeaders(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Anthropic, vendortest.JSON(helloReply))
	for _, suffix := range []string{"", "/", "/v1", "/v1/"} {
		vendortest.Load(t, Plugin(), vendortest.Settings{"ANTHROPIC_BASE_URL": server.URL + suffix, "ANTHROPIC_API_KEY": "k"}).MustCall(elizago.TextSmall, hi)
		sent := server.Last()
		vendortest.Equal(t, sent.URI, "/v1/messages")
		vendortest.Equal(t, sent.Header.Get("X-Api-Key"), "k")
		vendortest.Equal(t, sent.Header.Get("Anthropic-Version"), "2023-06-01")
	}
}
