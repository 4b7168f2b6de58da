package knowledge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
	"github.com/elizago/elizago/plugintest"
)

// project is a character's folder and a data folder, which outlive restarts.
type project struct {
	*plugintest.Harness
	t         *testing.T
	dir, data string
	knowledge []elizago.Knowledge
	settings  map[string]string
	library   *library
	loader    *loader
	// reads counts the files that were given to the reader since the start.
	reads atomic.Int32
}

func newProject(t *testing.T, knowledge ...elizago.Knowledge) *project {
	// A slow machine must not cut short a provider's wait.
	return &project{t: t, dir: t.TempDir(), data: t.TempDir(), knowledge: knowledge, settings: map[string]string{"PROVIDER_TIMEOUT_MS": "600000", settingWatch: "false"}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, text string) {
	p.t.Helper()
	must(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	must(p.t, os.WriteFile(p.path(name), []byte(text), 0o600))
}

// start starts the agent, or restarts it, and does not wait for the load.
func (p *project) start(plugins ...elizago.Plugin) {
	p.t.Helper()
	if p.Harness != nil {
		p.Stop()
	}
	p.reads.Store(0)
	plugin := Plugin()
	plugin.Services[0].Start = func(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
		return startLibrary(ctx, stagedReader{rt, &p.reads})
	}
	p.Harness = plugintest.New(p.t, plugin, plugintest.WithDataDir(p.data), plugintest.WithSettings(p.settings), plugintest.WithPlugins(plugins...),
		plugintest.WithCharacter(elizago.Character{Name: "Maren", Dir: p.dir, Knowledge: p.knowledge}))
	var err error
	p.library, err = elizago.ServiceOf[*library](p.Runtime)
	must(p.t, err)
	p.loader, _ = loaderOf(p.Runtime)
}

// stagedReader has outcomes of its own for files that ask for them by their text.
type stagedReader struct {
	elizago.Runtime
	reads *atomic.Int32
}

var (
	slide = elizago.Passage{Text: "Moorings cost nine crowns.", Place: elizago.Place{Heading: "Prices", Page: 2, Slide: 3, Sheet: "Harbour"}}
	scan  = elizago.Gap{Part: "page 4", Reason: "it is a scan", Scanned: true}
)

func (r stagedReader) ReadDocument(ctx context.Context, file elizago.File) (elizago.Document, error) {
	r.reads.Add(1)
	switch string(file.Data) {
	case "[refuse]":
		return elizago.Document{}, errors.New("it has a password")
	case "[long]":
		return elizago.Document{Passages: slices.Repeat([]elizago.Passage{slide}, manyPassages)}, nil
	case "[pages]":
		var read elizago.Document
		for i := range 180 {
			read.Passages = append(read.Passages, elizago.Passage{Text: fmt.Sprint("Rule r", i), Place: elizago.Place{Page: 1 + i/3}})
		}
		return read, nil
	case "[postponed]":
		return elizago.Document{Gaps: []elizago.Gap{{Reason: "not today", Scanned: true, Postponed: true}}}, nil
	case "[scan]":
		return elizago.Document{Passages: []elizago.Passage{slide}, Gaps: []elizago.Gap{scan}}, nil
	}
	return r.Runtime.ReadDocument(ctx, file)
}

// load starts the agent, and returns the status after the first look at its sources.
func (p *project) load(plugins ...elizago.Plugin) status {
	p.t.Helper()
	p.start(plugins...)
	for _, part := range p.loader.board.parts {
		awaitLook(part, func() bool { return true })
	}
	return p.status()
}

// awaitLook returns after the first look at whose end a condition holds.
func awaitLook(p *progress, holds func() bool) {
	for {
		p.mu.Lock()
		looks, looked := p.looks, p.looked
		p.mu.Unlock()
		if looks > 0 && holds() {
			return
		}
		<-looked
	}
}

func (p *project) status() status {
	p.t.Helper()
	report, err := showStatus(p.library, httptest.NewRequest(http.MethodGet, "/status", nil))
	must(p.t, err)
	return report.status
}

func (p *project) wantReads(want int32) {
	p.t.Helper()
	if got := p.reads.Load(); got != want {
		p.t.Errorf("%d files were read, want %d", got, want)
	}
}

func (p *project) fragments() []elizago.Memory {
	p.t.Helper()
	fragments, err := p.Runtime.Store().Memories(p.t.Context(), elizago.MemoryQuery{Table: elizago.TableKnowledge})
	must(p.t, err)
	return fragments
}

// stored lists the passages that are for everyone, each as "source=text".
func (p *project) stored() (passages []string) {
	for _, memory := range p.fragments() {
		fragment := shelf.FragmentOf(memory)
		passages = append(passages, fragment.Name+"="+fragment.Text)
	}
	return slices.Sorted(slices.Values(passages))
}

func (p *project) wantStored(want ...string) {
	p.t.Helper()
	if got := p.stored(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		p.t.Errorf("stored %q, want %q", got, want)
	}
}

func (p *project) provided(text string) elizago.ProviderResult {
	p.t.Helper()
	state, err := p.Runtime.ComposeState(p.t.Context(), p.Message(text), elizago.Compose{})
	must(p.t, err)
	return state.Providers["KNOWLEDGE"]
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}
