package engine_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/plugins/bootstrap"
)

// BenchmarkTurn takes plain, streamed turns in 32 rooms at once, on SQLite, for an agent that has secrets to mask.
func BenchmarkTurn(b *testing.B) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx, env := b.Context(), settings.Environment{"A_KEY": "sk-proj-Ab3dEf6hIj9lMn2pQr5t", "B_TOKEN": "123456:AAEhBOweik6ad9r", "C_PASSWORD": "p@ss/w0rd+"}
	data, err := engine.OpenInstallation(ctx, b.TempDir(), env)
	check(err)
	model := elizago.Model{Type: elizago.TextLarge, Chat: true, Handler: say("That depends on what you want to do next.").asHandler}
	agent, err := engine.Start(ctx, engine.Config{
		Character: elizago.Character{Name: "Ada"}, Plugins: []elizago.Plugin{bootstrap.Plugin(), {Name: "model", Models: []elizago.Model{model}}},
		Env: env, Installation: data, Logger: slog.New(slog.DiscardHandler),
	})
	check(err)
	b.ReportAllocs()
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		room := elizago.Room{ID: elizago.NewID(), Type: elizago.RoomDM}
		check(agent.Connect(ctx, elizago.Connection{Entity: user, Room: room}))
		for pb.Next() {
			incoming := message(room, "What should I do today?")
			incoming.Stream = true
			run, err := agent.Submit(ctx, incoming)
			check(err)
			outcome, err := run.Wait(ctx)
			check(errors.Join(err, outcome.Err))
		}
	})
	check(errors.Join(agent.Stop(ctx), data.Close()))
}

func (a answer) asHandler(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	return a(ctx, request)
}
