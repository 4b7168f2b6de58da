package engine

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

// news is a topic that each agent has to itself, for its seats on other nodes.
type news[T any] string

func (n news[T]) of(a *Agent) cluster.Topic[T] {
	return cluster.Topic[T](string(n) + " " + string(a.id))
}

const (
	runUpdated   news[runUpdate]  = "update"
	runEnded     news[runEnd]     = "end"
	runCancelled news[elizago.ID] = "cancel"
	// These two are for the seat that leads.
	taskChanged    news[elizago.ID] = "task"
	memoriesStored news[struct{}]   = "memories"
	vacated        news[struct{}]   = "vacated"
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

func (a *Agent) listen(s *seat) (undo []func()) {
	return []func(){
		cluster.Resync.Subscribe(a.cluster, func(struct{}) { s.unsettle() }),
		vacated.of(a).Subscribe(a.cluster, func(struct{}) { s.unsettle() }),
		s.Assigned().Subscribe(a.cluster, func(ids []elizago.ID) {
			go func() {
				if a.adopt(s, ids...) != nil {
					s.unsettle()
				}
			}()
		}),
		runUpdated.of(a).Subscribe(a.cluster, func(n runUpdate) { s.waiters.pass(n) }),
		runEnded.of(a).Subscribe(a.cluster, s.waiters.ended),
		runCancelled.of(a).Subscribe(a.cluster, func(id elizago.ID) {
			if r, open := a.runs.Load(id); open {
				r.(*run).Cancel()
			}
		}),
		taskChanged.of(a).Subscribe(a.cluster, func(id elizago.ID) {
			if s.leads.Load() {
				go a.announce(a.life, elizago.Event{Type: elizago.EventTaskChanged, Name: string(id)})
			}
		}),
		memoriesStored.of(a).Subscribe(a.cluster, func(struct{}) {
			if s.leads.Load() {
				a.index.Wake()
			}
		}),
	}
}

// relay passes an update to the node on which the run's caller waits.
func (r *run) relay(update elizago.Update) {
	if r.adopted {
		update.Step.Result = storable(update.Step.Result)
		runUpdated.of(r.agent).Broadcast(r.agent.cluster, runUpdate{r.id, update})
	}
}

// relayEnd wakes the next run of the room, on whichever node it waits.
func (r *run) relayEnd(steps []elizago.Step) {
	s := r.agent.seat.Load()
	if s == nil {
		return
	}
	end := runEnd{Run: r.id, Room: r.room.ID}
	if r.adopted {
		for _, step := range steps {
			step.Result = storable(step.Result)
			end.Steps = append(end.Steps, step)
		}
	}
	s.waiters.ended(end)
	runEnded.of(r.agent).Broadcast(r.agent.cluster, end)
}
