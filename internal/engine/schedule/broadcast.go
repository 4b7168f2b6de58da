package schedule

import (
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
