package fleet_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/trust"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

func TestWhatTheAPIWasToldOutlastsARestart(t *testing.T) {
	p := newProcess(t).launch(file("Ada", "A."), file("Bo", "B."))
	p.add("Cy", "C.")
	p.add("Di", "D.")
	_, err := p.Create(t.Context(), elizago.Character{Name: "Ed"})
	p.check(errors.Join(err, p.StopAgent(t.Context(), id("Di")), p.StopAgent(t.Context(), id("Bo")), p.change("Ada", "A2.")))
	p.runs("Ada: A2.", "Cy: C.")

	// To name an agent is to start it, and the command line's come first.
	p.launch(file("Bo", "B."), file("Ada", "A.")).runs("Bo: B.", "Ada: A2.", "Cy: C.")
	p.remembers("Cy", 4)
	// A file that has changed wins over the API, and one that is not named stays down.
	p.launch(file("Ada", "A3.")).runs("Ada: A3.", "Cy: C.")
	if records, err := p.Records(t.Context()); len(records) != 5 {
		t.Errorf("%d records (%v), want 5", len(records), err)
	}
}

func TestAnImportedAgentKeepsItsSettingsUnderAFile(t *testing.T) {
	p := newProcess(t).launch(file("Ada", "A."))
	// Only the operator may name a path.
	imported := elizago.Character{Name: "Eliza", System: "Imported.", Secrets: map[string]string{"MOOD": " Glad.", "NOTES_PATH": "/srv/notes"}}
	_, err := p.Adopt(t.Context(), imported, false, func(elizago.Store, func(string) string) error { return nil })
	p.check(err)
	p.launch(fleet.Blueprint{Character: elizago.Character{Name: "Eliza"}, Default: true}).runs()
	p.launch(file("Eliza", "E.")).runs("Eliza: E. Glad.")
	p.launch(file("Eliza", "E2.")).runs("Eliza: E2. Glad.")
}

func TestCreatingTwiceGivesTheFirst(t *testing.T) {
	p := newProcess(t).launch(file("Ada", "A."))
	if record, err := p.Create(t.Context(), file("Ada", "Other.").Character); err != nil || record.Character.System != "A." {
		t.Errorf("got %q, %v", record.Character.System, err)
	}
	_, err := p.Create(t.Context(), elizago.Character{Name: "Eve", Plugins: []string{"./tool.js"}})
	if _, refused := errors.AsType[trust.Refusal](err); !refused {
		t.Errorf("a character that names a file: %v", err)
	}
}

func TestOneAgentsFailureStopsNoOther(t *testing.T) {
	p := newProcess(t).launch(file("Ada", broken), file("Bo", "B."))
	p.runs("Bo: B.")
	if condition, _ := p.Condition(id("Ada")); !strings.Contains(fmt.Sprint(condition.Failure), "it is broken") {
		t.Errorf("its failure is %v", condition.Failure)
	}
	_, err := p.StartAgent(t.Context(), id("Ada"))
	if _, ok := errors.AsType[fleet.StartError](err); !ok {
		t.Errorf("starting it again: %v", err)
	}
	p.check(p.change("Ada", "Mended."))
	_, err = p.StartAgent(t.Context(), id("Ada"))
	p.check(err)
	p.runs("Ada: Mended.", "Bo: B.")
}

func TestALaunchFailsIfNothingRuns(t *testing.T) {
	if err := newProcess(t).tryLaunch(file("Ada", broken)); !strings.Contains(fmt.Sprint(err), "it is broken") {
		t.Errorf("got %v", err)
	}
}

func TestAChangeThatFailsIsUndone(t *testing.T) {
	p := newProcess(t).launch(file("Ada", "A."))
	if err := p.change("Ada", broken); !strings.Contains(fmt.Sprint(err), "the change was not kept, and the agent runs as it was") {
		t.Errorf("got %v", err)
	}
	p.runs("Ada: A.")
	p.launch(file("Ada", "A.")).runs("Ada: A.")
}

