package schedule

import (
	"slices"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// slots limits how many of one person's turns run at once, in all rooms together.
type slots struct {
	mu     sync.Mutex
	people map[elizago.ID]*personSlots
	// arrivals wakes, by room, the turn that waits for a slot.
	arrivals sync.Map // elizago.ID → chan struct{}
}

type personSlots struct {
	taken chan struct{}
	// users counts the turns that hold a slot or wait for one.
	users int
}

func (s *slots) join(person elizago.ID, limit int) (taken chan struct{}, leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.people == nil {
		s.people = map[elizago.ID]*personSlots{}
	}
	p := s.people[person]
	if p == nil {
		p = &personSlots{taken: make(chan struct{}, limit)}
		s.people[person] = p
	}
	p.users++
	return p.taken, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if p.users--; p.users == 0 {
			delete(s.people, person)
		}
	}
}

func (s *slots) arrived(room elizago.ID) {
	if wake, ok := s.arrivals.Load(room); ok {
		select {
		case wake.(chan struct{}) <- struct{}{}:
		default:
		}
	}
}

// answer takes a run's turn, once its person has a slot.
func (o *openRuns) answer(r *Run) {
	if r.Person != "" && o.PersonLimit > 0 {
		taken, leave := o.slots.join(r.Person, o.PersonLimit)
		defer leave()
		if o.awaitSlot(r, taken) {
			defer func() { <-taken }()
		}
	}
	o.Worker.Answer(r)
}

// awaitSlot gives up if the run is cancelled, and if it would keep someone else in its room waiting.
func (o *openRuns) awaitSlot(r *Run, taken chan<- struct{}) bool {
	select {
	case taken <- struct{}{}:
		return true
	default:
	}
	arrived := make(chan struct{}, 1)
	o.slots.arrivals.Store(r.Room.ID, arrived)
	defer o.slots.arrivals.Delete(r.Room.ID)
	for !o.othersWait(r) {
		select {
		case taken <- struct{}{}:
			return true
		case <-r.ctx.Done():
			return false
		case <-arrived:
		case <-time.After(recheck): // They may have come to another node.
		}
	}
	return false
}

func (o *openRuns) othersWait(r *Run) bool {
	waiting, _ := o.Journal.Waiting(r.ctx, r.Room.ID) // It is asked again.
	return slices.ContainsFunc(waiting, func(message elizago.Memory) bool { return message.EntityID != r.Incoming.Message.EntityID })
}
