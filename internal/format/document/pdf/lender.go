package pdf

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/tetratelabs/wazero"
)

const (
	// maxEngines bounds the memory of all reading in the process. With two, one slow file holds up no other.
	maxEngines = 2
	// idleTime is how long unused engines are kept. They hold some 35 MB.
	idleTime = time.Minute
)

var engines = lender{places: make(chan struct{}, maxEngines)}

// lender starts engines when they are needed, and lends them in the order of asking.
type lender struct {
	places chan struct{} // has an element for each engine that is lent

	mu       sync.Mutex
	code     wazero.CompilationCache // shared by the engines
	isOnDisk bool                    // whether code can be had again without compiling
	idle     []*engine
	returns  int // counts calls of giveBack
}

func (l *lender) borrow(ctx context.Context) (*engine, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	select {
	case l.places <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	type result struct {
		engine *engine
		err    error
	}
	// Compiling takes seconds. It goes on if the caller leaves, for the sake of the next one.
	taken := make(chan result)
	go func() {
		e, err := l.take()
		if err != nil {
			<-l.places
		}
		select {
		case taken <- result{e, err}:
		case <-ctx.Done():
			if err == nil {
				l.giveBack(e)
			}
		}
	}()
	select {
	case r := <-taken:
		return r.engine, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *lender) take() (*engine, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.idle) - 1; last >= 0 {
		e := l.idle[last]
		l.idle[last], l.idle = nil, l.idle[:last]
		return e, nil
	}
	if l.code == nil {
		defer debug.FreeOSMemory() // Compiling leaves 300 MB of garbage, and reading is about to need the room.
		if dir, err := cacheDir(); err == nil {
			if e, code := startFromDisk(dir); e != nil {
				l.code, l.isOnDisk = code, true
				return e, nil
			}
		}
		l.code, l.isOnDisk = wazero.NewCompilationCache(), false
	}
	return newEngine(l.code)
}

// cacheDir holds machine code that this process runs, so it is never a folder that others can write to.
func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "elizago", "pdf"), err
}

// startFromDisk starts an engine whose code is kept in a folder. It returns nil if that cannot be used.
func startFromDisk(dir string) (*engine, wazero.CompilationCache) {
	code, err := wazero.NewCompilationCacheWithDir(dir) // It makes the folder, for the user alone.
	if err != nil {
		return nil, nil
	}
	// Of processes that start together, one compiles and the others wait for its code.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	lock := flock.New(dir + ".lock")
	_, _ = lock.TryLockContext(ctx, 50*time.Millisecond) // Without it the work is only done twice.
	defer lock.Close()

	e, err := newEngine(code)
	if err != nil {
		_ = code.Close(context.Background())
		_ = os.RemoveAll(dir) // If it is corrupt, the next process fills it anew.
		return nil, nil
	}
	return e, code
}

func (l *lender) giveBack(e *engine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.isStopped() {
		e.close()
	} else {
		l.idle = append(l.idle, e)
	}
	<-l.places
	l.returns++
	returns := l.returns
	time.AfterFunc(idleTime, func() { l.rest(returns) })
}

// rest frees the engines, unless one was lent since the given count of returns.
func (l *lender) rest(returns int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.returns != returns || len(l.places) > 0 {
		return
	}
	for _, e := range l.idle {
		e.close()
	}
	l.idle = nil
	if l.isOnDisk {
		_ = l.code.Close(context.Background())
		l.code, l.isOnDisk = nil, false
	}
	debug.FreeOSMemory() // Only a collection unmaps the code, and an idle process seldom has one.
}
