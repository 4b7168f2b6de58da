// Package e2e tests the command line as a process, against a fake model server.
package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/child"
	"github.com/elizago/elizago/cli"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/plugins/knowledge"
	"github.com/elizago/elizago/plugins/mcp"
)

// The test binary doubles as elizago, so that the race detector watches it too.
func TestMain(m *testing.M) {
	if os.Getenv("GORACE") == "" {
		_ = os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
	}
	programs := map[string]func(){
		"elizago":           func() { cli.Main(probe()) },
		"elizago-conform":   func() { cli.Main(conformance()) },
		"conformance-child": func() { child.Serve(conformance()) },
		"elizago-keyed":     consoleProgram,
		"elizago-bank":      func() { cli.Main(bank()) },
		"bank-child":        func() { child.Serve(bank()) },
		"elizago-mcp":       func() { cli.Main(probe(), mcp.Plugin()) },
		"elizago-doctor":    doctorProgram,
		"elizago-front":     func() { cli.Main(frontEndPlugin()) },
		"elizago-pages":     func() { cli.Main(pagesPlugin("pages"), pagesPlugin("v1"), pagesPlugin("media")) },
		"pages-child":       func() { child.Serve(pagesPlugin("pages")) },
		"elizago-tally":     func() { cli.Main(tally()) },
		"elizago-beacon":    func() { cli.Main(probe(), beacon()) },
		"elizago-careless":  func() { cli.Main(careless()) },
		"vault-child":       func() { child.Serve(vault()) },
		"elizago-judge":     func() { cli.Main(judge()) },
		"rogue-child":       rogue,
		"unruly-child":      func() { child.Serve(unruly()) },
		"nosy-child":        func() { child.Serve(nosy()) },
		"elizago-libraries": func() { cli.Main(mcp.Plugin(), knowledge.Plugin()) },
	}
	testscript.Main(suite{pgtest.Suite{M: m}}, programs)
}

// shortTests are all that -short runs here, unless -run names others. Each process that a test starts takes time.
const shortTests = "^Test(HTTPTransport|SSETransport|ChannelOnEveryTransport|AKilledTurnIsAnsweredOnce|CreateProjectAndCharacter)$"

// suite is this package's tests, narrowed by -short.
type suite struct{ pgtest.Suite }

func (s suite) Run() int {
	flag.Parse()
	if run := flag.Lookup("test.run").Value; testing.Short() && run.String() == "" {
		_ = run.Set(shortTests) // Any text will do for it.
	}
	return s.Suite.Run()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("MODEL", newModel(t).URL+"/v1")
			return nil
		},
	})
}

type payArgs struct {
	To     string `json:"to"`
	Amount int    `json:"amount,omitempty"`
}

func probe() elizago.Plugin {
	greet := func(w http.ResponseWriter, r *http.Request, rt elizago.Runtime) {
		fmt.Fprintf(w, "%s greets %s", rt.Character().Name, r.PathValue("name"))
	}
	return elizago.Plugin{
		Name: "probe",
		Init: func(_ context.Context, rt elizago.Runtime, _ map[string]string) error {
			if rt.Setting("PROBE_BROKEN").Bool() {
				return fmt.Errorf("cannot log in with %s", rt.Setting("PROBE_KEY"))
			}
			return nil
		},
		Actions: []elizago.Action{
			elizago.NewAction("PAY", "Pay someone", func(ctx context.Context, turn *elizago.Turn, args payArgs) (elizago.Result, error) {
				return elizago.Result{}, turn.Say(ctx, fmt.Sprintf("Paid %d to %s.", args.Amount, args.To))
			}),
			{Name: "CALL_OUT", Description: "Call the test, and wait for its answer", Handler: callOut},
			{Name: "PANIC", Handler: func(context.Context, *elizago.Turn, json.RawMessage) (elizago.Result, error) { panic("boom") }},
		},
		Routes: []elizago.Route{
			{Path: "/private/{name}", Handler: greet},
			{Path: "/public/{name}", Handler: greet, Public: true},
			{Path: "/panic", Handler: func(http.ResponseWriter, *http.Request, elizago.Runtime) { panic("boom") }},
		},
	}
}

func callOut(ctx context.Context, turn *elizago.Turn, _ json.RawMessage) (elizago.Result, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, turn.Runtime.Setting("OPENAI_BASE_URL").String()+"/effect", nil)
	if err != nil {
		return elizago.Result{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return elizago.Result{}, err
	}
	return elizago.Result{}, response.Body.Close()
}
