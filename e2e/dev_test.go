package e2e

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

// devServer is "elizago dev", whose standard error is read as it comes.
type devServer struct {
	*server
	stdout *bufio.Reader
	stderr *bufio.Scanner
}

func (s *server) develop() devServer {
	s.Helper()
	s.process = s.command("dev", "--port", "0")
	stdout, err := s.process.StdoutPipe()
	s.check(err)
	stderr, err := s.process.StderrPipe()
	s.check(err)
	s.check(s.process.Start())
	s.Cleanup(func() {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
	})
	return devServer{s, bufio.NewReader(stdout), bufio.NewScanner(stderr)}
}

func (d devServer) listening() devServer {
	d.Helper()
	line, err := d.stdout.ReadString('\n')
	d.check(err)
	d.url = strings.TrimSpace(line)
	return d
}

// await reads to the end of the next attempt to load, which must have printed the fragments.
func (d devServer) await(fragments ...string) {
	d.Helper()
	var printed strings.Builder
	for d.stderr.Scan() {
		line := d.stderr.Text()
		if printed.WriteString(line + "\n"); line == "✓ Reloaded" || line == "The last good version keeps running." || line == "Waiting for a change that mends it." {
			break
		}
	}
	for _, fragment := range fragments {
		if !strings.Contains(printed.String(), fragment) {
			d.Fatalf("dev did not print %q:\n%s", fragment, &printed)
		}
	}
}

// save writes a file in one step, so that dev never sees a half of it.
func (s *server) save(name, text string) {
	s.Helper()
	path, draft := filepath.Join(s.dir, name), filepath.Join(s.dir, ".draft")
	s.check(os.MkdirAll(filepath.Dir(path), 0o700))
	s.check(os.WriteFile(draft, []byte(text), 0o600))
	s.check(os.Rename(draft, path))
}

func (s *server) wantActive(names ...string) {
	s.Helper()
	var active []string
	for _, agent := range s.want(s.call("GET", "/api/agents", nil), 200).get("data.agents").([]any) {
		if agent := agent.(object); agent["status"] == "active" {
			active = append(active, agent["name"].(string))
		}
	}
	if slices.Sort(active); !slices.Equal(active, names) {
		s.Errorf("the active agents are %v, want %v", active, names)
	}
}

func TestDevReloadsATypeScriptPlugin(t *testing.T) {
	reloadGreeter(t, typeScriptGreeter(t))
}

func reloadGreeter(t *testing.T, plugin greeter) {
	s := newServer(t, plugin.env...)
	s.check(os.CopyFS(s.dir, os.DirFS(plugin.dir)))
	source, err := os.ReadFile(filepath.Join(s.dir, plugin.source))
	s.check(err)
	setMark := func(code string) { s.save(plugin.source, strings.Replace(string(source), `"!"`, code, 1)) }

	d := s.develop().listening()
	d.await("GREETING", "Waiting for a change")
	s.save(".env", "GREETING=Hi")
	d.await(".env changed", "Reloaded")
	session := s.session("Eliza")
	const greet = `[do:GREET:{"name":"Ada"}]`
	s.wantTurn(session, greet, "Hi, Ada!", "")

	setMark(`"!" +* 1 1`)
	d.await(plugin.source+":", "keeps running")
	s.wantTurn(session, greet, "Hi, Ada!", "")

	setMark(`"?"`) // It builds, and its Init fails.
	d.await("a greeting is no question", "keeps running")
	s.wantTurn(session, greet, "Hi, Ada!", "")

	setMark(`"."`)
	d.await("Reloaded")
	s.wantTurn(session, greet, "Hi, Ada.", "Hi, Ada!")
	if history := s.history(session); len(history) != 8 {
		t.Errorf("the conversation is %q, want four turns", history)
	}
	s.stop()
}

func TestDevReloadsAnElizaOSProject(t *testing.T) {
	s := newServer(t).on("node")
	source, err := os.ReadFile("testdata/ts/project.ts")
	s.check(err)
	s.save("package.json", `{"type": "module", "packageType": "project"}`)
	s.save("src/index.ts", string(source))
	d := s.develop().listening()
	session := s.session("Ada")
	s.wantTurn(session, "[do:WHO:{}]", "Ada is ready", "")

	s.save("src/index.ts", strings.Replace(string(source), `"ready"`, `"renewed"`, 1))
	d.await("Reloaded")
	s.wantTurn(session, "[do:WHO:{}]", "Ada is renewed", "Ada is ready")
	s.wantActive("Ada")
	s.stop()
}

func TestDevReloadsCharacters(t *testing.T) {
	s := newServer(t)
	s.save("character.json", `{"name": `)
	d := s.develop()
	d.await("character.json", "Waiting for a change")
	s.save("character.json", `{"name": "Ada", "bio": "Counts."}`)
	session := d.listening().session("Ada")
	s.wantTurn(session, "[say:First.]", "First.", "Counts.")

	s.save("character.json", `{"name": `)
	d.await("character.json", "keeps running")
	s.wantTurn(session, "[say:Second.]", "Second.", "Counts.")

	// A turn that is under way ends, and a new name is the same agent.
	held := s.sayInBackground(session, "[hold:Third.]")
	<-s.model.held
	s.save("character.json", `{"name": "Augusta", "bio": "Weaves."}`)
	for d.stderr.Scan() {
		if strings.HasSuffix(d.stderr.Text(), " changed") {
			break
		}
	}
	s.model.release()
	s.want(<-held, 201, "Third.")
	d.await("Reloaded")
	s.wantTurn(session, "[say:Fourth.]", "Fourth.", "Weaves.")
	s.wantTurn(session, "[say:Fifth.]", "Fifth.", "First.")

	s.save("characters/bob.json", `{"name": "Bob"}`)
	d.await("Reloaded")
	s.wantActive("Augusta", "Bob")
	s.check(os.Remove(filepath.Join(s.dir, "character.json")))
	d.await("Reloaded")
	s.wantActive("Bob")
	s.stop()
}

func TestAProjectsCharactersAreFound(t *testing.T) {
	s := newServer(t)
	s.save("character.json", `{"name": "Ada", "bio": "Counts."}`)
	s.save("characters/bob.json", `{"name": "Bob"}`)
	s.save("characters/.#bob.json", `an editor's lock`)
	s.check(s.command("chat", "--message", "Hello").Run())
	if prompt := s.model.lastPrompt(); !strings.Contains(prompt, "Counts.") {
		t.Errorf("chat did not talk to the first character:\n%s", prompt)
	}
	s.start().wantActive("Ada", "Bob")
	s.want(s.call("GET", "/api/agents/"+string(elizago.DeriveID("Eliza")), nil), 404)
}
