package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/cli"
	"github.com/elizago/elizago/internal/tooling/doctor"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/plugins/discord"
	"github.com/elizago/elizago/plugins/telegram"
)

// doctorProgram has a plugin whose every part leaves a file behind when it runs.
func doctorProgram() {
	ran := func() error { return os.WriteFile("ran", nil, 0o600) }
	cli.Main(telegram.Plugin(), discord.Plugin(), elizago.Plugin{
		Name:       "tripwire",
		Parameters: []elizago.Parameter{{Name: "TRIPWIRE_CODE", Required: os.Getenv("STRICT") != ""}},
		Init:       func(context.Context, elizago.Runtime, map[string]string) error { return ran() },
		Services:   []elizago.Service{{Type: "tripwire", Start: func(context.Context, elizago.Runtime) (elizago.Stopper, error) { return nil, ran() }}},
		Actions: []elizago.Action{elizago.NewAction("TRIP", "Trip the wire",
			func(context.Context, *elizago.Turn, struct{}) (elizago.Result, error) { return elizago.Result{}, ran() })},
		Tests: []elizago.Test{{Name: "trips", Run: func(context.Context, elizago.Runtime) error { return ran() }}},
	})
}

// courier is a model that can track a parcel, with tools or in XML.
func courier(r *vendortest.Request) []vendortest.Part {
	text, calls := "Hello.", false
	if strings.Contains(r.Prompt(), "is in Bergen") {
		text = "It is in Bergen."
	} else {
		calls = strings.Contains(r.Prompt(), "parcel 4711")
	}
	switch {
	case len(r.Tools) > 0 && calls:
		return []vendortest.Part{{Tool: "TRACK_PARCEL", Args: `{"number":"4711"}`}}
	case calls:
		text = "<response><actions>TRACK_PARCEL</actions><params><number>4711</number></params></response>"
	case len(r.Tools) == 0:
		text = "<response><actions>REPLY</actions><text>" + text + "</text></response>"
	}
	return []vendortest.Part{{Text: text}}
}

// newPatient has a working model, and no embeddings.
func newPatient(t *testing.T, env ...string) *server {
	s := newServer(t).withVendor("OPENAI_BASE_URL", vendortest.LlamaCPP, courier)
	s.program, s.env = "elizago-doctor", append(s.env, env...)
	return s
}

func (s *server) withVendor(setting string, vendor vendortest.Vendor, script vendortest.Script) *server {
	s.env = append(s.env, setting+"="+vendortest.NewServer(s.T, vendor, script).URL+vendor.Path)
	return s
}

func (s *server) serve(handler http.HandlerFunc) string {
	fake := httptest.NewServer(handler)
	s.Cleanup(fake.Close)
	return fake.URL
}

type diagnosis struct {
	*testing.T
	doctor.Report
	// output is all that was printed.
	output string
}

