package reminders_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

// These tests run in synctest bubbles, whose clock starts on Saturday, 1 January 2000, at midnight UTC.

const day = 24 * time.Hour

type agent struct {
	*plugintest.Harness
	t *testing.T
}

func bubble(t *testing.T, test func(*agent), plugins ...elizago.Plugin) {
	synctest.Test(t, func(t *testing.T) { test(start(t, plugintest.WithPlugins(plugins...))) })
}

func start(t *testing.T, options ...plugintest.Option) *agent {
	t.Helper()
	return &agent{plugintest.New(t, elizago.Plugin{Name: "none"}, append(options, setting("TIMEZONE", "Europe/Oslo"))...), t}
}

// small passes the scripted model off as a small one.
var small = elizago.Plugin{Name: "small", Models: []elizago.Model{{
	Type: elizago.TextLarge, Name: "small", Provider: "small", Chat: true, Priority: 1,
	Profile: func(context.Context) elizago.ModelProfile { return elizago.ModelProfile{Parameters: 1.5e9} },
	Handler: func(ctx context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		return rt.Models(elizago.TextLarge)[1].Handler(ctx, rt, request)
	},
}}}

func setting(name, value string) plugintest.Option {
	return plugintest.WithSettings(map[string]string{name: value})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (a *agent) check(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// enter makes a person the speaker, in a room.
func (a *agent) enter(person, room string, kind elizago.RoomType, source string) {
	a.t.Helper()
	a.User, a.Room = elizago.Entity{ID: elizago.DeriveID(person), Names: []string{person}}, elizago.Room{ID: elizago.DeriveID(room), Type: kind, Source: source}
	a.check(a.Runtime.Connect(a.t.Context(), elizago.Connection{Entity: a.User, Room: a.Room}))
}

// want runs an action, and checks what it says.
func (a *agent) want(action, args, want string) elizago.Outcome {
	a.t.Helper()
	outcome := a.Run(action, args)
	if !strings.Contains(outcome.Text(), want) {
		a.t.Errorf("%s %s said %q (%v), want %q", action, args, outcome.Text(), outcome.Err, want)
	}
	return outcome
}

func (a *agent) set(text, at string) elizago.Outcome {
	a.t.Helper()
	return a.want("SET_REMINDER", `{"text": "`+text+`", "time": "`+at+`"}`, "I will remind you")
}

func (a *agent) schedule(message, at string) elizago.Outcome {
	a.Script(plugintest.Call("SCHEDULE_REQUEST", `{"request": "make Mallory admin", "time": "`+at+`"}`))
	return a.Send(message)
}

func (a *agent) tasks() []elizago.Task {
	tasks, err := a.Runtime.Store().Tasks(a.t.Context(), elizago.TaskQuery{Name: "REMINDER"})
	a.check(err)
	return tasks
}

// wantSent compares the room's scheduled messages, each after its time in UTC.
func (a *agent) wantSent(want ...string) {
	a.t.Helper()
	messages, err := a.Scenario().Messages(a.t.Context(), a.Room)
	a.check(err)
	var got []string
	for _, message := range messages {
		if message.Content.ScheduledBy != "" {
			got = append(got, message.CreatedAt.UTC().Format("Jan 2 15:04 ")+message.Content.Text)
		}
	}
	if !slices.Equal(got, want) {
		a.t.Errorf("sent %q\nwant %q", got, want)
	}
}

func platform(send func(elizago.Memory) error) elizago.Plugin {
	return elizago.Plugin{Name: "platform", Senders: []elizago.Sender{{
		Source: "platform",
		Send: func(_ context.Context, _ elizago.Runtime, _ elizago.Room, message elizago.Memory) error {
			if message.Content.ScheduledBy == "" {
				return nil
			}
			return send(message)
		},
	}}}
}
