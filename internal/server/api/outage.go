package api

import (
	"context"
	"errors"
	"iter"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

// The answers of a node whose database is out of order.
var (
	ErrUnavailable = &Error{Status: http.StatusServiceUnavailable, Code: "DATABASE_UNAVAILABLE", Message: cluster.ErrUnavailable.Error()}
	ErrUnwritable  = &Error{Status: http.StatusServiceUnavailable, Code: "DATABASE_UNWRITABLE", Message: store.ErrUnwritable.Error()}
	ErrDiskFull    = &Error{Status: http.StatusInsufficientStorage, Code: "DISK_FULL", Message: store.ErrDiskFull.Error()}
)

var outages = map[error]*Error{store.ErrDiskFull: ErrDiskFull, store.ErrUnwritable: ErrUnwritable}

// Held returns what the client of a turn is told while the database is out of order, or else nil.
func (h *Host) Held(ctx context.Context) *Error {
	err := h.Data.Health(ctx)
	if err == nil {
		return nil
	}
	outage := Explain(err)
	return Errorf(outage.Status, outage.Code, "%s. The message is stored, and its turn goes on by itself once that is mended", outage.Message)
}

// Watch returns a run that keeps no client waiting for a database which is out of order. Its
// updates then end, and Wait returns an [Error] with the cause. It is for one request, and
// its outcome has only what the caller may read.
func (h *Host) Watch(run elizago.Run) elizago.Run { return &watched{Run: run, host: h} }

type watched struct {
	elizago.Run
	host *Host
	held *Error
}

func (w *watched) Updates(ctx context.Context) iter.Seq[elizago.Update] {
	return func(yield func(elizago.Update) bool) {
		for update := range w.Run.Updates(ctx) {
			if update.Kind == elizago.UpdateHeld {
				w.held = w.host.Held(ctx)
			}
			if w.held != nil || !yield(update) {
				return
			}
		}
	}
}

func (w *watched) Wait(ctx context.Context) (elizago.Outcome, error) {
	if w.held == nil {
		w.Updates(ctx)(func(elizago.Update) bool { return true })
	}
	if w.held != nil {
		return elizago.Outcome{Status: elizago.StatusQueued}, w.held
	}
	outcome, err := w.Run.Wait(ctx)
	if errors.Is(err, elizago.ErrStopped) || errors.Is(err, cluster.ErrUnavailable) {
		if held := w.host.Held(ctx); held != nil {
			return outcome, held
		}
	}
	return PersonOf(ctx).screenOutcome(outcome), err
}
