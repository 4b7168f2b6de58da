package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/elizago/elizago"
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
	if err := cmp.Or(limitErr, offsetErr); err != nil {
		return documentList{}, err
	}
	query := elizago.MemoryQuery{Table: elizago.TableDocuments, Limit: limit, Offset: offset}
	memories, listErr := l.rt.Store().Memories(r.Context(), query)
	total, countErr := l.rt.Store().CountMemories(r.Context(), query)
	return documentList{append([]elizago.Memory{}, memories...), total}, cmp.Or(listErr, countErr)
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
	d, err := l.shelf.document(r.Context(), elizago.ID(r.PathValue("id")))
	if err != nil {
		return noContent{}, err
	}
	if d.origin != fromUpload {
		return noContent{}, &refusal{http.StatusConflict, "NOT_AN_UPLOAD", "the next start would bring it back; remove it from the character or its folder, and restart"}
	}
	return noContent{}, l.shelf.remove(context.WithoutCancel(r.Context()), d)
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
	DocumentID string `json:"documentId"`
	Title      string `json:"documentTitle"`
	Filename   string `json:"documentFilename"`
	Heading    string `json:"heading,omitempty"`
	Page       int    `json:"page,omitempty"`
}

func searchDocuments(l *library, r *http.Request) (searchResults, error) {
	question := strings.TrimSpace(r.URL.Query().Get("q"))
	if question == "" {
		return searchResults{}, badRequest("q must hold the text to search for")
	}
	limit, limitErr := queryNumber(r, "limit", defaultResults, 1, maxResults)
	threshold, thresholdErr := queryNumber(r, "threshold", l.settings.minSimilarity, 0, 1)
	if err := cmp.Or(limitErr, thresholdErr); err != nil {
		return searchResults{}, err
	}
	matches, err := l.search(r.Context(), question, limit, threshold)
	results := make([]searchResult, len(matches))
	for i, match := range matches {
		passage, source := passageOf(match.Memory), field[string](match.Memory, "filename")
		results[i] = searchResult{
			ID: match.Memory.ID, Content: elizago.Content{Text: passage.Text}, Similarity: match.Similarity,
			Metadata: resultMetadata{field[string](match.Memory, "documentId"), source, source, passage.Heading, passage.Page},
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
	load := l.progress.snapshot()
	documents, documentsErr := l.rt.Store().CountMemories(r.Context(), elizago.MemoryQuery{Table: elizago.TableDocuments})
	fragments, fragmentsErr := l.rt.Store().CountMemories(r.Context(), elizago.MemoryQuery{Table: elizago.TableKnowledge})
	return statusReport{load, documents, fragments}, cmp.Or(documentsErr, fragmentsErr)
}

// refusal is a failure that the caller can put right.
type refusal struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func badRequest(format string, args ...any) error {
	return &refusal{http.StatusBadRequest, "INVALID_REQUEST", fmt.Sprintf(format, args...)}
}

// noContent is the answer of a route that has nothing to say.
type noContent struct{}

// route puts a handler's answer in ElizaOS's envelope.
func route[T any](method, path string, handle func(*library, *http.Request) (T, error)) elizago.Route {
	return elizago.Route{Method: method, Path: path, Handler: func(w http.ResponseWriter, r *http.Request, rt elizago.Runtime) {
		var answer struct {
			Success bool     `json:"success"`
			Data    *T       `json:"data,omitempty"`
			Error   *refusal `json:"error,omitempty"`
		}
		var data T
		l, err := elizago.ServiceOf[*library](rt)
		if err == nil {
			data, err = handle(l, r)
		}
		status := http.StatusOK
		switch _, empty := any(data).(noContent); {
		case err != nil:
			answer.Error = refusalOf(rt, err)
			status = answer.Error.status
		case empty:
			w.WriteHeader(http.StatusNoContent)
			return
		default:
			answer.Success, answer.Data = true, &data
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // It fails only when the caller has gone.
	}}
}

func refusalOf(rt elizago.Runtime, err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	if errors.Is(err, elizago.ErrNotFound) {
		return &refusal{http.StatusNotFound, "NOT_FOUND", "no document has this id; GET /knowledge/documents lists them"}
	}
	rt.Logger().Error("a knowledge route failed", "error", err)
	return &refusal{http.StatusInternalServerError, "INTERNAL_ERROR", "the request failed; the server's log has the cause"}
}

// queryNumber reads an optional number from a request's query.
func queryNumber[T int | float64](r *http.Request, name string, fallback, least, most T) (T, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= float64(least) && number <= float64(most) {
		return T(number), nil
	}
	return 0, badRequest("%s must be a number from %v to %v", name, least, most)
}
