package knowledge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elizago/elizago"
)

const (
	maxUploadFiles = 1000
	maxNameBytes   = 255
	uploadForms    = `send files as multipart/form-data, or JSON such as {"filename": "notes.md", "content": "..."}`
)

// upload is a file that came in a request. Its name is only ever a label.
type upload struct {
	name        string
	contentType string
	data        []byte
	err         error
}

// receipt says what became of one upload.
type receipt struct {
	ID        elizago.ID `json:"id,omitempty"`
	Filename  string     `json:"filename"`
	Status    string     `json:"status"`
	Fragments int        `json:"fragmentCount,omitempty"`
	Error     string     `json:"error,omitempty"`
}

func uploadDocuments(l *library, r *http.Request) ([]receipt, error) {
	uploads, err := l.receive(r)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, &refusal{http.StatusRequestEntityTooLarge, "TOO_LARGE", fmt.Sprintf("a request holds at most %d bytes; send less at a time", tooLarge.Limit)}
	} else if err != nil {
		return nil, badRequest("%v; %s", err, uploadForms)
	}
	var receipts []receipt
	var failures []string
	for _, u := range uploads {
		d, err := u.read(r.Context(), l)
		if err != nil {
			receipts = append(receipts, receipt{Filename: u.name, Status: "error_processing", Error: err.Error()})
			failures = append(failures, u.name+": "+err.Error())
			continue
		}
		// A caller who hangs up must not leave half a document.
		if err := l.shelf.put(context.WithoutCancel(r.Context()), d); err != nil {
			return nil, err
		}
		receipts = append(receipts, receipt{ID: d.id, Filename: u.name, Status: "success", Fragments: len(d.passages)})
	}
	if len(failures) == len(uploads) {
		return nil, &refusal{http.StatusUnprocessableEntity, "UNREADABLE", strings.Join(failures, "\n")}
	}
	return receipts, nil
}

func (l *library) receive(r *http.Request) ([]upload, error) {
	if form, err := r.MultipartReader(); err == nil {
		return l.receiveForm(form)
	}
	// Insisting on the type keeps other sites' pages from posting here unasked.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return nil, fmt.Errorf("the Content-Type is %q", mediaType)
	}
	var body struct {
		Filename    string `json:"filename"`
		ContentType string `json:"contentType"`
		Content     string `json:"content"`
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	if body.Filename == "" {
		return nil, errors.New("filename is missing, and URLs are not fetched")
	}
	data, err := l.readAll(strings.NewReader(body.Content))
	return []upload{{body.Filename, body.ContentType, data, err}}, nil
}

// receiveForm streams the parts, where ParseMultipartForm would spill them to disk.
func (l *library) receiveForm(form *multipart.Reader) ([]upload, error) {
	var uploads []upload
	for {
		part, err := form.NextPart()
		switch {
		case errors.Is(err, io.EOF) && len(uploads) > 0:
			return uploads, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("the form has no file")
		case err != nil:
			return nil, err
		case part.FileName() == "":
			continue
		case len(uploads) == maxUploadFiles:
			return nil, fmt.Errorf("the form has over %d files", maxUploadFiles)
		}
		u := upload{name: part.FileName(), contentType: part.Header.Get("Content-Type")}
		u.data, u.err = l.readAll(part)
		if u.err != nil && !errors.Is(u.err, errTooLarge) {
			return nil, u.err
		}
		if slices.ContainsFunc(uploads, func(earlier upload) bool { return earlier.name == u.name }) {
			u.err = errors.New("an earlier file of this request has the same name; rename one")
		}
		uploads = append(uploads, u)
	}
}

func (u upload) read(ctx context.Context, l *library) (draft, error) {
	if u.err != nil {
		return draft{}, u.err
	}
	if len(u.name) > maxNameBytes || !utf8.ValidString(u.name) || strings.ContainsFunc(u.name, unicode.IsControl) {
		return draft{}, fmt.Errorf("its name must be one line of at most %d bytes", maxNameBytes)
	}
	return l.draft(ctx, newDocument(l.rt.AgentID(), fromUpload, u.name, u.data), elizago.File{Name: u.name, Type: u.contentType, Data: u.data})
}
