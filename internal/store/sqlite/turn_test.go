package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// BenchmarkTurn makes the calls of a plain turn, in 32 rooms at once. With newcomers, each tenth message is someone's first.
func BenchmarkTurn(b *testing.B) {
	for _, newcomers := range []bool{false, true} {
		b.Run(fmt.Sprint("newcomers=", newcomers), func(b *testing.B) {
			ctx, db := b.Context(), open(b, b.TempDir())
			data, journal := openAgent(b, db, "Ada")
			trace := slices.Concat([]byte(`"`), bytes.Repeat([]byte("x"), 3000), []byte(`"`))
			check(b, data.PutWorld(ctx, elizago.World{ID: "world", Name: "World"}))
			var turns atomic.Int64
			b.ReportAllocs()
			b.SetParallelism(16)
			b.RunParallel(func(pb *testing.PB) {
				room, person, cursor := elizago.NewID(), elizago.NewID(), elizago.NewID()
				join := func(person elizago.ID) {
					check(b, errors.Join(data.PutEntity(ctx, elizago.Entity{ID: person, Names: []string{"Ann"}}),
						data.PutParticipant(ctx, elizago.Participant{RoomID: room, EntityID: person})))
				}
				check(b, errors.Join(data.PutRoom(ctx, elizago.Room{ID: room, WorldID: "world"}), db.PutSession(ctx, store.Session{ID: room}),
					data.PutTask(ctx, elizago.Task{ID: cursor, RoomID: room})))
				join(person)
				for pb.Next() {
					if newcomers && turns.Add(1)%10 == 0 {
						check(b, data.DeleteParticipant(ctx, room, person))
						person = elizago.NewID()
						join(person)
					}
					message := elizago.Memory{ID: elizago.NewID(), RoomID: room, EntityID: person, CreatedAt: time.Now(), Content: elizago.Content{Text: "Is there tea?"}}
					must(db.Session(ctx, room))
					must(db.UpdateSession(ctx, room, func(s *store.Session) { s.Renewals++ }))
					must(journal.Accept(ctx, store.OpenRun{Message: message}))
					check(b, data.PutMemories(ctx, message))
					for range 2 {
						must(data.World(ctx, "world"))
						must(data.Room(ctx, room))
						must(data.Entity(ctx, person))
						must(data.Participant(ctx, room, person))
						must(data.Memories(ctx, elizago.MemoryQuery{RoomID: room, Limit: 32}))
					}
					must(data.Participants(ctx, room))
					must(data.Relationships(ctx, person))
					must(data.Task(ctx, cursor))
					must(data.Tasks(ctx, elizago.TaskQuery{RoomID: room}))
					must(data.Memories(ctx, elizago.MemoryQuery{Table: elizago.TableFacts, EntityID: person, Limit: 20}))
					check(b, journal.SaveProgress(ctx, message.ID, []byte("{}")))
					check(b, data.PutMemories(ctx, elizago.Memory{ID: elizago.NewID(), RoomID: room, Content: elizago.Content{Text: "There is."}}))
					check(b, journal.End(ctx, message.ID, store.Ending{Status: elizago.StatusCompleted}, trace, nil))
				}
			})
		})
	}
}
