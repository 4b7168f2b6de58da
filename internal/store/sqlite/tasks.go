package sqlite

import (
	"cmp"
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

func (s agentStore) PutTask(ctx context.Context, task elizago.Task) error {
	if task.ID == "" {
		return store.ErrNoID
	}
	doc, err := jsonx.Marshal(task)
	if err != nil {
		return err
	}
	return s.changeTask(ctx, task, `INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET name = excluded.name, room_id = excluded.room_id, entity_id = excluded.entity_id, doc = excluded.doc`,
		task.Name, task.RoomID, task.EntityID, string(doc))
}

// changeTask runs a statement whose arguments are the agent, the task's id and
// args. Tasks change often, so it spares the answers about other tasks and rooms.
func (s agentStore) changeTask(ctx context.Context, task elizago.Task, statement string, args ...any) error {
	return s.writer.do(ctx, func(tx *transaction) error {
		topics, err := all(tx.pool, scanValue[elizago.ID], `SELECT room_id FROM tasks WHERE agent = ? AND id = ?`, s.agent, task.ID)
		if err != nil {
			return err
		}
		tx.afterCommit(func() {
			for _, topic := range append(topics, task.RoomID, task.ID, anyRoom) {
				s.taskTopics.of(cmp.Or(topic, anyRoom)).Add(1)
			}
		})
		return tx.exec(statement, append([]any{s.agent, task.ID}, args...)...)
	})
}

// anyRoom is the topic of the queries for tasks that name no room.
const anyRoom elizago.ID = "any room"

func (s agentStore) Task(_ context.Context, id elizago.ID) (elizago.Task, error) {
	return lookUpOne[elizago.Task](s.tasks, "task", `SELECT doc FROM tasks WHERE agent = ? AND id = ?`, id)
}

func (s agentStore) Tasks(_ context.Context, query elizago.TaskQuery) ([]elizago.Task, error) {
	var where filter
	where.add(true, "agent = ?1")
	where.add(query.Name != "", "name = ?", query.Name)
	where.add(query.RoomID != "", "room_id = ?", query.RoomID)
	where.add(query.EntityID != "", "entity_id = ?", query.EntityID)
	tasks, err := lookUpAbout[elizago.Task](s.tasks, cmp.Or(query.RoomID, anyRoom),
		`SELECT doc FROM tasks WHERE `+where.String()+` ORDER BY rowid`, where.args...)
	return slices.DeleteFunc(tasks, func(task elizago.Task) bool {
		return slices.ContainsFunc(query.Tags, func(tag string) bool { return !slices.Contains(task.Tags, tag) })
	}), err
}

func (s agentStore) DeleteTask(ctx context.Context, id elizago.ID) error {
	return s.changeTask(ctx, elizago.Task{ID: id}, `DELETE FROM tasks WHERE agent = ? AND id = ?`)
}
