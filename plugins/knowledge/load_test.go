package knowledge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
	"github.com/elizago/elizago/plugins/knowledge/internal/watch"
	"github.com/elizago/elizago/plugintest"
)

var docs = elizago.Knowledge{Directory: "docs"}

func TestSources(t *testing.T) {
	p := newProject(t, docs, elizago.Knowledge{Path: "old.md"}, elizago.Knowledge{Path: "./docs/a.md"}, elizago.Knowledge{Text: "NOTES"},
		elizago.Knowledge{Text: ".env"}, elizago.Knowledge{Text: "link"}, elizago.Knowledge{Text: "A fact."}, elizago.Knowledge{Text: "A fact."})
	p.write("docs/a.md", "a")
	p.write("docs/deep/b.HTML", "<p>b")
	p.write("knowledge/old.md", "old")
	p.write("NOTES", "notes")
	for _, name := range []string{".env", "docs/.hidden/c.md", "docs/.d.md", "docs/data/agent.db", "docs/maren.character.json", "docs/node_modules/e.md"} {
		p.write(name, "private")
	}
	must(t, os.Symlink(p.path("docs"), p.path("docs/deep/loop")))
	must(t, os.Symlink(p.path(".env"), p.path("link")))
	if got := p.load(); got.Failed != 0 || got.PassedOver != 5 {
		t.Errorf("status %+v", got)
	}
	p.wantStored("docs/a.md=a", "docs/deep/b.HTML=b", "old.md=old", "NOTES=notes", "character=.env", "character=link", "character=A fact.")
}

func TestRestartFollowsChanges(t *testing.T) {
	p := newProject(t, docs, elizago.Knowledge{Text: "named.md"}, elizago.Knowledge{Text: "A fact."})
	for _, name := range []string{"docs/same.md", "docs/deleted.md", "docs/emptied.md", "docs/spoilt.md", "named.md"} {
		p.write(name, "old")
	}
	p.write("docs/edited.md", "# A\nkept\n# B\nold\n# C\ncut")
	p.load()
	if got := p.load(); got.Stored != 0 || got.Dropped != 0 || got.Done != 7 {
		t.Errorf("with nothing changed, status %+v", got)
	}

	p.knowledge = p.knowledge[:2]
	p.write("docs/edited.md", "# A\nkept\n# B\nnew")
	p.write("docs/emptied.md", "")
	p.write("docs/spoilt.md", "[refuse]")
	must(t, errors.Join(os.Remove(p.path("docs/deleted.md")), os.Remove(p.path("named.md"))))
	if got := p.load(); got.Stored != 2 || got.Dropped != 3 || got.Failed != 3 {
		t.Errorf("status %+v", got)
	}
	p.wantStored("docs/same.md=old", "docs/spoilt.md=old", "docs/edited.md=kept", "docs/edited.md=new")
}

func TestMissingFolderKeepsItsDocuments(t *testing.T) {
	p := newProject(t, docs)
	p.write("docs/a.md", "a")
	p.load()
	must(t, os.RemoveAll(p.path("docs")))
	wantText(t, fmt.Sprint(p.load().Failures), "{docs ", "correct the path")
	p.wantStored("docs/a.md=a")
}

func TestNamesThatAreNoFiles(t *testing.T) {
	p := newProject(t)
	for _, text := range []string{"Node.js", "React/Next.js", "example.org", "notes.md", "docs/gone.txt", "See https://example.com"} {
		p.knowledge = append(p.knowledge, elizago.Knowledge{Text: text})
	}
	p.write("docs/a.md", "a")
	if got := p.load(); got.Failed != 2 {
		t.Errorf("status %+v", got)
	}
	p.wantStored("character=Node.js", "character=React/Next.js", "character=example.org", "character=See https://example.com")
}

