//go:build long

package compat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMCP(t *testing.T) {
	a := newAgent(t, core173, "mcp")
	calc := object{"type": "stdio", "command": "node", "args": []string{a.testdata("calc.mjs")}}
	a.settings["mcp"] = object{"servers": object{"calc": calc}}
	a.start()

	a.service("mcp", "waitForInitialization")
	a.model.plan("CALC_ADD", `{"a": 2, "b": 3}`)
	a.say("What is 2 and 3?")
	if !a.model.received(func(r modelRequest) bool { return strings.Contains(r.body, "The sum is 5.") }) {
		t.Error("the tool's answer never reached the model")
	}
}

func TestMemory(t *testing.T) {
	a := newAgent(t, core172, "memory")
	a.start()
	a.service("memory", "storeLongTermMemory", object{
		"agentId": agentID, "entityId": userID, "category": "semantic", "content": "Ann likes tea", "confidence": 0.9,
	})
	a.wantIn(a.provider("LONG_TERM_MEMORY", "What do I drink?"), "Ann likes tea")

	a.crash()
	a.wantIn(a.provider("LONG_TERM_MEMORY", "What do I drink?"), "Ann likes tea")

	// The backup is of a PGlite that is open.
	backup := filepath.Join(t.TempDir(), "backup.zip")
	a.run("backup", backup)
	a.dir = t.TempDir()
	a.linkPackages(core172)
	a.run("restore", backup)
	a.start()
	a.wantIn(a.provider("LONG_TERM_MEMORY", "What do I drink?"), "Ann likes tea")
}

func TestTodo(t *testing.T) {
	a := newAgent(t, coreAlpha114, "todo")
	a.start()
	a.model.plan("CREATE_TODO", "{}")
	a.model.answerPlugins("<response><name>Buy milk</name><taskType>one-off</taskType><dueDate>null</dueDate></response>")
	a.wantIn(a.say("add todo buy milk"), "Buy milk")
	a.wantIn(a.provider("todos", "What is on my list?"), "Buy milk")
}

func TestScratchpad(t *testing.T) {
	a := newAgent(t, coreAlpha114, "scratchpad")
	a.start()
	a.model.plan("SCRATCHPAD_WRITE", "{}")
	a.model.answerPlugins("<response><title>Gate</title><content>The gate opens at nine.</content></response>")
	a.say("write on the scratchpad that the gate opens at nine")

	note, err := os.ReadFile(filepath.Join(a.dir, ".elizago", "plugins", string(agentID), "homes", "typescript", ".eliza", "scratchpad", "gate.md"))
	a.check(err)
	a.wantIn(string(note), "The gate opens at nine.")
}

func TestCron(t *testing.T) {
	a := newAgent(t, coreAlpha114, "cron")
	a.start()
	a.model.plan("CREATE_CRON", "{}")
	a.say("create a cron job every 5 minutes to say hello")

	jobs := decode[[]struct{ ID string }](a, a.service("CRON", "listJobs"))
	if len(jobs) != 1 {
		t.Fatalf("got %d jobs, want 1", len(jobs))
	}
	a.wantIn(a.runtime("getComponents", agentID), jobs[0].ID, `"everyMs":300000`)
	a.wantIn(a.service("CRON", "runJob", jobs[0].ID), `"status":"ok"`)
	a.wantIn(a.postJSON("/driver/events", object{}), "CRON_FIRED")
}

func TestForm(t *testing.T) {
	a := newAgent(t, coreAlpha114, "form")
	a.start()
	a.service("FORM", "registerForm", object{"id": "signup", "name": "Sign-up", "controls": []object{
		{"key": "name", "label": "Name", "type": "text", "required": true},
		{"key": "email", "label": "Email", "type": "email", "required": true},
	}})
	a.service("FORM", "startSession", "signup", userID, a.roomID, object{"initialValues": object{"name": "Ann"}})
	a.wantIn(a.provider("FORM_CONTEXT", "What else do you need?"), "Required fields we don't have: email", "name (Ann)")
}

func TestShell(t *testing.T) {
	a := newAgent(t, coreAlpha537, "shell")
	allowed := t.TempDir()
	a.settings["SHELL_ALLOWED_DIRECTORY"] = allowed
	a.start()
	a.wantIn(a.service("shell", "executeCommand", "echo hello", a.roomID), `"stdout":"hello\n"`)
	a.wantIn(a.provider("SHELL_HISTORY", "What did you run?"), "echo hello", allowed)
	a.service("shell", "executeCommand", "touch made", a.roomID)
	_, err := os.Stat(filepath.Join(allowed, "made"))
	a.check(err)
}
