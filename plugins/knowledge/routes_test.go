package knowledge

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
)

const jsonType = "application/json"

// call checks the status of a request, given as "METHOD /path", and returns the body.
func (p *project) call(want int, request, contentType, body string) string {
	p.t.Helper()
	mux := http.NewServeMux()
	for _, route := range Plugin().Routes {
		mux.HandleFunc(route.Method+" "+route.Path, func(w http.ResponseWriter, r *http.Request) { route.Handler(w, r, p.Runtime) })
	}
	method, target, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", contentType)
	http.MaxBytesHandler(mux, 4096).ServeHTTP(w, r)
	if w.Code != want {
		p.t.Errorf("%s gave %d %s, want %d", request, w.Code, w.Body, want)
	}
	return w.Body.String()
}

func form(t *testing.T, files map[string]string, fields ...string) (contentType, body string) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	for name, text := range files {
		part, err := writer.CreateFormFile("files", name)
		must(t, err)
		_, err = io.WriteString(part, text)
		must(t, err)
	}
	for field := range slices.Chunk(fields, 2) {
		must(t, writer.WriteField(field[0], field[1]))
	}
	must(t, writer.Close())
	return writer.FormDataContentType(), buffer.String()
}

func TestUploads(t *testing.T) {
	p := newProject(t)
	p.load()
	contentType, body := form(t, map[string]string{"../tides.html": "<h1>Tides</h1>Low at noon.", "bad.pdf": "[refuse]"})
	wantText(t, p.call(http.StatusOK, "POST /documents", contentType, body), `"tides.html","status":"success"`, `"bad.pdf","status":"error_processing"`)
	wantText(t, p.provided("tides").Text, "[tides.html: Tides]")
	p.call(http.StatusOK, "POST /documents", jsonType, `{"filename": "tides.html", "content": "<h1>Tides</h1>High at six."}`)
	p.call(http.StatusNoContent, "DELETE /documents/"+string(elizago.ScopedID(p.Runtime.AgentID(), "knowledge:upload:bad.pdf")), "", "")

	p.load()
	p.wantStored("tides.html=High at six.")
	id := string(shelf.FragmentOf(p.fragments()[0]).DocumentID)
	wantText(t, p.call(http.StatusOK, "GET /documents", "", ""), id, `"totalFound":1`)
	wantText(t, p.call(http.StatusOK, "GET /documents/"+id, "", ""), "tides.html")
	wantText(t, p.call(http.StatusOK, "GET /search?q=six", "", ""), `"text":"High at six."`, `"heading":"Tides"`)
	wantText(t, p.call(http.StatusOK, "GET /status", "", ""), `"loading":false`, `"documents":1,"fragments":1`)

	p.call(http.StatusNoContent, "DELETE /documents/"+id, "", "")
	p.call(http.StatusNotFound, "DELETE /documents/"+id, "", "")
	p.wantStored()
	wantText(t, p.call(http.StatusOK, "GET /documents", "", ""), `"memories":[]`)
}

func TestInterruptedUploadIsDropped(t *testing.T) {
	p := newProject(t)
	p.load()
	p.library.shelf.Store = &dyingStore{p.Runtime.Store(), 2}
	p.call(http.StatusInternalServerError, "POST /documents", jsonType, `{"filename": "a.md", "content": "# A\na\n# B\nb"}`)
	if got := p.load(); got.Dropped != 1 || got.Failed != 1 {
		t.Errorf("status %+v", got)
	}
	p.wantStored()
}

func TestAnInterruptedReplacementLeavesOneVersionWhole(t *testing.T) {
	p := newProject(t)
	// The record is written, then the one new passage, and then the record again.
	for writes := range 7 {
		want := []string{"a.md=a", "a.md=b", "a.md=c"}
		p.load()
		p.call(http.StatusOK, "POST /documents", jsonType, `{"filename": "a.md", "content": "# A\na\n# B\nb\n# C\nc"}`)
		p.wantStored(want...)
		p.library.shelf.Store = &dyingStore{p.Runtime.Store(), writes}
		p.call(http.StatusInternalServerError, "POST /documents", jsonType, `{"filename": "a.md", "content": "d"}`)
		if writes >= 3 {
			want = []string{"a.md=d"}
		}
		p.load()
		p.wantStored(want...)
	}
}

