package plugintest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

type echoArgs struct {
	Text string `json:"text"`
}

var echo = elizago.Plugin{
	Name: "echo",
	Actions: []elizago.Action{elizago.NewAction("ECHO", "Repeat a text",
		func(ctx context.Context, turn *elizago.Turn, args echoArgs) (elizago.Result, error) {
			return elizago.Result{}, turn.Say(ctx, args.Text)
		})},
}

func wantText(t *testing.T, outcome elizago.Outcome, want string) {
	t.Helper()
	if outcome.Err != nil || outcome.Text() != want {
		t.Errorf("got %q, %v; want %q", outcome.Text(), outcome.Err, want)
	}
}

func TestRunNeedsNoModel(t *testing.T) {
	h := plugintest.New(t, echo, plugintest.WithoutModel())
	wantText(t, h.Run("ECHO", echoArgs{"a value"}), "a value")
	wantText(t, h.Run("ECHO", `{"text": "JSON text"}`), "JSON text")
	if got := h.Send("Hello"); !errors.Is(got.Err, elizago.ErrNoModel) {
		t.Errorf("a message gave %q, %v; want ErrNoModel", got.Text(), got.Err)
	}
}

func TestSendWaitsForEvaluators(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "notes", Evaluators: []elizago.Evaluator{{
		Name: "NOTE",
		Handler: func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
			return elizago.Result{}, turn.Runtime.Store().PutCache(ctx, "noted", []byte("true"))
		},
	}}})
	h.Send("Hello")
	if _, err := h.Runtime.Store().Cache(t.Context(), "noted"); err != nil {
		t.Error(err)
	}
}

func TestTheProcessEnvironmentIsNotRead(t *testing.T) {
	t.Setenv("TOKEN", "from the process")
	needy := elizago.Plugin{Name: "needy", Parameters: []elizago.Parameter{{Name: "TOKEN", Required: true}}}
	if _, err := plugintest.Start(t, needy); err == nil || !strings.Contains(err.Error(), "TOKEN") {
		t.Errorf("got %v, want TOKEN named as missing", err)
	}
}

func TestWithPluginsMeetsDependencies(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "dependent", Dependencies: []string{"echo"}}, plugintest.WithPlugins(echo))
	wantText(t, h.Run("ECHO", echoArgs{"loaded"}), "loaded")
}

func TestWithDataDirOutlivesAHarness(t *testing.T) {
	dir := plugintest.WithDataDir(t.TempDir())
	before := plugintest.New(t, echo, dir)
	before.Send("The password is swordfish")
	before.Stop()

	after := plugintest.New(t, echo, dir)
	after.Send("What is the password?")
	if prompt := after.Prompt(); !strings.Contains(prompt, "swordfish") {
		t.Errorf("the history is gone:\n%s", prompt)
	}
}

func TestRunTestsGivesEachTestItsOwnAgent(t *testing.T) {
	ran := 0
	test := elizago.Test{Name: "leaves a mark", Run: func(ctx context.Context, rt elizago.Runtime) error {
		ran++
		if _, err := rt.Store().Cache(ctx, "mark"); !errors.Is(err, elizago.ErrNotFound) {
			return errors.New("another test's mark is here")
		}
		return rt.Store().PutCache(ctx, "mark", []byte("true"))
	}}
	plugintest.RunTests(t, elizago.Plugin{Name: "marks", Tests: slices.Repeat([]elizago.Test{test}, 2)})
	if ran != 2 {
		t.Errorf("%d tests ran, want 2", ran)
	}
}

func TestServeReachesRoutes(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "weather", Routes: []elizago.Route{{
		Path: "/cities/{name}",
		Handler: func(w http.ResponseWriter, r *http.Request, _ elizago.Runtime) {
			fmt.Fprint(w, "Rain in ", r.PathValue("name"))
		},
	}}})
	if got := h.Serve(httptest.NewRequest(http.MethodGet, "/weather/cities/Oslo", nil)).Body.String(); got != "Rain in Oslo" {
		t.Errorf("the route answered %q", got)
	}
	if got := h.Serve(httptest.NewRequest(http.MethodGet, "/weather/rivers", nil)).Code; got != http.StatusNotFound {
		t.Errorf("an unknown path gave %d", got)
	}
}

func TestAGatedActionIsTestedBothWays(t *testing.T) {
	refundOrder := func(context.Context, *elizago.Turn, struct{}) (elizago.Result, error) { return elizago.Result{}, nil }
	refund := elizago.NewAction("REFUND", "Refund an order", refundOrder)
	refund.Role = elizago.RoleAdmin
	h := plugintest.New(t, elizago.Plugin{Name: "shop", Actions: []elizago.Action{refund}})
	if err := h.Run("REFUND", nil).Err; err != nil {
		t.Error(err)
	}

	h.SetRole(elizago.RoleNone)
	if h.Run("REFUND", nil).Err == nil {
		t.Error("a stranger got a refund")
	}
	h.SetRole(elizago.RoleAdmin)
	if err := h.Run("REFUND", nil).Err; err != nil {
		t.Error(err)
	}
}