func TestAMessageDuringARestartGoesToTheNextRun(t *testing.T) {
	for name, restart := range map[string]func(*process) error{
		"change": func(p *process) error { return p.change("Ada", "New.") },
		"reload": func(p *process) error { return p.Reload(t.Context(), []fleet.Blueprint{file("Ada", "New.")}, nil, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			p, answer := newProcess(t).launch(file("Ada", "Old.")), make(chan string)
			p.onStop = sync.OnceFunc(func() {
				stopping, _ := p.Agent(id("Ada"))
				go func() { answer <- ask(t.Context(), stopping) }()
			})
			p.check(restart(p))
			if got := <-answer; got != "New." {
				t.Errorf("the answer was %q", got)
			}
		})
	}
}

func TestReload(t *testing.T) {
	p := newProcess(t).launch(file("Ada", "A."), file("Bo", "B."))
	reload := func(mood string, blueprints ...fleet.Blueprint) error {
		return p.Reload(t.Context(), blueprints, nil, settings.Environment{"MOOD": mood})
	}
	if err := reload(" Cross.", file("Ada", broken)); !strings.Contains(fmt.Sprint(err), "it is broken") {
		t.Errorf("got %v", err)
	}
	p.runs("Ada: A.", "Bo: B.")
	p.check(reload(" Glad.", file("Ada", "A2."), file("Cy", "C.")))
	p.runs("Ada: A2. Glad.", "Cy: C. Glad.")
	p.remembers("Ada", 4)
}

func TestDeleteLeavesNothing(t *testing.T) {
	p := newProcess(t).launch(file("Ada", "A."))
	p.add("Bo", "B.")
	p.runs("Ada: A.", "Bo: B.")
	folder := filepath.Join(p.config.DataDir, "plugins", string(id("Bo")))
	p.check(errors.Join(os.MkdirAll(filepath.Join(folder, "data", "a"), 0o700), os.Chmod(filepath.Join(folder, "data"), 0o500), p.Delete(t.Context(), id("Bo"))))

	_, recordErr := p.Record(t.Context(), id("Bo"))
	_, conditionErr := p.Condition(id("Bo"))
	for _, err := range []error{recordErr, conditionErr, p.Delete(t.Context(), id("Bo"))} {
		if !errors.Is(err, fleet.ErrNoAgent) {
			t.Errorf("got %v, want %v", err, fleet.ErrNoAgent)
		}
	}
	if _, err := os.Stat(folder); err == nil {
		t.Error("its plugins' folder is still there")
	}
	p.add("Bo", "B.")
	p.remembers("Bo", 0)
	p.remembers("Ada", 2)
}

func TestADeletedDefaultReturnsOnlyToAnEmptyInstallation(t *testing.T) {
	standard := fleet.Blueprint{Character: file("Eliza", "E.").Character, Default: true}
	p := newProcess(t).launch(standard)
	p.add("Bo", "B.")
	p.check(p.Delete(t.Context(), id("Eliza")))
	p.launch(standard).runs("Bo: B.")
	p.check(p.Delete(t.Context(), id("Bo")))
	p.launch(standard).runs("Eliza: E.")
}

func TestAStoppedFleetManagesNothing(t *testing.T) {
	p := newProcess(t).launch(file("Ada", "A."))
	p.check(p.Stop())
	if err := p.change("Ada", "Late."); !errors.Is(err, elizago.ErrStopped) {
		t.Errorf("got %v", err)
	}
}

func TestNodesFollowEachOther(t *testing.T) {
	env := settings.Environment{"POSTGRES_URL": pgtest.Database(t), "SECRET_SALT": "a long text that both of the nodes have"}
	first, second := newProcess(t), newProcess(t)
	first.config.Env, second.config.Env = env, env
	first.launch(file("Ada", "A."))
	second.launch(file("Ada", "A."))

	first.add("Bo", "B.")
	second.runs("Ada: A.", "Bo: B.")
	second.check(second.change("Bo", "B2."))
	first.runs("Ada: A.", "Bo: B2.")
	first.remembers("Bo", 4)
	first.check(first.StopAgent(t.Context(), id("Ada")))
	second.runs("Bo: B2.")

	// A node that joins others does not start what they have stopped.
	second.launch(file("Ada", "A.")).runs("Bo: B2.")
	second.check(second.Delete(t.Context(), id("Bo")))
	first.runs()
	if _, err := first.Condition(id("Bo")); !errors.Is(err, fleet.ErrNoAgent) {
		t.Errorf("the first node still knows Bo: %v", err)
	}
}