func TestSecretsAreReadOnlyIfNamed(t *testing.T) {
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("A", 64)
	p := newProject(t, docs, elizago.Knowledge{Path: "docs/secrets.txt"}, elizago.Knowledge{Path: "docs/key.txt"})
	p.write("docs/secrets.txt", "s")
	p.write("docs/key.txt", key)
	p.load()
	p.wantStored("docs/secrets.txt=s", "docs/key.txt="+key)

	p.knowledge = p.knowledge[:1]
	wantText(t, fmt.Sprint(p.load().PassedOverFiles), "{docs/secrets.txt it seems to hold credentials}", "{docs/key.txt it holds a private key}")
	p.wantStored()
}

func TestUnreadableFilesAreNamedAndNotTriedAgain(t *testing.T) {
	p := newProject(t, docs)
	p.settings[settingFileSize] = "8"
	p.write("docs/locked.pdf", "[refuse]")
	p.write("docs/large.txt", "123456789")
	p.write("docs/scan.pdf", "[scan]")
	for _, reads := range []int32{2, 0} {
		wantText(t, fmt.Sprint(p.load().Failures), "{docs/locked.pdf it has a password false}", "{docs/scan.pdf page 4: it is a scan true}", "docs/large.txt", settingFileSize)
		wantText(t, p.call(http.StatusOK, "GET /documents", "", ""), `"error":"it has a password"`, `"reason":"it is a scan"`)
		p.wantReads(reads)
	}

	p.settings[settingFileSize] = "9"
	p.write("docs/locked.pdf", "[scan]")
	must(t, os.Remove(p.path("docs/scan.pdf")))
	if got := p.load(); got.Failed != 1 {
		t.Errorf("status %+v", got)
	}
	p.wantStored("docs/large.txt=123456789", "docs/locked.pdf="+slide.Text)
}

func TestAFileThatIsMendedLosesItsFailure(t *testing.T) {
	p := newProject(t, docs)
	for _, step := range []struct{ text, failures string }{
		{"good", "[]"}, {"[refuse]", "[{docs/a.md it has a password (an earlier version is in use) true}]"}, {"good", "[]"},
	} {
		p.write("docs/a.md", step.text)
		wantText(t, fmt.Sprint(p.load().Failures), step.failures)
		p.wantStored("docs/a.md=good")
	}
}

func TestAFileThatKilledTheAgentTwiceIsRefused(t *testing.T) {
	p := newProject(t, docs)
	p.load()
	d := p.library.shelf.New(shelf.FromFile, p.library.shelf.Everyone(), "docs/a.pdf", "docs/a.pdf")
	d.Hash = shelf.HashOf([]byte("[scan]"))
	die := func() {
		dead := make(chan struct{})
		go func() {
			defer close(dead)
			_ = p.loader.deaths.over(t.Context(), d, elizago.File{Name: d.Name}, func(bool) error {
				runtime.Goexit()
				return nil
			})
		}()
		<-dead
	}
	p.write("docs/a.pdf", "[scan]")
	die()
	die()
	for range 2 {
		wantText(t, fmt.Sprint(p.load().Failures), "died twice")
		p.wantReads(0)
	}

	p.call(http.StatusNoContent, "DELETE /documents/"+string(d.ID), "", "")
	die()
	p.load()
	p.wantStored("docs/a.pdf=" + slide.Text)
}

func TestScansAreReadAgainForAnImageModel(t *testing.T) {
	eyes := func(name string) elizago.Plugin {
		blind := func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error) {
			return elizago.ModelResponse{}, errors.ErrUnsupported
		}
		return elizago.Plugin{Name: "eyes", Dependencies: []string{"knowledge"}, Models: []elizago.Model{{Type: elizago.ImageDescription, Name: name, Handler: blind}}}
	}
	p := newProject(t, docs)
	p.write("docs/a.pdf", "[scan]")
	p.load()
	for _, reads := range []int32{1, 1, 1, 0} {
		p.load(eyes("first"))
		p.loader.files.lookAndWait(t.Context()) // A second look of one run pays nothing.
		p.wantReads(reads)
	}
	p.load(eyes("second"))
	p.wantReads(1)
}