func TestALimitThatIsEmptyOrMisnamedIsRefused(t *testing.T) {
	p := newProject(t)
	p.load()
	id := string(elizago.NewID())
	for name, value := range map[string]string{"entityId": "", "roomId": "", "entity_id": id, "userId": id, "channelId": id, "sessionId": id} {
		wantText(t, p.call(http.StatusBadRequest, "POST /documents?filename=a.md&"+name+"="+value, "application/octet-stream", "a"), name)
		p.call(http.StatusBadRequest, "POST /documents", jsonType, fmt.Sprintf(`{"filename": "a.md", "content": "a", %q: %q}`, name, value))
		contentType, body := form(t, map[string]string{"a.md": "a"}, name, value)
		p.call(http.StatusBadRequest, "POST /documents", contentType, body)
	}
	p.call(http.StatusBadRequest, "POST /documents", jsonType, `{"filename": "a.md", "content": "a", "entityId": null}`)
	p.wantStored()
}

func TestRefusedRequests(t *testing.T) {
	p := newProject(t, docs)
	p.write("docs/a.md", "a")
	p.load()
	fragment := p.fragments()[0]
	p.call(http.StatusConflict, "DELETE /documents/"+string(shelf.FragmentOf(fragment).DocumentID), "", "")
	p.call(http.StatusNotFound, "DELETE /documents/"+string(fragment.ID), "", "")
	p.call(http.StatusNotFound, "GET /documents/"+string(fragment.ID), "", "")
	p.call(http.StatusBadRequest, "GET /search", "", "")
	p.call(http.StatusBadRequest, "GET /search?q=a&limit=0", "", "")
	p.call(http.StatusBadRequest, "POST /documents", "text/plain", `{"filename": "a", "content": "a"}`)
	p.call(http.StatusBadRequest, "POST /documents", jsonType, `{"content": "a"}`)
	p.call(http.StatusUnprocessableEntity, "POST /documents", jsonType, `{"filename": "a\nb", "content": "a"}`)
	p.call(http.StatusBadRequest, "POST /documents", jsonType, `{"filename": "a", "content": "a", "entityId": "Ann"}`)
	p.call(http.StatusBadRequest, "POST /documents", jsonType, `{"fileUrl": "file:///a.md"}`)
	p.call(http.StatusBadRequest, "POST /documents?replace=perhaps", jsonType, `{"filename": "a", "content": "a"}`)
	p.call(http.StatusBadRequest, "GET /documents?roomId=lobby", "", "")
	contentType, body := form(t, map[string]string{"big.txt": strings.Repeat("a", 5000)})
	p.call(http.StatusRequestEntityTooLarge, "POST /documents", contentType, body)
	p.wantStored("docs/a.md=a")
}

func TestReplacingIsAskedForOrSaid(t *testing.T) {
	p := newProject(t)
	p.load()
	post := func(want int, query, text string) string {
		return p.call(want, "POST /documents?filename=a/README.md"+query, "application/octet-stream", text)
	}
	wantNoText(t, post(http.StatusOK, "&replace=false", "one"), "replaced")
	wantText(t, post(http.StatusOK, "&replace=false", "one"), `"unchanged":true`)
	wantText(t, post(http.StatusConflict, "&replace=false", "two"), "EXISTS")
	wantText(t, post(http.StatusUnprocessableEntity, "", "[refuse]"), "it has a password")
	wantNoText(t, post(http.StatusOK, "&roomId="+string(p.Room.ID), "three"), "replaced")
	p.wantStored("a/README.md=one")
	wantText(t, post(http.StatusOK, "", "two"), `"replaced":true`)
	p.wantStored("a/README.md=two")
}

func TestWhatAnUploadLacksIsNamed(t *testing.T) {
	p := newProject(t)
	p.load()
	contentType, body := form(t, map[string]string{"prices.pdf": "[scan]", "Annual_Report.pdf": "[refuse]", "契約書.pdf": "[refuse]", "blank.txt": " "})
	wantText(t, p.call(http.StatusOK, "POST /documents", contentType, body), `"gaps":[{"part":"page 4","reason":"it is a scan"`, `"error":"it has a password"`)
	wantText(t, fmt.Sprint(p.load().Failures), "prices.pdf", "Annual_Report.pdf", "blank.txt")
	wantText(t, p.call(http.StatusOK, "GET /search?q=moorings", "", ""), `"heading":"Prices","page":2,"slide":3,"sheet":"Harbour"`)
	for message, want := range map[string]string{
		"What do moorings cost?":            "- prices.pdf: page 4: it is a scan\n",
		"What does the annual report show?": "- Annual_Report.pdf: it has a password\n",
		"Summarise annual_report.pdf":       "- Annual_Report.pdf: it has a password\n",
		"契約書には何が書いてありますか":                   "- 契約書.pdf: it has a password\n",
		"Where do I report a leak?":         "",
		"Hello!":                            "",
	} {
		if _, notes, _ := strings.Cut(p.provided(message).Text, gapsIntro); notes != want {
			t.Errorf("%q got the notes %q, want %q", message, notes, want)
		}
	}
}

