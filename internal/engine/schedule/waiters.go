package schedule

import (
	"slices"
	"sync"

	"github.com/elizago/elizago"
)

// waiters are the runs that wait on this node: for the front of their room's queue, or for another node to answer them.
type waiters struct {
	mu     sync.Mutex
	byRun  map[elizago.ID]*waiter
	byRoom map[elizago.ID][]*waiter
}

type waiter struct {
	run   *Run
	woken chan struct{}

	// Until the waiter is removed, these are guarded by the waiters' lock.
	// behind is the run that it waits for. While that is not known, the end of any wakes it.
	behind elizago.ID
	// replies and steps are what the node that answers has broadcast.
	replies []elizago.ID
	steps   []elizago.Step
}

func (w *waiter) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

func (ws *waiters) add(r *Run) *waiter {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.byRun == nil {
		ws.byRun, ws.byRoom = map[elizago.ID]*waiter{}, map[elizago.ID][]*waiter{}
	}
	w := &waiter{run: r, woken: make(chan struct{}, 1)}
	ws.byRun[r.ID], ws.byRoom[r.Room.ID] = w, append(ws.byRoom[r.Room.ID], w)
	return w
}

func (ws *waiters) remove(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	room := w.run.Room.ID
	delete(ws.byRun, w.run.ID)
	ws.byRoom[room] = slices.DeleteFunc(ws.byRoom[room], func(other *waiter) bool { return other == w })
	if len(ws.byRoom[room]) == 0 {
		delete(ws.byRoom, room)
	}
}

func (ws *waiters) setBehind(w *waiter, id elizago.ID) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w.behind = id
}

func (ws *waiters) updated(n runUpdate) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w := ws.byRun[n.Run]; w != nil {
		if n.Update.Kind == elizago.UpdateReply {
			w.replies = append(w.replies, n.Update.ReplyID)
		}
		w.run.updates.Add(n.Update)
	}
}

func (ws *waiters) ended(end runEnd) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.byRoom[end.Room] {
		if w.run.ID == end.Run {
			w.steps = end.Steps
		}
		if w.run.ID == end.Run || w.behind == end.Run || w.behind == "" {
			w.wake()
		}
	}
}

func (ws *waiters) wake(id elizago.ID) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w := ws.byRun[id]; w != nil {
		w.wake()
	}
}

func (ws *waiters) wakeAll() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.byRun {
		w.wake()
	}
}