func TestAPostponedScanIsReadAgainEachDay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t, docs)
		p.write("docs/a.pdf", "[postponed]")
		p.load(elizago.Plugin{Name: "eyes", Models: []elizago.Model{{
			Type: elizago.ImageDescription,
			Handler: func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error) {
				return elizago.ModelResponse{}, errors.ErrUnsupported
			},
		}}})
		<-time.After(4*24*time.Hour + time.Hour)
		p.wantReads(5)
	})
}

// The records are as the first release wrote them.
func TestEarlierDataIsKept(t *testing.T) {
	p := newProject(t)
	p.load()
	agent := p.Runtime.AgentID()
	for origin, name := range map[string]string{"upload": "ferry.md", "file": "docs/ferry.md"} {
		id := elizago.ScopedID(agent, "knowledge:"+origin+":"+name)
		must(t, p.Runtime.Store().PutMemories(t.Context(), elizago.Memory{
			ID: id, Table: elizago.TableDocuments, EntityID: agent, RoomID: agent,
			Metadata: map[string]any{"type": "document", "origin": origin, "filename": name, "contentType": "text/markdown", "size": 8, "fragments": 1,
				"hash": fmt.Sprintf("1:%x", sha256.Sum256([]byte("At noon.")))},
		}, elizago.Memory{
			ID: elizago.DeriveID(string(id) + ":0"), Table: elizago.TableKnowledge, EntityID: agent, RoomID: agent, Content: elizago.Content{Text: "ferry\nAt noon."}, CreatedAt: time.UnixMilli(1),
			Metadata: map[string]any{"type": "fragment", "documentId": id, "position": 0, "filename": name, "heading": "", "page": 0, "textStart": 6},
		}))
	}
	p.knowledge = []elizago.Knowledge{docs}
	p.write("docs/ferry.md", "At noon.")
	p.load()
	p.wantReads(1)
	p.call(http.StatusConflict, "POST /documents?replace=false", jsonType, `{"filename": "ferry.md", "content": "At one."}`)
	wantText(t, p.call(http.StatusOK, "POST /documents?replace=false", jsonType, `{"filename": "ferry.md", "content": "At noon."}`), `"unchanged":true`)
	p.wantStored("ferry.md=At noon.", "docs/ferry.md=At noon.")
	wantText(t, p.provided("When is the ferry?").Text, "At noon.")
	for _, fragment := range p.fragments() {
		if fragment.CreatedAt.UnixMilli() != 1 {
			t.Errorf("%s was written again, and has lost its vector", fragment.Metadata["filename"])
		}
	}
}

func TestChangesAreFollowed(t *testing.T) {
	p := newProject(t, docs, elizago.Knowledge{Path: "later/named.md"})
	p.settings[settingWatch] = "true"
	p.write("docs/a.md", "a")
	p.write("docs/goes.md", "g")
	p.load()
	await := func(want ...string) {
		awaitLook(p.loader.files.progress, func() bool { return slices.Equal(p.stored(), want) })
	}
	p.write("docs/.a.md.tmp", "saved")
	must(t, errors.Join(os.Rename(p.path("docs/.a.md.tmp"), p.path("docs/a.md")), os.Remove(p.path("docs/goes.md"))))
	p.write("docs/new/deep/b.md", "b")
	await("docs/a.md=saved", "docs/new/deep/b.md=b")
	p.write("later/named.md", "n")
	await("docs/a.md=saved", "docs/new/deep/b.md=b", "later/named.md=n")
	p.write("docs/new/deep/b.md", "c")
	await("docs/a.md=saved", "docs/new/deep/b.md=c", "later/named.md=n")
}