type searchLog struct {
	elizago.MemoryStore
	queries chan elizago.MemoryQuery
}

func (s searchLog) SearchMemories(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Memory, error) {
	s.queries <- query
	return s.MemoryStore.SearchMemories(ctx, query, text)
}

func TestALongUploadIsIndexedBeforeItsReceipt(t *testing.T) {
	p := newProject(t)
	p.load()
	searches := searchLog{p.Runtime.Store(), make(chan elizago.MemoryQuery, 10)}
	p.library.shelf.Store = searches
	p.call(http.StatusOK, "POST /documents?filename=a.md&roomId="+string(p.Room.ID), "application/octet-stream", "[long]")
	if len(searches.queries) != 1 || (<-searches.queries).RoomID != p.Room.ID {
		t.Error("the first question would wait for the index")
	}
}

func TestDocumentsForAPersonOrARoom(t *testing.T) {
	p := newProject(t)
	p.load()
	agent, ann, bo := p.Runtime.AgentID(), p.User, elizago.Entity{ID: elizago.NewID(), Names: []string{"Bo"}}
	annsRoom, bosRoom, group := p.Room, elizago.Room{ID: elizago.NewID(), Type: elizago.RoomDM, Source: p.Room.Source}, elizago.Room{ID: elizago.NewID(), Type: elizago.RoomGroup, Source: p.Room.Source}
	for text, scope := range map[string]shelf.Scope{
		"everyone": {Room: agent, Entity: agent}, "ann": {Entity: ann.ID}, "group": {Room: group.ID}, "both": {Room: bosRoom.ID, Entity: bo.ID},
	} {
		contentType, body := form(t, map[string]string{"locker.txt": "The code is " + text + "1.", "lease-" + text + ".pdf": "[refuse]"}, "roomId", string(cmp.Or(scope.Room, agent)), "entityId", string(cmp.Or(scope.Entity, agent)))
		p.call(http.StatusOK, "POST /documents", contentType, body)
	}
	p.call(http.StatusOK, "POST /documents", jsonType, fmt.Sprintf(`{"filename": "locker.txt", "content": "The code is nobody1.", "roomId": %q, "entityId": %q}`, group.ID, ann.ID))
	must(t, p.Runtime.Store().PutMemories(t.Context(), elizago.Memory{
		ID: elizago.NewID(), Table: elizago.TableKnowledge, RoomID: elizago.NewID(), EntityID: elizago.NewID(), Content: elizago.Content{Text: "The code is foreign1."},
	}))
	for _, talk := range []struct {
		speaker elizago.Entity
		room    elizago.Room
		own     string
	}{{ann, annsRoom, "ann"}, {bo, bosRoom, "both"}, {ann, group, "group"}, {bo, annsRoom, "everyone"}, {ann, annsRoom, "everyone"}} {
		p.User, p.Room = talk.speaker, talk.room
		must(t, p.Runtime.Connect(t.Context(), elizago.Connection{Entity: p.User, Room: p.Room}))
		const question = "The locker code, and lease-ann, lease-group and lease-both?"
		for _, text := range []string{p.provided(question).Text, p.Run("SEARCH_KNOWLEDGE", searchArgs{question}).Steps[0].Result.Text} {
			wantText(t, text, "everyone1", "foreign1", talk.own+"1")
			for _, owner := range []string{"ann", "group", "both", "nobody"} {
				if strings.Contains(text, owner+"1") != (owner == talk.own) || strings.Contains(text, "lease-"+owner) != (owner == talk.own) {
					t.Errorf("where the documents of %q belong, those of %q are wrong in:\n%s", talk.own, owner, text)
				}
			}
		}
	}

	wantText(t, p.call(http.StatusOK, "GET /search?q=code", "", ""), `"count":6`)
	wantText(t, p.call(http.StatusOK, "GET /search?q=code&entityId="+string(bo.ID), "", ""), "both1", `"count":1`)
	wantText(t, p.call(http.StatusOK, "GET /documents?roomId="+string(group.ID), "", ""), `"totalFound":3`)
	must(t, p.Runtime.Store().DeleteRoom(t.Context(), group.ID))
	wantNoText(t, p.call(http.StatusOK, "GET /search?q=code", "", "")+p.call(http.StatusOK, "GET /documents", "", ""), "group", "nobody")
}
