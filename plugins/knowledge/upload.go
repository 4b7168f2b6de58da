package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
	"github.com/elizago/elizago/plugins/knowledge/internal/web"
)

const maxNameBytes = 1024

var (
	errSameName = errors.New("an earlier file of this request has the same name; rename one")
	errBadName  = fmt.Errorf("its name must be one line of at most %d bytes", maxNameBytes)
	errExists   = errors.New("another document has this name; rename it, or ask to replace that one")
	errSitemap  = errors.New("it is a sitemap; put its URL in the character's knowledge, where its pages are fetched and kept fresh")
)

// receipt says what became of one upload.
type receipt struct {
	ID        elizago.ID `json:"id,omitempty"`
	Filename  string     `json:"filename"`
	FileURL   string     `json:"fileUrl,omitempty"`
	Status    string     `json:"status"`
	Fragments int        `json:"fragmentCount,omitempty"`
	// Replaced says that other content had this name, and Unchanged that the same had.
	Replaced  bool          `json:"replaced,omitempty"`
	Unchanged bool          `json:"unchanged,omitempty"`
	Gaps      []elizago.Gap `json:"gaps,omitempty"`
	Error     string        `json:"error,omitempty"`
	exists    bool
}

func refused(cause error) receipt {
	return receipt{Status: "error_processing", Error: cause.Error(), exists: errors.Is(cause, errExists)}
}

// uploader stores the uploads of one request. Its methods fail only if the store does, or ctx ends.
type uploader struct {
	*library
	scope   shelf.Scope
	replace bool
}

func uploadDocuments(l *library, r *http.Request) ([]receipt, error) {
	delivered, err := l.receive(r)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, &refusal{http.StatusRequestEntityTooLarge, "TOO_LARGE", fmt.Sprintf("a request holds at most %d bytes; send less at a time", tooLarge.Limit)}
	} else if err != nil {
		return nil, badRequest("%v; %s", err, uploadForms)
	}
	to, err := l.newUploader(r.Context(), delivered)
	if err != nil {
		return nil, err
	}
	var receipts []receipt
	var failures []string
	for _, u := range delivered.uploads {
		done, err := to.take(r.Context(), u)
		if err != nil {
			return nil, err
		}
		done.Filename, done.FileURL = u.Name, u.link
		if receipts = append(receipts, done); done.Error != "" {
			failures = append(failures, u.Name+": "+done.Error)
		}
	}
	switch {
	case len(failures) < len(receipts):
		return receipts, nil
	case slices.ContainsFunc(receipts, func(done receipt) bool { return !done.exists }):
		return nil, &refusal{http.StatusUnprocessableEntity, "UNREADABLE", strings.Join(failures, "\n")}
	}
	return nil, &refusal{http.StatusConflict, "EXISTS", strings.Join(failures, "\n")}
}

func (l *library) newUploader(ctx context.Context, delivered delivery) (uploader, error) {
	replace, err := strconv.ParseBool(cmp.Or(delivered.options.Get("replace"), "true"))
	if err != nil {
		return uploader{}, badRequest("replace must be true or false")
	}
	if err := delivered.checkLimits(); err != nil {
		return uploader{}, err
	}
	scope, err := l.parseScope(ctx, delivered.options.Get("roomId"), delivered.options.Get("entityId"))
	return uploader{l, shelf.Scope{Room: cmp.Or(scope.Room, l.shelf.Agent), Entity: cmp.Or(scope.Entity, l.shelf.Agent)}, replace}, err
}

func (to uploader) take(ctx context.Context, u upload) (receipt, error) {
	if len(u.Name) > maxNameBytes || !utf8.ValidString(u.Name) || strings.ContainsFunc(u.Name, unicode.IsControl) {
		return refused(errBadName), nil
	}
	d := to.shelf.New(shelf.FromUpload, to.scope, u.Name, u.Name)
	if u.link != "" {
		d = to.shelf.New(shelf.FromUpload, to.scope, web.Identity(u.link), u.Name)
		d.URL = u.Name
		u.File, u.err = to.download(ctx, u.link)
	}
	if u.err != nil && !errors.Is(u.err, errTooLarge) {
		return refused(u.err), nil // Nothing came that could be called a document.
	} else if u.err != nil {
		return to.refuse(ctx, d, u.err)
	}
	d.Hash, d.Size = shelf.HashOf(u.Data), len(u.Data)
	switch old, err := to.shelf.Get(ctx, d.ID); {
	case err != nil:
		return receipt{}, err
	case old.Hash == d.Hash && !hasScans(old):
		return receipt{ID: d.ID, Status: "success", Fragments: old.Fragments, Gaps: old.Gaps, Unchanged: true}, nil
	case differs(old, d) && !to.replace:
		return refused(errExists), nil
	}
	draft, err := to.read(ctx, d, u.File)
	if err == nil && len(draft.Passages) == 0 {
		err = errors.New(draft.Problem())
	}
	if err != nil {
		return to.refuse(ctx, d, err)
	}
	done, err := to.put(ctx, draft)
	if err != nil || done.Fragments < manyPassages {
		return done, err
	}
	// The next question may be about this document, and a turn has less time than indexing takes.
	to.outgrown()
	return done, to.shelf.Index(ctx, to.scope)
}

// differs reports whether to store a document would destroy another's text.
func differs(old, d shelf.Document) bool { return old.Hash != "" && old.Hash.Sum() != d.Hash.Sum() }

func (to uploader) download(ctx context.Context, link string) (elizago.File, error) {
	page, err := web.Get(ctx, elizago.DownloadClient(to.rt), link, web.Version{})
	if err != nil {
		return elizago.File{}, err
	}
	if _, err := web.ParseSitemap(page); !errors.Is(err, web.ErrNoSitemap) {
		return elizago.File{}, errSitemap
	}
	return page.File, to.settings.checkSize(int64(len(page.Data)))
}

// refuse lists a file that gave no text, so that the agent can say so. An earlier one of its name stays as it is.
func (to uploader) refuse(ctx context.Context, d shelf.Document, cause error) (receipt, error) {
	to.uploading.Lock()
	defer to.uploading.Unlock()
	old, err := to.shelf.Get(ctx, d.ID)
	if err = cmp.Or(ctx.Err(), err); err == nil && old.Fragments == 0 {
		d.Hash, d.Reason = "", cause.Error()
		err = to.shelf.Amend(ctx, d)
	}
	return refused(cause), err
}

func (to uploader) put(ctx context.Context, draft shelf.Draft) (receipt, error) {
	to.uploading.Lock()
	defer to.uploading.Unlock()
	old, err := to.shelf.Get(ctx, draft.ID)
	if err != nil {
		return receipt{}, err
	}
	replaced := differs(old, draft.Document)
	if replaced && !to.replace {
		return refused(errExists), nil // It came while this one was being read.
	}
	// A caller who hangs up must not leave half a document.
	if ctx := context.WithoutCancel(ctx); old.Fragments > 0 {
		err = to.shelf.Swap(ctx, draft)
	} else {
		err = to.shelf.Put(ctx, draft)
	}
	// The same bytes are read again if an older reader read them.
	unchanged := old.Hash.Outdated() && !replaced
	return receipt{ID: draft.ID, Status: "success", Fragments: len(draft.Passages), Gaps: draft.Gaps, Replaced: replaced, Unchanged: unchanged}, err
}
