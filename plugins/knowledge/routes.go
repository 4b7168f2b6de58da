package knowledge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
	"github.com/elizago/elizago/plugins/knowledge/internal/web"
)

const (
	maxListed      = 10_000
	defaultResults = 20
	maxResults     = 100
)

type documentList struct {
	Memories   []elizago.Memory `json:"memories"`
	TotalFound int              `json:"totalFound"`
}

func listDocuments(l *library, r *http.Request) (documentList, error) {
	limit, limitErr := queryNumber(r, "limit", maxListed, 1, maxListed)
	offset, offsetErr := queryNumber(r, "offset", 0, 0, math.MaxInt32)
	filter, filterErr := l.filterOf(r)
	if err := cmp.Or(limitErr, offsetErr, filterErr); err != nil {
		return documentList{}, err
	}
	query := filter.Query(elizago.TableDocuments)
	query.Limit, query.Offset = limit, offset
	memories, listErr := l.rt.Store().Memories(r.Context(), query)
	total, countErr := l.rt.Store().CountMemories(r.Context(), query)
	return documentList{append([]elizago.Memory{}, memories...), total}, cmp.Or(listErr, countErr)
}

// filterOf reads the scope that a request's query asks for. What it leaves out is empty.
func (l *library) filterOf(r *http.Request) (shelf.Scope, error) {
	return l.parseScope(r.Context(), r.URL.Query().Get("roomId"), r.URL.Query().Get("entityId"))
}

// parseScope takes a channel's id for a room's, as the server's own routes do. A room need not
// exist yet: that of a channel comes with its first message.
func (l *library) parseScope(ctx context.Context, room, entity string) (scope shelf.Scope, err error) {
	if entity != "" {
		if scope.Entity, err = l.parseEntity(ctx, entity); err != nil {
			return scope, err
		}
	}
	if room == "" {
		return scope, nil
	}
	if scope.Room, err = elizago.ParseID(room); err != nil {
		return scope, badRequest("roomId: %v", err)
	}
	for _, id := range []elizago.ID{scope.Room, elizago.ScopedID(l.rt.AgentID(), string(scope.Room))} {
		if _, err := l.rt.Store().Room(ctx, id); !errors.Is(err, elizago.ErrNotFound) {
			return shelf.Scope{Room: id, Entity: scope.Entity}, err
		}
	}
	return scope, nil
}

// parseEntity takes any UUID, but only the user id of someone known, so that a mistyped one is refused.
func (l *library) parseEntity(ctx context.Context, given string) (elizago.ID, error) {
	id, notUUID := elizago.ParseID(given)
	if notUUID == nil {
		return id, nil
	}
	id = elizago.PersonID(given)
	identities, err := l.rt.Identities(ctx, id)
	if err == nil && len(identities) == 1 {
		_, err = l.rt.Store().Entity(ctx, id)
	}
	if errors.Is(err, elizago.ErrNotFound) {
		err = badRequest("entityId: %v, nor the user id of anyone whom the agent knows; if they are yet to come, give %s", notUUID, id)
	}
	return id, err
}

type oneDocument struct {
	Document elizago.Memory `json:"document"`
}

func showDocument(l *library, r *http.Request) (oneDocument, error) {
	memory, err := l.rt.Store().Memory(r.Context(), elizago.ID(r.PathValue("id")))
	if err == nil && memory.Table != elizago.TableDocuments {
		err = elizago.ErrNotFound
	}
	return oneDocument{memory}, err
}

func deleteDocument(l *library, r *http.Request) (noContent, error) {
	d, err := l.shelf.Get(r.Context(), elizago.ID(r.PathValue("id")))
	switch {
	case err != nil, d.ID == "":
		return noContent{}, cmp.Or(err, elizago.ErrNotFound)
	// To remove a file that was refused is to have it tried again.
	case d.Origin != shelf.FromUpload && d.Refused == "":
		return noContent{}, &refusal{http.StatusConflict, "NOT_AN_UPLOAD", "it would be loaded again; remove it from its folder, or from the character and restart"}
	}
	return noContent{}, l.shelf.Remove(context.WithoutCancel(r.Context()), d)
}

type searchResults struct {
	Query     string         `json:"query"`
	Threshold float64        `json:"threshold"`
	Results   []searchResult `json:"results"`
	Count     int            `json:"count"`
}

type searchResult struct {
	ID         elizago.ID      `json:"id"`
	Content    elizago.Content `json:"content"`
	Similarity float64         `json:"similarity"`
	Metadata   resultMetadata  `json:"metadata"`
}

type resultMetadata struct {
	DocumentID elizago.ID `json:"documentId"`
	Title      string     `json:"documentTitle"`
	Filename   string     `json:"documentFilename"`
	URL        string     `json:"url,omitempty"`
	elizago.Place
}

func searchDocuments(l *library, r *http.Request) (searchResults, error) {
	question := strings.TrimSpace(r.URL.Query().Get("q"))
	if question == "" {
		return searchResults{}, badRequest("q must hold the text to search for")
	}
	limit, limitErr := queryNumber(r, "limit", defaultResults, 1, maxResults)
	threshold, thresholdErr := queryNumber(r, "threshold", l.settings.minSimilarity, 0, 1)
	filter, filterErr := l.filterOf(r)
	if err := cmp.Or(limitErr, thresholdErr, filterErr); err != nil {
		return searchResults{}, err
	}
	identities, err := l.rt.Identities(r.Context(), filter.Entity)
	if err != nil {
		return searchResults{}, err
	}
	f := finder{rt: l.rt, minSimilarity: threshold}
	for _, entity := range identities {
		f.within = append(f.within, shelf.Scope{Room: filter.Room, Entity: entity}.Query(elizago.TableLimitedKnowledge))
	}
	f.within = append(f.within, filter.Query(elizago.TableKnowledge))
	matches, err := f.search(r.Context(), question, limit)
	results := make([]searchResult, len(matches))
	for i, match := range matches {
		found := shelf.FragmentOf(match.Memory)
		results[i] = searchResult{
			ID: match.Memory.ID, Content: elizago.Content{Text: found.Text}, Similarity: match.Similarity,
			Metadata: resultMetadata{found.DocumentID, found.Name, found.Name, web.Public(found.URL), found.Place},
		}
	}
	return searchResults{question, threshold, results, len(results)}, err
}

type statusReport struct {
	status
	Documents int `json:"documents"`
	Fragments int `json:"fragments"`
}

func showStatus(l *library, r *http.Request) (statusReport, error) {
	ctx, store := r.Context(), l.rt.Store()
	load, loadErr := loadStatus(ctx, l.rt)
	load.Failures, load.PassedOverFiles = append([]failure{}, load.Failures...), append([]passedOver{}, load.PassedOverFiles...)
	incomplete, incompleteErr := l.shelf.Incomplete(ctx)
	for _, d := range incomplete {
		load.addFailure(failure{d.Name, d.Problem(), d.Fragments > 0})
	}
	documents, documentsErr := store.CountMemories(ctx, elizago.MemoryQuery{Table: elizago.TableDocuments})
	common, commonErr := store.CountMemories(ctx, elizago.MemoryQuery{Table: elizago.TableKnowledge})
	limited, limitedErr := store.CountMemories(ctx, elizago.MemoryQuery{Table: elizago.TableLimitedKnowledge})
	return statusReport{load, documents, common + limited}, cmp.Or(loadErr, incompleteErr, documentsErr, commonErr, limitedErr)
}
