package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

var (
	errMemory = errors.New("it needs too much memory")
	errSlow   = errors.New("it takes too long to read")
)

// engine runs one instance of PDFium at a time.
//
// Each has a runtime of its own, as the only safe way to interrupt PDFium is to
// end the runtime's context: Kill closes an instance under the feet of a running call.
type engine struct {
	pool   pdfium.Pool
	memory memory
	ctx    context.Context
	stop   context.CancelCauseFunc
}

// newEngine compiles PDFium, unless the cache has it.
func newEngine(cache wazero.CompilationCache) (*engine, error) {
	e := new(engine)
	e.ctx, e.stop = context.WithCancelCause(context.Background())

	var err error
	e.pool, err = webassembly.Init(webassembly.Config{
		Context:  experimental.WithMemoryAllocator(e.ctx, &e.memory),
		MaxTotal: 1,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(cache).
			// This more than doubles PDFium's time. Without it a slow page could not be
			// stopped, and would hold up the garbage collector and so every goroutine.
			WithCloseOnContextDone(true),
		// The default is the host's whole disk.
		FSConfig: wazero.NewFSConfig().WithFSMount(fonts(), "/"),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
	})
	if err != nil {
		e.stop(err)
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	return e, nil
}

// isStopped reports whether the engine was interrupted, after which it is of no use.
func (e *engine) isStopped() bool { return e.ctx.Err() != nil }

func (e *engine) close() {
	e.stop(nil)
	_ = e.pool.Close() // It fails only if it is closed already.
}

// instance is a PDFium that has seen no other file.
type instance struct {
	pdfium.Pdfium
	engine   *engine
	stepTime time.Duration
}

// run gives use a new instance, and returns its memory to the system afterwards.
func (e *engine) run(ctx context.Context, l limits, use func(*instance) error) error {
	detach := context.AfterFunc(ctx, func() { e.stop(context.Cause(ctx)) })
	defer func() {
		if !detach() {
			<-e.ctx.Done() // Or it might stop under its next user.
		}
	}()
	e.memory = memory{limit: l.memoryBytes}
	defer e.memory.release()

	lib, err := e.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("starting the PDF reader: %w", err)
	}
	// go-pdfium keeps an instance for ever if it is interrupted with a form open, and
	// through it the whole engine. Emptied, it is a few hundred bytes.
	defer reflect.ValueOf(lib.GetImplementation()).Elem().SetZero()
	in := &instance{Pdfium: lib, engine: e, stepTime: l.stepTime}
	defer in.step(lib.Close) //nolint:errcheck // The instance is gone either way.
	return use(in)
}

// step does some work within the limits. After an error the instance can only be closed.
func (in *instance) step(work func() error) error {
	e := in.engine
	timer := time.AfterFunc(in.stepTime, func() { e.stop(errSlow) })
	err := work()
	if !timer.Stop() {
		<-e.ctx.Done()
	}
	switch {
	case e.isStopped():
		return context.Cause(e.ctx)
	case e.memory.ranOut: // PDFium may have gone on without what did not fit.
		return errMemory
	}
	return err
}

// optional returns PDFium's answer, or the zero value if it has none.
func optional[T any](answer *T, err error) T {
	if err != nil {
		return *new(T)
	}
	return *answer
}
