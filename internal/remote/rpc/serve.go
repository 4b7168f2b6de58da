package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// servingKey marks a context with the id of the request that it serves.
type servingKey struct{ peer *Peer }

// Serving reports whether ctx comes from a request of the other side.
func (p *Peer) Serving(ctx context.Context) bool { return ctx.Value(servingKey{p}) != nil }

func (p *Peer) serve(f frame) {
	id := *f.ID
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unanswered++
	if p.unanswered > maxServing {
		p.Close(fmt.Errorf("it has more than %d requests open", maxServing))
	}
	p.hold(len(f.Params))
	if p.Err() != nil {
		return
	}
	ctx := context.Background()
	if parent := p.calls[f.Parent]; parent != nil {
		ctx = context.WithoutCancel(parent.ctx)
		if parent.nested == nil {
			parent.nested = map[int64]bool{}
		}
		parent.nested[id] = true
	}
	ctx, p.serving[id] = context.WithCancel(context.WithValue(ctx, servingKey{p}, id)) //nolint:gosec // The answer cancels it.
	go p.answer(ctx, id, f)
}

func (p *Peer) answer(ctx context.Context, id int64, f frame) {
	var deferred []func()
	defer func() {
		for _, run := range deferred {
			run()
		}
		p.stopServing(id)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.unanswered--
		p.hold(-len(f.Params))
	}()
	defer context.AfterFunc(p.life, func() { p.stopServing(id) })()
	stream := func(data any) {
		_ = p.Notify(ctx, "stream", map[string]any{"id": id, "data": data}) // The response says how it ended.
	}
	result, err := p.handle(ctx, Request{f.Method, f.Params, stream, func(run func()) { deferred = append(deferred, run) }})
	var line []byte
	if err == nil {
		line, err = encode(fmt.Sprintf(`"id":%d,"result":`, id), result)
	}
	if err != nil {
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			failure = &Error{Code: CodeFailed, Message: err.Error()}
		}
		line, err = encode(fmt.Sprintf(`"id":%d,"error":`, id), failure)
		if err != nil {
			p.Close(err)
			return
		}
	}
	p.sendAnswer(line)
}

func (p *Peer) handle(ctx context.Context, request Request) (result any, err error) {
	defer func() {
		if value := recover(); value != nil {
			slog.Error("panic", "method", request.Method, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return p.handler.Serve(ctx, request)
}

func (p *Peer) stopServing(id int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel := p.serving[id]; cancel != nil {
		cancel()
		delete(p.serving, id)
	}
}
