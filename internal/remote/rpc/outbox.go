package rpc

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	sendQueue = 256
	// maxQueued is how many bytes may be queued. Senders wait for room.
	maxQueued = maxFrame
	// maxUnread is how many bytes of answers may wait for room, and maxWait is for
	// how long. The other side asked for them, so it has to read them.
	maxUnread = 4 * maxFrame
	maxWait   = 5 * time.Second
)

// outbox holds the lines that the other side has yet to read.
type outbox struct {
	lines  chan []byte
	room   *semaphore.Weighted
	unread atomic.Int64
}

// write has a goroutine of its own, so that a side that has stopped reading
// blocks no caller beyond its context.
func (p *Peer) write() {
	out := bufio.NewWriter(p.conn)
	for {
		select {
		case line := <-p.outbox.lines:
			_, err := out.Write(line)
			if err == nil && len(p.outbox.lines) == 0 {
				err = out.Flush()
			}
			p.outbox.room.Release(int64(len(line)))
			if err != nil {
				p.Close(io.EOF)
			}
		case <-p.life.Done():
			return
		}
	}
}

func (p *Peer) send(ctx context.Context, line []byte) error {
	if err := p.reserve(ctx, line); err != nil {
		return err
	}
	return p.enqueue(ctx, line)
}

// sendAnswer ends the connection if the other side lets answers pile up.
func (p *Peer) sendAnswer(line []byte) {
	size := int64(len(line))
	if !p.outbox.room.TryAcquire(size) {
		defer p.outbox.unread.Add(-size)
		ctx, cancel := context.WithTimeout(p.life, maxWait)
		defer cancel()
		if p.outbox.unread.Add(size) > maxUnread || p.reserve(ctx, line) != nil {
			p.Close(fmt.Errorf("it left more than %d MiB of answers unread", maxQueued>>20))
			return
		}
	}
	_ = p.enqueue(p.life, line) // It fails only if the connection has closed.
}

func (p *Peer) reserve(ctx context.Context, line []byte) error {
	if p.outbox.room.TryAcquire(int64(len(line))) {
		return nil
	}
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	if p.outbox.room.Acquire(waiting, int64(len(line))) != nil {
		return cmp.Or(p.Err(), ctx.Err())
	}
	return nil
}

func (p *Peer) enqueue(ctx context.Context, line []byte) error {
	select {
	case p.outbox.lines <- line:
		return nil
	case <-p.life.Done():
		return p.Err()
	case <-ctx.Done():
		p.outbox.room.Release(int64(len(line)))
		return ctx.Err()
	}
}
