package schedule

import (
	"slices"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/engine/planner"
)

// What the nodes of one agent broadcast about its runs.
const (
	runUpdated   cluster.Topic[runUpdate]  = "update"
	runEnded     cluster.Topic[runEnd]     = "end"
	runCancelled cluster.Topic[elizago.ID] = "cancel"
)

type runUpdate struct {
	Run    elizago.ID     `json:"run"`
	Update elizago.Update `json:"update"`
}

type runEnd struct {
	Run  elizago.ID `json:"run"`
	Room elizago.ID `json:"room"`
	// Steps are sent only for a run that was accepted elsewhere.
	Steps []elizago.Step `json:"steps,omitempty"`
}

func (s *shared) subscribe() {
	s.unsubscribe = append(s.unsubscribe,
		s.lease.Assigned().Subscribe(s.Cluster, func(ids []elizago.ID) {
			go func() {
				if s.adopt(ids...) != nil {
					s.markStale()
				}
			}()
		}),
		runUpdated.For(s.Agent).Subscribe(s.Cluster, s.waiters.updated),
		runEnded.For(s.Agent).Subscribe(s.Cluster, s.waiters.ended),
		runCancelled.For(s.Agent).Subscribe(s.Cluster, func(id elizago.ID) {
			if r := s.Find(id); r != nil {
				r.Cancel()
			}
		}),
	)
}

func (s *shared) broadcastUpdate(r *Run, update elizago.Update) {
	update.Step.Result = planner.Storable(update.Step.Result)
	runUpdated.For(s.Agent).Broadcast(s.Cluster, runUpdate{r.ID, update})
}

// broadcastEnd wakes the next run of the room, on whichever node it waits.
func (s *shared) broadcastEnd(r *Run, steps []elizago.Step) {
	end := runEnd{Run: r.ID, Room: r.Room.ID}
	if r.forward != nil {
		for _, step := range steps {
			step.Result = planner.Storable(step.Result)
			end.Steps = append(end.Steps, step)
		}
	}
	s.waiters.ended(end)
	runEnded.For(s.Agent).Broadcast(s.Cluster, end)
}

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