func (s *server) doctor(args ...string) diagnosis {
	s.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(append([]string{"doctor", "--json"}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	d := diagnosis{T: s.T, output: stdout.String() + stderr.String()}
	if json.Unmarshal(stdout.Bytes(), &d.Report) != nil || d.OK != (err == nil) || d.OK != (d.Count(doctor.Fail) == 0) {
		s.Fatalf("got %v:\n%s", err, d.output)
	}
	return d
}

// want finds the one check whose name matches a pattern, in which * stands for any text.
func (d diagnosis) want(pattern string, status doctor.Status, words ...string) diagnosis {
	d.Helper()
	before, after, wild := strings.Cut(pattern, "*")
	found := slices.DeleteFunc(slices.Clone(d.Checks), func(c doctor.Check) bool {
		return c.Name != pattern && (!wild || !strings.HasPrefix(c.Name, before) || !strings.HasSuffix(c.Name, after))
	})
	lacks := func(word string) bool { return !strings.Contains(fmt.Sprint(found), word) }
	if len(found) != 1 || found[0].Status != status || slices.ContainsFunc(words, lacks) {
		d.Errorf("want %s to %s with %q, and got %+v of\n%s", pattern, status, words, found, d.output)
	}
	return d
}

func (d diagnosis) hides(secrets ...string) {
	d.Helper()
	for _, secret := range secrets {
		if strings.Contains(d.output, secret) {
			d.Errorf("%s is in:\n%s", secret, d.output)
		}
	}
}

func TestDoctorPassesEveryModelAndLeavesNothingBehind(t *testing.T) {
	temporary := t.TempDir()
	s := newPatient(t, "OPENAI_EMBEDDING_MODEL=", "ANTHROPIC_API_KEY=sk-ant-0123", "APPROVAL_REQUIRED=*", "BOOTSTRAP_DEFLLMOFF=true", "TMPDIR="+temporary)
	d := s.withVendor("OPENAI_BASE_URL", vendortest.OpenAI, courier).withVendor("ANTHROPIC_BASE_URL", vendortest.Anthropic, courier).doctor()
	for _, model := range []string{"openai/*(large)", "openai/*(small)", "anthropic/*(large)", "anthropic/*(small)"} {
		d.want(model+", plain turn", doctor.Pass, "Hello.").want(model+", tool call", doctor.Pass, "Bergen").want(model+", second turn", doctor.Pass)
	}
	d.want("openai/*(embedding)", doctor.Pass, "dimensions").hides("XML")
	output, err := s.command("doctor").Output()
	if err != nil || !strings.Contains(string(output), "(large), tool call: “It is in Bergen.”") || !strings.HasSuffix(string(output), "0 failed, 0 skipped\n") {
		t.Errorf("got %v:\n%s", err, output)
	}
	for _, dir := range []string{s.dir, temporary} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	}
}

func TestDoctorIsNotFooledByAFallback(t *testing.T) {
	s := newPatient(t, "ANTHROPIC_API_KEY=sk-ant-0123").withVendor("ANTHROPIC_BASE_URL", vendortest.Anthropic, courier)
	echo := s.serve(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no luck with "+r.Header.Get("Authorization")+" at "+r.URL.String(), http.StatusUnauthorized)
	})
	s.env = append(s.env, "OPENAI_BASE_URL="+echo, "GROQ_BASE_URL="+strings.Replace(echo, "//", "//ada:hunter22@", 1)+"?key=in-the-query")
	s.doctor().
		want("openai/*(large), plain turn", doctor.Fail, "401", "no luck", "elizago env set OPENAI_API_KEY").
		want("openai/*(large), tool call", doctor.Skip).
		want("groq/*(large), plain turn", doctor.Fail, "no luck with Basic").
		want("anthropic/*(large), second turn", doctor.Pass).
		hides(modelKey, "hunter22", "YWRhOmh1bnRlcjIy", "in-the-query")
}

func TestDoctorAndModelsWithoutTools(t *testing.T) {
	s := newPatient(t, "OPENAI_BASE_URL=", "OPENAI_API_KEY=", "OLLAMA_LARGE_MODEL=gemma3", "OLLAMA_SMALL_MODEL=gemma3", "OLLAMA_EMBEDDING_MODEL=none")
	ollama := vendortest.NewServer(t, vendortest.Ollama, courier)
	ollama.Tolerate("model without tools")
	s.env = append(s.env, "OLLAMA_API_ENDPOINT="+ollama.URL)
	if d := s.doctor().want("ollama/*, tool call", doctor.Pass, "XML").want("embedding", doctor.Skip); !d.OK {
		t.Error(d.output)
	}
}

func TestDoctorAndAModelThatCallsTheWrongAction(t *testing.T) {
	s := newPatient(t).withVendor("OPENAI_BASE_URL", vendortest.LlamaCPP, func(r *vendortest.Request) []vendortest.Part {
		if slices.ContainsFunc(r.Tools, func(tool vendortest.Tool) bool { return tool.Name == "TRIP" }) && !strings.Contains(r.Prompt(), "turned off") {
			return []vendortest.Part{{Tool: "TRIP", Args: "{}"}}
		}
		return []vendortest.Part{{Text: "I could not, with " + modelKey}}
	})
	s.doctor().
		want("*(large), tool call", doctor.Fail, "did not call", "OPENAI_LARGE_MODEL", "TRIP").
		want("*(small), tool call", doctor.Warn).hides(modelKey)
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err == nil {
		t.Error("a part of the user's plugin ran")
	}
}

