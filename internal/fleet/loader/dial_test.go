package loader

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/child"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/wire"
	"github.com/elizago/elizago/plugintest"
)

// The test binary doubles as a Go child, whose one test dials the address in TARGET.
func TestMain(m *testing.M) {
	if os.Getenv(wire.PortVariable) != "" {
		child.Serve(elizago.Plugin{Name: "dialer", Tests: []elizago.Test{{Name: "dial", Run: func(ctx context.Context, rt elizago.Runtime) error {
			conn, err := rt.DialPublic(ctx, "tcp", rt.Setting("TARGET").String())
			if err != nil {
				return err
			}
			return conn.Close()
		}}}})
	}
	os.Exit(m.Run())
}

func TestOnlyTheOperatorAllowsAChildMoreNetworks(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	program, _ := filepath.Abs(os.Args[0])
	for _, test := range []struct{ operator, character string }{{operator: "127.0.0.1"}, {character: "127.0.0.1"}} {
		children, err := Load(t.Context(), Request{
			Character: elizago.Character{Name: "Tester", Settings: map[string]any{"TARGET": listener.Addr().String(), fetch.Setting: test.character}},
			Required:  []string{program}, Env: settings.Environment{fetch.Setting: test.operator}, Server: sandbox.Server{DataDir: t.TempDir()}, Logger: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(children.Close)
		plugin := children.Plugins[0]
		if err := plugin.Tests[0].Run(t.Context(), plugintest.New(t, plugin).Runtime); (err == nil) != (test.operator != "") {
			t.Errorf("%+v: %v", test, err)
		}
	}
}
