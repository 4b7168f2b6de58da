// Package child runs a Go plugin as a program of its own, so that it needs no
// custom binary and cannot take the server down with it.
//
// A program whose main calls [Serve] is loaded with --plugin and its folder or its
// executable. The plugin works as it does linked in, with two limits: values cross
// as JSON, and services stay in their process.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"

	"github.com/elizago/elizago"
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
