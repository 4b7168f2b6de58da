package media

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store/uploads"
)

const anyBytes = "application/octet-stream"

type filePath struct {
	Owner elizago.ID `path:"id"`
	Name  string     `path:"file"`
}

func (m media) download(area uploads.Area, summary string) api.Route {
	return api.Raw[api.None]("GET /media/"+string(area)+"/{id}/{file}", summary, func(w http.ResponseWriter, r *http.Request, in filePath) error {
		file, err := m.Data.Uploads().Open(r.Context(), uploads.Key{Area: area, Owner: in.Owner, Name: in.Name})
		if err != nil {
			return api.OrNotFound(err, "there is no such file")
		}
		defer file.Close()
		describe(w.Header(), uploads.TypeOf(in.Name))
		http.ServeContent(w, r, "", file.Modified, file)
		return nil
	}).Sending(anyBytes)
}

// describe keeps a browser from running a file, whatever is in it.
func describe(header http.Header, mediaType string) {
	// A browser's viewer of PDF does not work in a sandbox.
	if mediaType == "" || mediaType == "application/pdf" {
		header.Set("Content-Disposition", "attachment")
	}
	if strings.HasPrefix(mediaType, "text/") {
		mediaType += "; charset=utf-8"
	}
	header.Set("Content-Type", cmp.Or(mediaType, anyBytes))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "sandbox")
	header.Set("Cache-Control", "private, no-cache") // A shared cache knows nothing of X-API-KEY.
}
