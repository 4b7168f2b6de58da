package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type serveFunc func(ctx context.Context, self *Peer, request Request) (any, error)

type handler struct {
	self  *Peer
	serve serveFunc
}

func (h *handler) Serve(ctx context.Context, request Request) (any, error) {
	return h.serve(ctx, h.self, request)
}

func (*handler) Notified(string, json.RawMessage) {}

func start(t *testing.T, conn net.Conn, serve serveFunc) *Peer {
	h := &handler{serve: serve}
	h.self = New(conn, h)
	go h.self.Run() //nolint:errcheck // Tests look at Err.
	t.Cleanup(func() { h.self.Close(io.EOF) })
	return h.self
}

// both runs a test on two peers with one handler. A goroutine that is left over fails it.
func both(t *testing.T, serve serveFunc, test func(t *testing.T, a, b *Peer)) {
	synctest.Test(t, func(t *testing.T) {
		left, right := net.Pipe()
		test(t, start(t, left, serve), start(t, right, serve))
	})
}

type key struct{}

func TestCallsNestAndKeepTheirContext(t *testing.T) {
	countDown := func(ctx context.Context, self *Peer, request Request) (result any, err error) {
		var n int
		if err := json.Unmarshal(request.Params, &n); err != nil || n == 0 {
			return ctx.Value(key{}), err
		}
		err = self.Call(ctx, "down", n-1, &result, nil)
		return result, err
	}
	both(t, countDown, func(t *testing.T, a, _ *Peer) {
		var got string
		if err := a.Call(context.WithValue(t.Context(), key{}, "mine"), "down", 51, &got, nil); err != nil || got != "mine" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestCancellingReachesEveryNestedCall(t *testing.T) {
	ended := make(chan string, 2)
	wait := func(ctx context.Context, self *Peer, request Request) (any, error) {
		if request.Method == "outer" {
			// Even a plugin that drops the cancellation has its request cancelled with its parent.
			_ = self.Call(context.WithoutCancel(ctx), "inner", nil, nil, nil)
		}
		<-ctx.Done()
		ended <- request.Method
		return nil, ctx.Err()
	}
	both(t, wait, func(t *testing.T, a, _ *Peer) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { synctest.Wait(); cancel() }()
		if err := a.Call(ctx, "outer", nil, nil, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		synctest.Wait()
		if len(ended) != 2 {
			t.Errorf("%d of 2 handlers ended", len(ended))
		}
	})
}

func TestPiecesComeInOrderAndTheirReaderMayCall(t *testing.T) {
	spell := func(_ context.Context, _ *Peer, request Request) (any, error) {
		if request.Method == "spell" {
			for n := range 1000 {
				request.Stream(n % 10)
			}
		}
		return nil, nil
	}
	both(t, spell, func(t *testing.T, a, _ *Peer) {
		var got strings.Builder
		err := a.Call(t.Context(), "spell", nil, nil, func(piece json.RawMessage) {
			if a.Call(t.Context(), "other", nil, nil, nil) == nil {
				got.Write(piece)
			}
		})
		if err != nil || got.String() != strings.Repeat("0123456789", 100) {
			t.Errorf("got %s, %v", &got, err)
		}
	})
}

func TestAFailureCostsOneCall(t *testing.T) {
	misbehave := func(_ context.Context, _ *Peer, request Request) (any, error) {
		switch request.Method {
		case "panic":
			panic("boom")
		case "unencodable":
			return func() {}, nil
		}
		return "fine", nil
	}
	both(t, misbehave, func(t *testing.T, a, _ *Peer) {
		var number int
		for method, want := range map[string]string{"panic": "panic: boom", "unencodable": "unsupported type", "mistyped": "cannot be read"} {
			if err := a.Call(t.Context(), method, nil, &number, nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v", method, err)
			}
		}
		if err := a.Call(t.Context(), "next", nil, nil, nil); err != nil {
			t.Error(err)
		}
	})
}

func TestClosingEndsCallsAndHandlers(t *testing.T) {
	wait := func(ctx context.Context, _ *Peer, _ Request) (any, error) { <-ctx.Done(); return nil, nil }
	both(t, wait, func(t *testing.T, a, b *Peer) {
		go func() { synctest.Wait(); b.Close(io.EOF) }()
		if err := a.Call(t.Context(), "wait", nil, nil, func(json.RawMessage) {}); !errors.Is(err, ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

type script struct{ io.Reader }

func (script) Write(data []byte) (int, error) { return len(data), nil }
func (script) Close() error                   { return nil }

func FuzzFrames(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"parent":1,"method":"m","params":[]}`)
	f.Add(`{"jsonrpc":"2.0","method":"stream","params":{"id":1,"data":1}}` + "\n" + `{"jsonrpc":"2.0","id":7,"error":{}}`)
	f.Add(`{"jsonrpc":"2.0","id":"one"}`)
	f.Add(`hello?`)
	f.Fuzz(func(t *testing.T, input string) {
		echo := &handler{serve: func(_ context.Context, _ *Peer, request Request) (any, error) { return request.Params, nil }}
		err := New(script{strings.NewReader(input)}, echo).Run()
		if first, _, _ := strings.Cut(input, "\n"); !errors.Is(err, ErrClosed) || input != "" && !json.Valid([]byte(first)) && errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheBytesInFlightAreLimited(t *testing.T) {
	large := json.RawMessage(`"` + strings.Repeat("x", 8<<20) + `"`)
	serve := func(ctx context.Context, _ *Peer, request Request) (any, error) {
		if request.Method == "wait" {
			<-ctx.Done()
		}
		return nil, nil
	}
	t.Run("requests", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			left, right := net.Pipe()
			peer := start(t, left, serve)
			peer.mu.Lock()
			peer.held = maxHeld - 2*len(large) // As if it had sent that much, which would only take longer.
			peer.mu.Unlock()
			go io.Copy(io.Discard, right) //nolint:errcheck // It ends with the pipe.
			for id, method := range []string{"quick", "quick", "wait", "wait", "wait"} {
				if peer.Err() != nil {
					t.Fatalf("closed before request %d: %v", id, peer.Err())
				}
				fmt.Fprintf(right, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, large)
				synctest.Wait()
			}
			if err := peer.Err(); err == nil || !strings.Contains(err.Error(), "256 MiB of requests") {
				t.Errorf("got %v", err)
			}
		})
	})
	t.Run("answers", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			left, _ := net.Pipe() // Nobody reads.
			peer := start(t, left, serve)
			for range maxQueued / len(large) {
				peer.sendAnswer(large)
			}
			// A call of our own only waits: the other side did not ask for it.
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			if err := peer.send(ctx, large); !errors.Is(err, context.DeadlineExceeded) || peer.Err() != nil {
				t.Fatalf("got %v and %v", err, peer.Err())
			}
			peer.sendAnswer(large)
			if err := peer.Err(); err == nil || !strings.Contains(err.Error(), "64 MiB of answers unread") {
				t.Errorf("got %v", err)
			}
		})
	})
}
