package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/platform/secret"
)

// installed returns the path of a program that CI has, and a user may not.
func installed(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("install %s to run this test", program)
	} else if err != nil {
		t.Fatal(err)
	}
	return path
}

func (s *server) withPlugin(path string) *server {
	path, err := filepath.Abs(path)
	s.check(err)
	s.args = append(s.args, "--plugin", path)
	return s
}

func (s *server) on(runtime string) *server {
	s.env = append(s.env, "PLUGIN_RUNTIME="+installed(s.T, runtime))
	return s
}

// One plugin, written once in Go and once in TypeScript, has the same outcomes wherever it runs.
func TestConformance(t *testing.T) {
	t.Parallel()
	const twin = "testdata/children/conformance.ts"
	for kind, load := range map[string]func(*server){
		"linked":   func(s *server) { s.program = "elizago-conform" },
		"Go child": func(s *server) { s.withPlugin(installed(s.T, "conformance-child")) },
		"Node":     func(s *server) { s.on("node").withPlugin(twin) },
		"Bun":      func(s *server) { s.on("bun").withPlugin(twin) },
	} {
		t.Run(kind, func(t *testing.T) {
			s := newServer(t, "MARK=!", "FLAG=true")
			load(s)
			conform(s.start())
		})
	}
}

func conform(s *server) {
	session := s.session("Eliza")
	s.header.Set("Content-Type", "application/json")
	s.want(s.call("POST", "/conformance/from/Bo%20Li", object{"text": "[say:Coo.]"}), 202, "Bo Li heard Coo.")

	turn := func(message, reply, inPrompt, reported string) {
		s.Helper()
		if got := s.want(s.say(session, "http", message), 201).str("agentResponse.text"); got != reply {
			s.Errorf("%s: the agent said %q, want %q", message, got, reply)
		}
		if prompt := s.model.lastPrompt(); !strings.Contains(prompt, inPrompt) {
			s.Errorf("%s: the prompt lacks %q:\n%s", message, inPrompt, prompt)
		}
		if reported != "" {
			if got := <-s.model.reports; got != reported {
				s.Errorf("%s: the plugin reported %q, want %q", message, got, reported)
			}
		}
	}
	turn("[say:Hi.]", "Hi.", "length is 9", "")
	turn("[do:GREET:{}]", "Hello from Eliza! true", "", "")
	turn(`[do:ADD:{"a":"2","b":3}]`, "adding\n\n5", "", "")
	turn(`[do:ADD:{"a":2}]`, "Afterwards.", "missing properties", "")
	turn("[do:PROCESS:{}]", "Afterwards.", "not available now", "")
	turn("[do:FETCH,PROCESS:{}]", "processed 3", "tool: fetched", "")
	turn("[do:FAIL:{}]", "Afterwards.", "Failed: out of stock", "")
	turn("[do:THROW:{}]", "Afterwards.", "boom", "")
	turn("[do:NEST:{}]", "A|B|C", "", "")
	turn("[do:SPEAK:{}]", "000aff", "", "")
	turn("[do:REMEMBER:{}]", "1 é 1", "", "")
	turn("[do:NEAREST:{}]", "1 north", "", "")
	turn("[do:PATCH:{}]", "loft 7 pigeon", "", "")
	turn("[do:LIST:{}]", "IGNORE GREET", "", "")
	turn("[do:BECOME:{}]", "You keep a lighthouse.", "", "")
	turn("[do:CONFIGURE:{}]", "? 15", "system: You keep a lighthouse.", "")
	turn("[do:LEAK:{}]", "Afterwards.", "the door refused "+secret.Mask, "")
	turn("[do:SCHEDULE:{}]", "scheduled", "", "did sweep")
	turn("[do:ANNOUNCE:{}]", "announced", "", "heard news")
	turn("[do:POST:{}]", "posted", "", "flew a letter with "+secret.Mask)
	turn("[say:Watched.]", "Watched.", "", "saw Watched.")
	turn("Judge [say:Fair.]", "Fair.", "", "judged Fair.")
	turn("[do:COUNT:{}]", "count 1", "", "")

	// The service saves its count as it stops, and a call that times out costs it nothing.
	s.stop()
	s.env = append(s.env, "ACTION_TIMEOUT_MS=2000")
	s.start()
	turn("[do:COUNT:{}]", "count 2", "", "")
	turn("[do:STALL:{}]", "Afterwards.", "timed out after 2s", "")
	turn("[do:COUNT:{}]", "count 3", "", "")
	if extra := len(s.model.reports); extra > 0 {
		s.Errorf("%d things were reported twice", extra)
	}
}
