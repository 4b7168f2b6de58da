package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/elizago/elizago"
)

var tallyTask = elizago.DeriveID("tally")

// tally shares its records with testdata/ts/records.mjs: a relationship, and a task in which it counts.
func tally() elizago.Plugin {
	count := func(w http.ResponseWriter, r *http.Request, rt elizago.Runtime) {
		var total int
		err := rt.Store().(elizago.AtomicStore).UpdateTask(r.Context(), tallyTask, func(task *elizago.Task, _ bool) error {
			task.Name, task.Attempts = "tally", task.Attempts+1
			total = task.Attempts
			return nil
		})
		fmt.Fprint(w, total, " ", err)
	}
	return elizago.Plugin{
		Name:   "tally",
		Routes: []elizago.Route{{Path: "/count", Handler: count}},
		Init: func(ctx context.Context, rt elizago.Runtime, _ map[string]string) error {
			return rt.Store().PutRelationship(ctx, elizago.Relationship{SourceID: user, TargetID: rt.AgentID(), Tags: []string{"friend"}})
		},
	}
}

func TestTypeScriptRecords(t *testing.T) {
	s := newServer(t).on("node").withPlugin("testdata/ts/records.mjs")
	s.program = "elizago-tally"
	s.start()

	for route, want := range map[string]string{
		"answer":                              `[{"amount":1}]`,
		"instances":                           `[{"amount":2},{"amount":2},{"amount":2}]`,
		"clients":                             `[null,null,null,null,"kept"]`,
		"keys":                                `["__proto__"]`,
		"deep":                                `["bottom"]`,
		"long":                                `[1000001]`,
		"excess":                              `["earlier","a value may have 256 levels and 5000000 parts: split it, or store it as text"]`,
		"relationship?source=" + string(user): `[[["friend"]],[]]`,
	} {
		if got := s.call("GET", "/records/"+route, nil); got.text != want {
			t.Errorf("%s gave %d %.200s, want %s", route, got.status, got.text, want)
		}
	}

	// One plugin edits a task while another counts in it, and neither undoes the other.
	s.want(s.call("GET", "/tally/count", nil), 200, "1 <nil>")
	edited := make(chan reply, 1)
	go func() { edited <- s.call("GET", "/records/edits?task="+string(tallyTask), nil) }()
	for n := 2; len(edited) == 0; n++ {
		if got := s.call("GET", "/tally/count", nil); got.text != strconv.Itoa(n)+" <nil>" {
			t.Fatalf("count %d gave %s", n, got.text)
		}
	}
	s.want(<-edited, 200, "edit 40")
}
