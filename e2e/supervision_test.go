package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const (
	ada = `{"name": "Ada", "secrets": {"OWN_KEY": "ada-own-key"}}`
	bob = `{"name": "Bob", "secrets": {"BOB_SECRET": "withheld-1"}}`
)

func withEachUnrulyChild(t *testing.T, env []string, test func(*server)) {
	t.Parallel()
	for kind, load := range map[string]func(*server){
		"Go":   func(s *server) { s.withPlugin(installed(s.T, "unruly-child")) },
		"Node": func(s *server) { s.on("node").withPlugin("testdata/children/unruly.mjs") },
	} {
		t.Run(kind, func(t *testing.T) {
			s := newServer(t, env...).withCharacter("ada.json", ada).withCharacter("bob.json", bob)
			load(s)
			test(s.start())
		})
	}
}

func (s *server) do(session, action string) string {
	s.Helper()
	return s.want(s.say(session, "http", "[do:"+action+":{}]"), 201).str("agentResponse.text")
}

func (s *server) pid(session, action string) int {
	s.Helper()
	pid, err := strconv.Atoi(s.do(session, action))
	s.check(err)
	return pid
}

// awaitEnd asks until a process has gone, or has nobody to reap it. It is not our child, so no signal tells us.
func awaitEnd(pid int) {
	for syscall.Kill(pid, 0) == nil {
		if stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); strings.Contains(string(stat), ") Z ") {
			return
		}
	}
}

func TestAChildThatEndsOrHangsIsRestarted(t *testing.T) {
	withEachUnrulyChild(t, []string{"ACTION_TIMEOUT_MS=3000", "PLUGIN_HANG_TIMEOUT_MS=500"}, func(s *server) {
		session, other := s.session("Ada"), s.session("Bob")
		bystander := s.pid(other, "PID")
		for action, cause := range map[string]string{"EXIT": "exit status 7, so it may or may not", "HANG": "timed out after 3s, so it may or may not"} {
			before, spawned := s.pid(session, "PID"), s.pid(session, "SPAWN")
			if reply, prompt := s.do(session, action), s.model.lastPrompt(); reply != "Afterwards." || !strings.Contains(prompt, cause) {
				s.Errorf("%s gave %q after:\n%s", action, reply, prompt)
			}
			awaitEnd(spawned)
			if s.pid(session, "PID") == before {
				s.Errorf("after %s the same process answers", action)
			}
		}
		if s.pid(other, "PID") != bystander {
			s.Error("the other agent's child was restarted too")
		}
	})
}

func TestNoChildOutlivesTheServer(t *testing.T) {
	withEachUnrulyChild(t, nil, func(s *server) {
		session := s.session("Ada")
		child, grandchild := s.pid(session, "PID"), s.pid(session, "SPAWN")
		s.want(s.say(session, "", "[do:HANG:{}]"), 201)
		<-s.model.reports
		s.kill()
		awaitEnd(child)
		awaitEnd(grandchild)
	})
}

func TestAChildsOutputIsLoggedWithinLimits(t *testing.T) {
	withEachUnrulyChild(t, nil, func(s *server) {
		if got := s.do(s.session("Ada"), "FLOOD"); got != "flooded" {
			s.Errorf("got %q", got)
		}
		s.stop()
		log := s.log.String()
		if !strings.Contains(log, `msg="my key is [redacted]" agent=Ada plugin=unruly`) || !strings.Contains(log, "lines were dropped") ||
			strings.Count(log, "\n") > 20_000 {
			s.Errorf("the log has %d lines", strings.Count(log, "\n"))
		}
	})
}

func TestAChildGetsOnlyItsOwnAgentsSettings(t *testing.T) {
	env := []string{"SECRET_SALT=withheld-2", "BOB_KEY=withheld-3", "CHARACTER.BOB.KEY=withheld-4", "UNRELATED=withheld-5", "ELIZA_SERVER_AUTH_TOKEN=withheld-6"}
	withEachUnrulyChild(t, env, func(s *server) {
		s.header.Set("X-Api-Key", "withheld-6")
		if seen := s.do(s.session("Ada"), "SNOOP"); strings.Contains(seen, "WITHHELD") || strings.Contains(seen, "ELIZAGO_") || !strings.Contains(seen, "ADA-OWN-KEY") {
			s.Errorf("the child sees %s", seen)
		}
	})
}

// rogue speaks the protocol by hand, and breaks it as ROGUE says.
func rogue() {
	conn, err := net.Dial("tcp", "127.0.0.1:"+os.Getenv("ELIZAGO_PLUGIN_PORT"))
	if err != nil {
		panic(err)
	}
	version, then := 1, os.Getenv("ROGUE")
	if then == "future" {
		version = 99
	}
	fmt.Fprintf(conn, `{"jsonrpc":"2.0","method":"hello","params":{"protocol":%d,"token":%q}}`+"\n", version, os.Getenv("ELIZAGO_PLUGIN_TOKEN"))
	switch then {
	case "garbage":
		fmt.Fprintln(conn, "hello?")
	case "endless":
		for {
			_, _ = conn.Write(make([]byte, 1<<20))
		}
	}
	for { // The signal may stop this thread a little later.
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	}
}

func TestAChildThatCannotLoadIsExplained(t *testing.T) {
	s := newServer(t)
	write := func(name, text string) string {
		s.check(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o700))
		s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o700))
		return "./" + name
	}
	rogueChild, env := installed(t, "rogue-child"), s.env
	for _, test := range []struct{ plugin, settings, env, want string }{
		{plugin: rogueChild, settings: "future", want: "protocol 99"},
		{plugin: rogueChild, settings: "garbage", want: "bad frame"},
		{plugin: rogueChild, settings: "endless", want: "more than 64 MiB"},
		{plugin: rogueChild, settings: "silent", env: "STARTUP_TIMEOUT_MS=500", want: "STARTUP_TIMEOUT_MS"},
		{plugin: write("quits", "#!/bin/sh\necho no licence >&2\nexit 3\n"), want: "no licence"},
		{plugin: write("plugin.mjs", "export default {}"), env: "PATH=" + s.dir, want: "need Node 20 or later, or Bun"},
		{plugin: write("typo.ts", "\nexport default {name: }"), want: "typo.ts:2:23"},
		{plugin: write("lonely.js", `import {x} from "@acme/kit/x"; x()`), want: "npm install @acme/kit"},
		{plugin: "npm:@acme/absent", want: "not in node_modules"},
		{plugin: "./absent.ts", want: "no such file"},
	} {
		write("ada.json", fmt.Sprintf(`{"name": "Ada", "plugins": [%q], "settings": {"ROGUE": %q}}`, test.plugin, test.settings))
		s.env = slices.Concat(env, []string{test.env})
		if output, err := s.command("chat", "-m", "hi", "--character", "ada.json").CombinedOutput(); err == nil || !strings.Contains(string(output), test.want) {
			t.Errorf("%+v: got %v: %s", test, err, output)
		}
	}
}
