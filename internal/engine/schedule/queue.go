package schedule

import (
	"fmt"
	"slices"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// Queue runs each room's jobs one at a time and in order, and rooms in parallel. It is
// bounded, and keeps a goroutine for each room that has work and nothing for the rest.
type Queue struct {
	roomLimit, totalLimit int

	mu     sync.Mutex
	rooms  map[elizago.ID][]queued // the first job is the one that is running
	total  int
	idle   sync.Cond
	closed bool
}

// queued is a job, and the person whose flood it may be a part of.
type queued struct {
	run    func()
	person elizago.ID
}

// NewQueue returns a queue with a limit for each room, and one for all.
func NewQueue(roomLimit, totalLimit int) *Queue {
	q := &Queue{roomLimit: roomLimit, totalLimit: totalLimit, rooms: map[elizago.ID][]queued{}}
	q.idle.L = &q.mu
	return q
}

// Push reports how many jobs of the room are ahead. A full queue refuses.
func (q *Queue) Push(room elizago.ID, job func()) (int, error) {
	return q.push(room, queued{run: job})
}

func (q *Queue) push(room elizago.ID, job queued) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	ahead := len(q.rooms[room])
	switch {
	case q.closed:
		return 0, elizago.ErrStopped
	case ahead >= q.roomLimit:
		return 0, fmt.Errorf("%w in this room (ROOM_QUEUE_LIMIT is %d); try again later", elizago.ErrBusy, q.roomLimit)
	case q.total >= q.totalLimit:
		return 0, fmt.Errorf("%w for this agent (AGENT_QUEUE_LIMIT is %d); try again later", elizago.ErrBusy, q.totalLimit)
	}
	q.add(room, job)
	return ahead, nil
}

// Restore is Push for work that was accepted before, which only a closed queue refuses.
func (q *Queue) Restore(room elizago.ID, job func()) bool {
	return q.restore(room, queued{run: job})
}

func (q *Queue) restore(room elizago.ID, job queued) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.add(room, job)
	}
	return !q.closed
}

func (q *Queue) add(room elizago.ID, job queued) {
	q.total++
	jobs := q.rooms[room]
	q.rooms[room] = slices.Insert(jobs, placeFor(job, jobs), job)
	if len(jobs) == 0 {
		go func() {
			for run := job.run; run != nil; run = q.next(room) {
				run()
			}
		}()
	}
}

// placeFor puts a job ahead of the floods at the end of a room's queue, unless it belongs to one.
func placeFor(job queued, jobs []queued) int {
	at := len(jobs)
	if at <= store.FloodAfter || jobs[at-1].person == "" {
		return at
	}
	counts := map[elizago.ID]int{}
	for _, other := range jobs {
		counts[other.person]++
	}
	floods := func(person elizago.ID) bool { return person != "" && counts[person] > store.FloodAfter }
	for !floods(job.person) && at > 1 && floods(jobs[at-1].person) {
		at--
	}
	return at
}

// next retires the job that has run, and returns the one after it.
func (q *Queue) next(room elizago.ID) func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.total--
	if q.total == 0 {
		q.idle.Broadcast()
	}
	jobs := q.rooms[room]
	if len(jobs) == 1 {
		delete(q.rooms, room)
		return nil
	}
	jobs[0], q.rooms[room] = queued{}, jobs[1:]
	return jobs[1].run
}

// Len counts the jobs that run or wait.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.total
}

// Drain returns once no job is left.
func (q *Queue) Drain() { q.whenIdle(func() {}) }

// Close drains the queue, and refuses from then on.
func (q *Queue) Close() { q.whenIdle(func() { q.closed = true }) }

func (q *Queue) whenIdle(do func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.total > 0 {
		q.idle.Wait()
	}
	do()
}
