// Package guard calls plugin code on a goroutine of its own. What panics becomes an error,
// and what overruns is left behind, so that no plugin can hold up a room or end the process.
package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// Result is how one call went.
type Result[T any] struct {
	Value T
	Err   error
	Took  time.Duration
}

// panicError keeps the stack for the log, and out of the message that clients see.
type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("panic: %v", e.value) }

// Panic makes an error of a recovered value. Call it from the deferred function, for the stack's sake.
func Panic(value any) error { return &panicError{value, debug.Stack()} }

// Panicked reports whether a call ended in a panic.
func Panicked(err error) bool {
	_, ok := errors.AsType[*panicError](err)
	return ok
}

type timeoutError time.Duration

func (e timeoutError) Error() string { return "timed out after " + time.Duration(e).String() }
func (e timeoutError) Unwrap() error { return context.DeadlineExceeded }

// Parallel makes count calls at once, and returns their results in order.
func Parallel[T any](ctx context.Context, timeout time.Duration, count int, call func(ctx context.Context, i int) (T, error)) []Result[T] {
	if count == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, timeoutError(timeout))
	defer cancel()
	type numbered struct {
		Result[T]
		i int
	}
	start, finished := time.Now(), make(chan numbered, count)
	attemptOne := func(i int) {
		began, result := time.Now(), numbered{Result[T]{Err: errGoexit}, i}
		defer func() {
			if value := recover(); value != nil {
				result.Err = Panic(value)
			}
			result.Took = time.Since(began)
			finished <- result
		}()
		result.Value, result.Err = call(ctx, i)
	}
	spread(ctx, count, attemptOne)

	results, done := make([]Result[T], count), make([]bool, count)
	for range count {
		if result, ok := Receive(ctx, finished); ok {
			results[result.i], done[result.i] = result.Result, true
		}
	}
	for i := range results {
		// "Timed out after 5s" says more than a plugin's "context deadline exceeded".
		if ctx.Err() != nil && (!done[i] || errors.Is(results[i].Err, ctx.Err())) {
			results[i].Err, results[i].Took = context.Cause(ctx), time.Since(start)
		}
	}
	return results
}

// spread runs jobs so that none waits for another. Most take microseconds, and a
// goroutine apiece would cost more in stack than they do in work. So each worker
// starts one more in case it blocks, and takes further jobs until that one gets to run.
func spread(ctx context.Context, count int, job func(i int)) {
	var (
		taken atomic.Int64
		work  func()
	)
	work = func() {
		GrowStack[[12 << 10]byte]()
		for relieved := false; ctx.Err() == nil; {
			i := int(taken.Add(1)) - 1
			if i >= count {
				return
			}
			if !relieved && i+1 < count {
				relieved = true
				go work()
			}
			job(i)
		}
	}
	go work()
}

var errGoexit = errors.New("its goroutine exited without a result")

// Receive prefers a value that is ready to the end of ctx.
func Receive[T any](ctx context.Context, values <-chan T) (value T, ok bool) {
	select {
	case value = <-values:
		return value, true
	case <-ctx.Done():
	}
	select {
	case value = <-values:
		return value, true
	default:
		return value, false
	}
}

// Call makes one call, and returns once it has ended or run out of time.
func Call[T any](ctx context.Context, timeout time.Duration, call func(context.Context) (T, error)) (T, error) {
	result := Parallel(ctx, timeout, 1, func(ctx context.Context, _ int) (T, error) { return call(ctx) })[0]
	return result.Value, result.Err
}

// Do is [Call] for a function without a result.
func Do(ctx context.Context, timeout time.Duration, call func(context.Context) error) error {
	_, err := Call(ctx, timeout, func(ctx context.Context) (struct{}, error) { return struct{}{}, call(ctx) })
	return err
}

// Warn logs a component's failure, with the stack if it panicked.
func Warn(logger *slog.Logger, kind, name string, err error) {
	attrs := []any{kind, name, "error", err}
	if panicked, ok := errors.AsType[*panicError](err); ok {
		attrs = append(attrs, "stack", string(panicked.stack))
	}
	logger.Warn(kind+" failed", attrs...)
}

// GrowStack makes room for a Frame on a new goroutine's stack, while that is empty.
// Growing it step by step, deep inside a call, costs a twentieth of a turn.
//
//go:noinline
func GrowStack[Frame any]() {
	var frame Frame
	runtime.KeepAlive(&frame)
}
