//go:build linux

// Ledger is Elizago with two actions that have a side effect: each tells a witness that it ran.
// One is linked in. The other is served by the same program, as a child, if its name says so.
package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/child"
	"github.com/elizago/elizago/cli"
)

func main() {
	if strings.HasSuffix(os.Args[0], "child") {
		child.Serve(plugin("CREDIT"))
		return
	}
	cli.Main(plugin("DEBIT"))
}

type entry struct {
	Key string `json:"key"`
}

func plugin(action string) elizago.Plugin {
	book := func(ctx context.Context, turn *elizago.Turn, args entry) (elizago.Result, error) {
		url := fmt.Sprintf("%s/effects/%s/%s/%d", turn.Runtime.Setting("OPENAI_BASE_URL"), action, args.Key, os.Getpid())
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
		if err != nil {
			return elizago.Result{}, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return elizago.Result{}, err
		}
		if response.Header.Get("Flood") != "" {
			flood(ctx, turn.Runtime.Store())
		}
		return elizago.Result{Text: "Booked."}, response.Body.Close()
	}
	return elizago.Plugin{Name: strings.ToLower(action), Actions: []elizago.Action{elizago.NewAction(action, "Book an entry", book)}}
}

// flood asks for one value of 4 MB 2,000 times, and freezes the process once the answers have begun to come.
func flood(ctx context.Context, store elizago.Store) {
	const requests = 2000
	if store.PutCache(ctx, "large", []byte(`"`+strings.Repeat("x", 4<<20)+`"`)) != nil {
		return
	}
	answered := make(chan error, requests)
	for range requests {
		go func() {
			_, err := store.Cache(ctx, "large")
			answered <- err
		}()
	}
	for range 4 {
		<-answered
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // If it fails, the test waits in vain for this process to be ended.
}
