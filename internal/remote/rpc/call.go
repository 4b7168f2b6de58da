package rpc

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/feed"
)

// call is a request of ours that awaits its answer.
type call struct {
	ctx context.Context
	// nested holds the ids of the requests that are being served on its behalf.
	nested map[int64]bool

	pieces   feed.Feed[json.RawMessage]
	streamed int
	answer   chan frame
}

// Call sends a request, and decodes the answer into result unless that is nil.
// OnStream, which may be nil, runs on the caller's goroutine.
func (p *Peer) Call(ctx context.Context, method string, params, result any, onStream func(json.RawMessage)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c := &call{ctx: ctx, answer: make(chan frame, 1)}
	id := p.open(c)
	defer p.forget(id, c)

	members := fmt.Sprintf(`"id":%d,"method":%q,`, id, method)
	if parent, ok := ctx.Value(servingKey{p}).(int64); ok {
		members += fmt.Sprintf(`"parent":%d,`, parent)
	}
	line, err := encode(members+`"params":`, params)
	if err == nil {
		err = p.send(ctx, line)
	}
	if err != nil {
		return err
	}
	answer, err := p.await(c, onStream)
	if err != nil {
		p.abandon(id, c)
		return err
	}
	return answer.decode(method, result)
}

// abandon cancels a call on the other side, and what that side has asked of us
// for it. The requests of a call that was answered go on: a plugin need not wait for them.
func (p *Peer) abandon(id int64, c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.calls, id)
	for nested := range c.nested {
		if cancel := p.serving[nested]; cancel != nil {
			cancel()
		}
	}
	go p.Notify(p.life, "cancel", reference{ID: id}) //nolint:errcheck // It fails only if the connection has closed.
}

func (p *Peer) await(c *call, onStream func(json.RawMessage)) (frame, error) {
	if onStream != nil {
		defer context.AfterFunc(p.life, c.pieces.Close)()
		for piece := range c.pieces.Follow(c.ctx) {
			onStream(piece)
		}
	}
	select {
	case answer := <-c.answer:
		return answer, nil
	case <-c.ctx.Done():
		return frame{}, c.ctx.Err()
	case <-p.life.Done():
		if len(c.answer) > 0 { // It answered, and then left.
			return <-c.answer, nil
		}
		return frame{}, p.Err()
	}
}

func (f frame) decode(method string, result any) error {
	if f.Error != nil {
		return f.Error
	}
	if result == nil || len(f.Result) == 0 {
		return nil
	}
	if err := jsonx.Unmarshal(f.Result, result); err != nil {
		return fmt.Errorf("the answer to %s cannot be read: %w", method, err)
	}
	return nil
}

func (p *Peer) open(c *call) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	p.calls[p.lastID] = c
	return p.lastID
}

func (p *Peer) forget(id int64, c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.calls, id)
	p.hold(-c.streamed)
}

func (p *Peer) take(id int64) *call {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.calls[id]
	delete(p.calls, id)
	return c
}

// answered ignores the answer to a call that was given up.
func (p *Peer) answered(f frame) {
	if c := p.take(*f.ID); c != nil {
		c.answer <- f
		c.pieces.Close()
	}
}

func (p *Peer) streamed(piece reference) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.calls[piece.ID]
	if c == nil {
		return nil
	}
	const overhead = 32 // So that empty pieces count too.
	c.streamed += len(piece.Data) + overhead
	p.hold(len(piece.Data) + overhead)
	if c.streamed > maxFrame {
		return fmt.Errorf("one answer streamed more than %d MiB", maxFrame>>20)
	}
	c.pieces.Add(piece.Data)
	return nil
}
