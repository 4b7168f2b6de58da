// Package child runs a Go plugin as a program of its own, so that it needs no
// custom binary and cannot take the server down with it.
//
// A program whose main calls [Serve] is loaded with --plugin and its folder or its
// executable. The plugin works as it does linked in, with two limits: values cross
// as JSON, and services stay in their process.
package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/rpc"
	"github.com/elizago/elizago/internal/remote/wire"
)

// Serve offers the plugin to the Elizago that started this program, and exits when that hangs up.
func Serve(plugin elizago.Plugin) {
	if err := serve(plugin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(plugin elizago.Plugin) error {
	port, token := os.Getenv(wire.PortVariable), os.Getenv(wire.TokenVariable)
	if port == "" {
		return fmt.Errorf("this is the Elizago plugin %q; run it with: elizago chat --plugin %s", plugin.Name, os.Args[0])
	}
	signal.Ignore(os.Interrupt)                     // The host stops us once its turns have ended.
	conn, err := net.Dial("tcp", "127.0.0.1:"+port) //nolint:gosec // Always loopback.
	if err := errors.Join(err, os.Unsetenv(wire.PortVariable), os.Unsetenv(wire.TokenVariable)); err != nil {
		return err
	}
	rt := &runtime{plugin: plugin, token: token}
	rt.peer, rt.Call = rpc.New(conn, server{rt}), rt.call
	if err := rt.peer.Notify(context.Background(), "hello", wire.Hello{Protocol: wire.Version, Token: token}); err != nil {
		return err
	}
	if err := rt.peer.Run(); !errors.Is(err, io.EOF) {
		return err
	}
	return server{rt}.closeStore()
}

// server answers the host. It is apart from runtime, which the plugin gets to see.
type server struct{ *runtime }

func (s server) Serve(ctx context.Context, request rpc.Request) (any, error) {
	return wire.Answer(ctx, s.method(request.Method), request)
}

func (s server) Notified(method string, params json.RawMessage) {
	var (
		mirror   wire.Mirror
		released wire.Delivery
		shared   wire.Shared
	)
	switch {
	case method == "mirror" && json.Unmarshal(params, &mirror) == nil:
		s.adopt(mirror)
	case method == "release" && json.Unmarshal(params, &released) == nil:
		s.callbacks.Delete(released.Handle)
	case method == "share" && jsonx.Unmarshal(params, &shared) == nil:
		s.bases.Store(shared.Ref, shared.State)
	case method == "unshare" && json.Unmarshal(params, &shared) == nil:
		s.bases.Delete(shared.Ref)
	}
}

func (s server) method(name string) wire.Method {
	switch name {
	case "load":
		return wire.With(s.load)
	case "openStore":
		return wire.With(s.openStore)
	case "init":
		return wire.Does(s.init)
	case "start":
		return wire.Does(func(ctx context.Context, _ struct{}) error {
			return s.addAll(ctx, elizago.Plugin{Services: s.plugin.Services}.Components())
		})
	case "stop":
		return wire.Does(s.stop)
	case "ping":
		return wire.Does(func(context.Context, struct{}) error { return nil })
	case "listen":
		return wire.With(s.listen)
	case "test":
		return wire.Does(s.test)
	case "deliver":
		return wire.Does(s.deliver)
	case "validate", "act", "provide", "evaluate", "model", "event", "send", "work":
		return wire.Streaming(func(ctx context.Context, in wire.Invocation, stream func(any)) (any, error) {
			in.Method = name
			if in.Turn != nil && in.Turn.Base != 0 {
				base, kept := s.bases.Load(in.Turn.Base)
				if !kept {
					return nil, context.Canceled // The host releases a state only for a call that it has given up.
				}
				in.Turn.Over(base.(elizago.State))
			}
			return wire.Invoke(ctx, s.runtime, s.own.find(in.ID), in, stream)
		})
	}
	return wire.StoreMethod(s.ownStore(), name)
}

func (s server) load(_ context.Context, in wire.Load) (wire.Loaded, error) {
	p := s.plugin
	s.settings = settings.New(elizago.Character{Settings: in.Settings}, nil, p)
	s.granted = settings.New(elizago.Character{Settings: in.OperatorSettings}, nil, p)
	character := in.Character
	character.ID, character.Secrets, character.Settings = in.AgentID, nil, settings.New(character, nil).Plain()
	s.mirror.Store(&mirror{wire.Mirror{Character: character}, make(chan struct{})})
	s.logger = slog.New(logHandler{peer: s.peer, debug: s.Setting("LOG_LEVEL").String() == "debug"})

	manifest := wire.Manifest{
		Name: p.Name, Description: p.Description, Dependencies: p.Dependencies, Priority: p.Priority,
		Parameters: p.Parameters, Config: p.Config, Store: p.OpenStore != nil,
		Singleton: slices.ContainsFunc(p.Services, func(service elizago.Service) bool { return service.Singleton }),
		// All of a child's services start on the one node, so turns must need none of them.
		Background: !slices.ContainsFunc(p.Services, func(service elizago.Service) bool { return !service.Background }),
	}
	for _, model := range p.Models {
		manifest.Models = append(manifest.Models, model.Type)
	}
	for _, test := range p.Tests {
		manifest.Tests = append(manifest.Tests, test.Name)
	}
	return wire.Loaded{Plugins: []wire.Manifest{manifest}}, nil
}

func (s server) openStore(ctx context.Context, _ wire.PluginCall) (wire.Abilities, error) {
	store, err := s.plugin.OpenStore(ctx, s.runtime)
	if err == nil {
		s.store.Store(&store)
	}
	return wire.AbilitiesOf(store), err
}

func (s server) ownStore() elizago.Store {
	if store := s.store.Load(); store != nil {
		return *store
	}
	return nil
}

func (s server) init(ctx context.Context, in wire.PluginCall) error {
	p := s.plugin
	if p.Init != nil {
		if err := p.Init(ctx, s.runtime, in.Config); err != nil {
			return err
		}
	}
	p.Services = nil // They start when the host says so.
	return s.addAll(ctx, p.Components())
}

func (s server) addAll(ctx context.Context, components []elizago.Component) error {
	_, err := s.Add(ctx, components...)
	return err
}

func (s server) stop(ctx context.Context, _ struct{}) error {
	return stopServices(ctx, s.own.all())
}

// closeStore comes last of all, as other plugins use the store until they have stopped.
func (s server) closeStore() error {
	if closer, ok := s.ownStore().(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (s server) test(ctx context.Context, in wire.PluginCall) error {
	for _, test := range s.plugin.Tests {
		if test.Name == in.Name {
			return test.Run(ctx, s.runtime)
		}
	}
	return fmt.Errorf("test %s: %w", in.Name, elizago.ErrNotFound)
}

func (s server) deliver(ctx context.Context, in wire.Delivery) error {
	callback, ok := s.callbacks.Load(in.Handle)
	if !ok {
		return errors.New("the callback has been released")
	}
	return callback.(func(context.Context, elizago.Memory) error)(ctx, in.Message)
}
