package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/elizago/elizago"
)

// Why a database that can be reached takes no writes. Neither is the fault of what is written.
var (
	ErrDiskFull   = errors.New("the disk that holds the data is full; free some space")
	ErrUnwritable = errors.New("the database cannot be written to; check whether it is read-only, over a quota or on a failing disk")
)

// Outage returns which of the two an error stands for, or nil.
func Outage(err error) error {
	switch {
	case errors.Is(err, ErrDiskFull), errors.Is(err, syscall.ENOSPC):
		return ErrDiskFull
	case errors.Is(err, ErrUnwritable):
		return ErrUnwritable
	}
	return nil
}

const (
	// ProbeBytes is more than an ordinary turn writes, as a disk that is full may still take a few bytes.
	ProbeBytes = 256 << 10
	// probeInterval keeps whoever asks for the health from causing many writes.
	probeInterval = 500 * time.Millisecond
	probeTimeout  = 2 * time.Second
	probeKey      = "elizago:probe"
)

// Health remembers the outage of a database, and finds out when it is over. The zero value is ready.
type Health struct {
	last    atomic.Pointer[verdict]
	probing sync.Mutex
}

type verdict struct {
	outage error
	at     time.Time
}

// Note records an outage, and returns it joined to the driver's error that showed it.
func (h *Health) Note(outage, cause error) error {
	h.last.Store(&verdict{outage, time.Now()})
	return fmt.Errorf("%w (%w)", outage, cause)
}

// Within returns the outage that was seen last, if that was no longer ago than age.
func (h *Health) Within(age time.Duration) error {
	if last := h.last.Load(); last != nil && time.Since(last.at) <= age {
		return last.outage
	}
	return nil
}

// Check returns the outage that there is now. It asks look, and after an outage it tries a write.
func (h *Health) Check(ctx context.Context, common elizago.CacheStore, look func() error) error {
	h.probing.Lock()
	defer h.probing.Unlock()
	last := cmp.Or(h.last.Load(), &verdict{})
	if time.Since(last.at) < probeInterval {
		return last.outage
	}
	outage := Outage(look())
	if outage == nil && last.outage != nil && probe(ctx, common) != nil {
		outage = last.outage
	}
	h.last.Store(&verdict{outage, time.Now()})
	return outage
}

func probe(ctx context.Context, common elizago.CacheStore) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	noise := make([]byte, ProbeBytes) // A database would compress anything else.
	_, _ = rand.Read(noise)           // It never fails.
	doc, _ := json.Marshal(noise)     // Bytes always encode.
	if err := common.PutCache(ctx, probeKey, doc); err != nil {
		return err
	}
	return common.DeleteCache(ctx, probeKey)
}
