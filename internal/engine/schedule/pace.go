package schedule

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	placesPerCPU = 16
	// A turn that is still in its place after shortStay waits for something, such
	// as a provider that calls out. It makes way, unless the server itself is the
	// cause, and after longStay in any case.
	shortStay = 25 * time.Millisecond
	longStay  = 2 * time.Second
)

// Pacer lets only so many turns prepare their prompts at once. When more begin
// than the CPUs can serve, the rest wait here, in order and cheaply. Otherwise
// each would hold half a prompt, and its providers would run out of time.
type Pacer struct {
	places     chan struct{}
	overloaded func() bool
}

// NewPacer takes the test of whether the server itself is short of time.
func NewPacer(overloaded func() bool) Pacer {
	return Pacer{make(chan struct{}, placesPerCPU*runtime.GOMAXPROCS(0)), overloaded}
}

// Enter waits for a place, or for the end of ctx. Leave may be called many times.
func (p Pacer) Enter(ctx context.Context) (leave func()) {
	select {
	case p.places <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	var left atomic.Bool
	leave = func() {
		if !left.Swap(true) {
			<-p.places
		}
	}
	entered := time.Now()
	var review func()
	review = func() {
		if !left.Load() && p.overloaded() && time.Since(entered) < longStay {
			time.AfterFunc(shortStay, review)
		} else {
			leave()
		}
	}
	time.AfterFunc(shortStay, review)
	return leave
}
