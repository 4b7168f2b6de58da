package sqlstore

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

var tasks = NewTable(Table[elizago.ID, elizago.Task]{
	Name: "tasks", Kind: "task", Key: []string{"id"}, ID: func(t *elizago.Task) *elizago.ID { return &t.ID },
	Columns: []string{"name", "room_id", "entity_id"}, Values: func(t *elizago.Task) []any { return []any{t.Name, t.RoomID, t.EntityID} },
	Group: "tasks", Detach: func(t *elizago.Task) { t.Metadata, t.Tags = jsonx.Clone(t.Metadata), slices.Clone(t.Tags) },
})

// PutTask implements [elizago.TaskStore].
func (s *Store) PutTask(ctx context.Context, task elizago.Task) error {
	row, doc, err := tasks.row(s, &task, task.ID)
	if err != nil {
		return err
	}
	writes := s.Answers.count(tasks.topic(s, task.ID))
	err = s.writeTask(ctx, task, SQL(tasks.put, row...))
	if err == nil {
		tasks.keep(s, task.ID, doc, writes+1) // The task service reads each change.
	}
	return err
}

// UpdateTask implements [elizago.AtomicStore].
func (s *Store) UpdateTask(ctx context.Context, id elizago.ID, change func(*elizago.Task, bool) error) error {
	var left, entered elizago.ID
	err := tasks.Update(ctx, s, id, func(task *elizago.Task, found bool) error {
		left = task.RoomID
		err := change(task, found)
		entered = task.RoomID
		return err
	})
	tasks.invalidate(s, left)
	tasks.invalidate(s, entered)
	return err
}

// DeleteTask implements [elizago.TaskStore].
func (s *Store) DeleteTask(ctx context.Context, id elizago.ID) error {
	return s.writeTask(ctx, elizago.Task{ID: id}, SQL(tasks.remove, s.Agent, id))
}

// writeTask also invalidates the topics of the rooms that the task leaves and enters. Every
// turn lists its room's tasks, and tasks change often, so each room is a topic of its own.
func (s *Store) writeTask(ctx context.Context, task elizago.Task, statement Statement) error {
	if s.Answers == nil {
		return Exec(ctx, s.DB, statement)
	}
	var left []elizago.ID
	err := s.DB.Transact(ctx, func(ctx context.Context, tx Conn) (err error) {
		left, err = All(ctx, tx, ScanValue[elizago.ID], `SELECT room_id FROM tasks WHERE agent = $1 AND id = $2`, s.Agent, task.ID)
		if err != nil {
			return err
		}
		return Exec(ctx, tx, statement)
	})
	for _, id := range append(left, task.RoomID, task.ID) {
		tasks.invalidate(s, id)
	}
	return err
}

// Task implements [elizago.TaskStore].
func (s *Store) Task(ctx context.Context, id elizago.ID) (elizago.Task, error) {
	return tasks.Get(ctx, s, id)
}

// Tasks implements [elizago.TaskStore].
func (s *Store) Tasks(ctx context.Context, query elizago.TaskQuery) ([]elizago.Task, error) {
	where := s.Filter()
	where.Add(query.Name != "", "name = ?", query.Name)
	where.Add(query.RoomID != "", "room_id = ?", query.RoomID)
	where.Add(query.EntityID != "", "entity_id = ?", query.EntityID)
	found, err := tasks.List(ctx, s, query.RoomID, where.String()+` ORDER BY {seq|rowid}`, where.Args...)
	return slices.DeleteFunc(found, func(task elizago.Task) bool {
		return slices.ContainsFunc(query.Tags, func(tag string) bool { return !slices.Contains(task.Tags, tag) })
	}), err
}
