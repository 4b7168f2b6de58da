package sqlite

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/elizago/elizago/internal/store"
)

// maxBatch bounds how long a write waits behind others in its commit.
const maxBatch = 256

var errClosed = errors.New("the database is closed")

// writer owns the only connection that writes. Writes that arrive while one
// commit syncs to disk share the next, so durability costs little under load.
type writer struct {
	pool   *pool
	health store.Health
	writes chan write
	stop   func()
	closed chan struct{}
	done   chan struct{}
	// beforeCommit, if set, has the last word in each transaction. Only a write may set it.
	beforeCommit func(tx *transaction) error
}

type write struct {
	apply  func(tx *transaction) error
	result chan error
}

// transaction is the writer's connection, between BEGIN and COMMIT.
type transaction struct {
	*pool
	effects []func()
}

// afterCommit runs effect if the transaction commits, before any of its writes returns.
func (tx *transaction) afterCommit(effect func()) { tx.effects = append(tx.effects, effect) }

func startWriter(p *pool) *writer {
	w := &writer{pool: p, writes: make(chan write), closed: make(chan struct{}), done: make(chan struct{})}
	w.stop = sync.OnceFunc(func() { close(w.closed) })
	go w.loop()
	return w
}

// do returns once apply's changes are on disk. Apply may run twice, so it must
// leave other effects to afterCommit. After it has begun, ctx no longer
// matters: the caller always learns whether the write happened.
func (w *writer) do(ctx context.Context, apply func(tx *transaction) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	result := make(chan error, 1)
	select {
	case w.writes <- write{apply, result}:
		return w.diagnose(<-result)
	case <-w.closed:
		return errClosed
	}
}

// exec runs one statement.
func (w *writer) exec(ctx context.Context, statement string, args ...any) error {
	return w.do(ctx, func(tx *transaction) error { return tx.exec(statement, args...) })
}

// repeat does one write after another while there is more, so that other writes get in between.
func (w *writer) repeat(ctx context.Context, apply func(tx *transaction) (more bool, err error)) (err error) {
	for more := true; more && err == nil; {
		err = w.do(ctx, func(tx *transaction) (err error) {
			more, err = apply(tx)
			return err
		})
	}
	return err
}

func (w *writer) loop() {
	defer close(w.done)
	for {
		select {
		case first := <-w.writes:
			w.commit(w.gather(first))
		case <-w.closed:
			return
		}
	}
}

func (w *writer) gather(first write) []write {
	// Under load this lets the goroutines that are about to write join in. When idle it costs nothing.
	runtime.Gosched()
	batch := []write{first}
	for len(batch) < maxBatch {
		select {
		case next := <-w.writes:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

func (w *writer) commit(batch []write) {
	err := w.transact(batch)
	for i, write := range batch {
		if err != nil && len(batch) > 1 {
			// One write's failure must not be that of its neighbours.
			write.result <- w.transact(batch[i : i+1])
		} else {
			write.result <- err
		}
	}
}

// transact uses plain statements, not sql.Tx: the pool has one connection and
// this goroutine is its only user.
func (w *writer) transact(batch []write) (err error) {
	if err := w.pool.exec("BEGIN IMMEDIATE"); err != nil {
		return fmt.Errorf("writing to the database: %w", err)
	}
	defer func() {
		if err != nil {
			_ = w.pool.exec("ROLLBACK") // After some errors SQLite has rolled back already.
		}
	}()
	tx := &transaction{pool: w.pool}
	for _, write := range batch {
		if err := write.apply(tx); err != nil {
			return err
		}
	}
	if w.beforeCommit != nil {
		if err := w.beforeCommit(tx); err != nil {
			return err
		}
	}
	if err := w.pool.exec("COMMIT"); err != nil {
		return fmt.Errorf("writing to the database: %w", err)
	}
	for _, effect := range tx.effects {
		effect()
	}
	return nil
}

func (w *writer) close() error {
	w.stop()
	<-w.done
	return w.pool.db.Close()
}