func TestAnUnchangedFileIsNotOpenedAgain(t *testing.T) {
	p := newProject(t, docs)
	yesterday := time.Now().AddDate(0, 0, -1)
	write := func(text string) {
		p.write("docs/a.md", text)
		must(t, os.Chtimes(p.path("docs/a.md"), yesterday, yesterday))
	}
	write("a")
	p.load()
	write("b") // Only its content could give this away.
	p.loader.files.lookAndWait(t.Context())
	p.wantStored("docs/a.md=a")
}

func TestOtherNodesShowTheStatus(t *testing.T) {
	p := newProject(t, docs)
	p.write("docs/a.png", "a")
	p.load()
	p.Stop()
	follower := Plugin()
	follower.Services = follower.Services[:1]
	node := plugintest.New(t, follower, plugintest.WithDataDir(p.data), plugintest.WithCharacter(elizago.Character{Name: "Maren"}))
	wantText(t, node.Serve(httptest.NewRequest(http.MethodGet, "/knowledge/status", nil)).Body.String(), `"loading":false`, `"source":"docs/a.png"`)
}

func TestFolderSettings(t *testing.T) {
	p := newProject(t)
	p.write("docs/a.md", "a")
	p.write("other/b.md", "b")
	p.load()
	p.wantStored()

	p.settings[settingLoad] = "true"
	p.load()
	p.wantStored("docs/a.md=a")

	p.settings[settingLoad], p.settings[settingPath] = "", "other"
	p.load()
	p.wantStored("other/b.md=b")

	p.settings[settingLoad] = "false"
	p.write("other/b.md", "changed")
	p.load()
	p.wantStored("other/b.md=b")
}

func TestBadSettingsStopTheAgent(t *testing.T) {
	for name, value := range map[string]string{settingLoad: "maybe", settingTokens: "5", settingSimilarity: "2", settingFileSize: "0", settingRefresh: "5", settingWatch: "maybe"} {
		_, err := plugintest.Start(t, Plugin(), plugintest.WithSettings(map[string]string{name: value}))
		wantText(t, fmt.Sprint(err), name)
	}
}

// dyingStore keeps a number of changes and loses the rest, as a crash does.
type dyingStore struct {
	elizago.MemoryStore
	left int
}

var errCrash = errors.New("crash")

func survive[T any](ctx context.Context, s *dyingStore, write func(context.Context, ...T) error, items []T) error {
	kept := items[:min(s.left, len(items))]
	s.left -= len(kept)
	if err := write(ctx, kept...); err != nil || len(kept) == len(items) {
		return err
	}
	return errCrash
}

func (s *dyingStore) PutMemories(ctx context.Context, memories ...elizago.Memory) error {
	return survive(ctx, s, s.MemoryStore.PutMemories, memories)
}

func (s *dyingStore) DeleteMemories(ctx context.Context, ids ...elizago.ID) error {
	return survive(ctx, s, s.MemoryStore.DeleteMemories, ids)
}

// The files go back to how they were, which a half-changed document must not pass for.
func TestCrashAtEveryWrite(t *testing.T) {
	p := newProject(t, docs)
	restore := func() {
		must(t, os.RemoveAll(p.path("docs")))
		p.write("docs/shrinks.md", "# A\na\n# B\nb")
		p.write("docs/grows.md", "c")
		p.write("docs/goes.md", "d")
		p.load()
		p.wantStored("docs/shrinks.md=a", "docs/shrinks.md=b", "docs/grows.md=c", "docs/goes.md=d")
	}
	restore()
	for writes, err := 0, errCrash; errors.Is(err, errCrash); writes++ {
		p.write("docs/shrinks.md", "x")
		p.write("docs/grows.md", "# A\ny\n# B\nz")
		p.write("docs/comes.md", "w")
		must(t, os.Remove(p.path("docs/goes.md")))
		p.library.shelf.Store = &dyingStore{p.Runtime.Store(), writes}
		err = p.loader.files.load(t.Context(), p.loader.files.survey(t.Context(), &watch.Watcher{}))
		restore()
	}
}