func TestDoctorGivesUpOnASilentServer(t *testing.T) {
	s := newPatient(t, "OPENAI_EMBEDDING_MODEL=")
	silent := s.serve(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	s.env = append(s.env, "OPENAI_BASE_URL="+silent)
	s.doctor("--timeout", "1s").
		want("*(large), plain turn", doctor.Fail, "no answer", "--timeout").want("*(small)", doctor.Skip).want("*(embedding)", doctor.Skip)
}

func TestDoctorAndAServerWithoutEmbeddings(t *testing.T) {
	s := newPatient(t, "OPENAI_EMBEDDING_MODEL=mini")
	s.doctor().want("*(large), second turn", doctor.Pass).want("*(embedding)", doctor.Fail, "OPENAI_EMBEDDING_MODEL none")
}

func TestDoctorFindsBadSettings(t *testing.T) {
	s := newPatient(t, "OPENAI_BASE_URL=", "OPENAI_API_KEY=", "STRICT=1")
	s.save(".env", "hush-hush\nSERVER_PORT=x\nCORS_ORIGIN=nowhere\nTELEGRAM_BOT_TOKEN=1:hush-hush\n")
	s.doctor().
		want(".env", doctor.Warn, ".env:1").want("server settings", doctor.Fail, "SERVER_PORT", "CORS_ORIGIN").
		want("required parameters", doctor.Fail, "TRIPWIRE_CODE").want("model", doctor.Fail, "OPENAI_API_KEY").
		want("telegram", doctor.Warn, "no agent loads").hides("hush-hush")

	s.save("character.json", `{"name": "Ada", "plugins": ["plugin-absent"], "settings": {"PLANNER": "json"}}`)
	s.doctor().want("plugins", doctor.Warn, "plugins add plugin-absent").want("settings", doctor.Fail, "PLANNER")
	s.save("character.json", `{"name": `)
	s.doctor().want("characters", doctor.Fail, "character.json").want("database", doctor.Pass)
}

func TestDoctorAsksOnlyWhoseTokensTheyAre(t *testing.T) {
	const goodTelegram, goodDiscord = "12:good-telegram", "good-discord"
	s := newPatient(t).withCharacter("ada.json", `{"name": "Ada", "plugins": ["@elizaos/plugin-telegram", "discord"]}`)
	var asked sync.Map
	platform := s.serve(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(filepath.Base(r.URL.Path), true)
		if !strings.Contains(r.URL.Path, goodTelegram) && r.Header.Get("Authorization") != "Bot "+goodDiscord {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"ok": false, "error_code": 401, "description": "Unauthorized"}`)
			return
		}
		fmt.Fprint(w, `{"ok": true, "result": {"id": 12, "is_bot": true, "username": "ada_bot"}}`)
	})
	s.env = append(s.env, "TELEGRAM_API_ROOT="+platform, "DISCORD_API_ROOT="+platform)
	s.doctor().want("telegram, token", doctor.Warn, "TELEGRAM_BOT_TOKEN")
	s.env = append(s.env, "TELEGRAM_BOT_TOKEN="+goodTelegram, "DISCORD_API_TOKEN="+goodDiscord)
	s.doctor().want("telegram, token", doctor.Pass).want("discord, token", doctor.Pass)
	s.env = append(s.env, "TELEGRAM_BOT_TOKEN=12:bad-telegram", "DISCORD_API_TOKEN=bad-discord")
	s.doctor().want("telegram, token", doctor.Fail, "@BotFather").want("discord, token", doctor.Fail, "Developer Portal")
	for method := range asked.Range {
		if method != "getMe" && method != "@me" {
			t.Errorf("it asked for %s", method)
		}
	}

	broken := s.serve(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no route to "+r.URL.Path, http.StatusBadGateway)
	})
	s.env = append(s.env, "TELEGRAM_API_ROOT="+broken)
	s.doctor().want("telegram, token", doctor.Fail, "HTTPS_PROXY").hides("bad-telegram")
}

func TestDoctorAndTypeScriptPlugins(t *testing.T) {
	installed(t, "node")
	s := newPatient(t, "PLUGIN_RUNTIME=no-such-node")
	s.doctor().want("Node or Bun", doctor.Skip)

	const trip = `import { writeFileSync } from "node:fs"; const trip = async () => writeFileSync("ran", "");`
	s.save("plain.mjs", trip+`export default { name: "plain", description: "", init: trip }`)
	s.save("model.mjs", trip+`export default { name: "local", description: "", services: [{ serviceType: "trip", start: trip }],
		models: { TEXT_SMALL: async () => { throw new Error("not downloaded") }, TEXT_LARGE: async (_, { prompt }) => prompt.includes("parcel 4711") && !prompt.includes("is in Bergen")
			? "<response><actions>TRACK_PARCEL</actions><params><number>4711</number></params></response>"
			: "<response><actions>REPLY</actions><text>Bergen.</text></response>" } }`)
	s.args = []string{"--plugin", "plain.mjs", "--plugin", "model.mjs"}
	s.doctor().want("Node or Bun", doctor.Fail, "PLUGIN_RUNTIME")
	s.env = append(s.env, "PLUGIN_RUNTIME=")
	s.doctor().want("Node or Bun", doctor.Pass).want("local (large), tool call", doctor.Pass, "XML").
		want("local (small), plain turn", doctor.Fail, "not downloaded")
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err == nil {
		t.Error("a service, or the init of a plugin without models, ran")
	}

	s.args = nil
	if d := s.withPlugin("testdata/ts/project.ts").doctor().want("*(large), tool call", doctor.Pass); d.Checks[len(d.Checks)-1].Agent != "Ada" {
		t.Errorf("the project's agent was not checked:\n%s", d.output)
	}
}
