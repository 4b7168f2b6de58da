package memory

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

const taskPage = 100

// taskView has its times in milliseconds. It leaves out the metadata, which is the plugin's own.
type taskView struct {
	ID          elizago.ID `json:"id"`
	Name        string     `json:"name"`
	Description string     `json:"description"`
	RoomID      elizago.ID `json:"roomId,omitempty"`
	Tags        []string   `json:"tags"`
	DueAt       int64      `json:"dueAt,omitempty"`
	EveryMs     int64      `json:"everyMs,omitempty"`
	Cron        string     `json:"cron,omitempty"`
	Attempts    int        `json:"attempts"`
	LastError   string     `json:"lastError,omitempty"`
	HasWorker   bool       `json:"hasWorker"`
}

func viewTask(agent *engine.Agent, task elizago.Task) taskView {
	view := taskView{
		ID: task.ID, Name: task.Name, Description: agent.Redact(task.Description), RoomID: task.RoomID, Tags: api.List(task.Tags),
		EveryMs: task.Every.Milliseconds(), Cron: task.Cron, Attempts: task.Attempts, LastError: agent.Redact(task.LastError),
		HasWorker: slices.ContainsFunc(agent.TaskWorkers(), func(worker elizago.TaskWorker) bool { return worker.Name == task.Name }),
	}
	if !task.DueAt.IsZero() {
		view.DueAt = task.DueAt.UnixMilli()
	}
	return view
}

type taskQuery struct {
	api.AgentPath
	api.Page
}

type taskList struct {
	Tasks []taskView `json:"tasks"`
	api.Extent
}

func listTasks(ctx context.Context, in taskQuery) (taskList, error) {
	all, err := in.Agent.Store().Tasks(ctx, elizago.TaskQuery{})
	page, extent := api.Cut(all, in.Page, taskPage, maxPage)
	return taskList{api.Map(page, func(task elizago.Task) taskView { return viewTask(in.Agent, task) }), extent}, err
}

type taskPath struct {
	api.AgentPath
	TaskID elizago.ID `path:"taskId"`
}

func deleteTask(ctx context.Context, in taskPath) error {
	if _, err := in.Agent.Store().Task(ctx, in.TaskID); err != nil {
		return api.OrNotFound(err, "the agent has no task with this id; it may have run already")
	}
	return in.Agent.Store().DeleteTask(ctx, in.TaskID)
}
