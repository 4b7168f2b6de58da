// Package media takes uploads and serves them, and lets clients talk with an agent by voice.
package media

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/filetype"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/store/uploads"
)

// SpaceSetting names the limit of all uploads together.
const SpaceSetting = "UPLOAD_SPACE_MB"

type media struct {
	*api.Host
	megabytes int
}

// Routes returns the group, whose uploads may take so many megabytes together.
func Routes(host *api.Host, megabytes int) api.Group {
	m := media{host, megabytes}
	return api.Group{Name: "media", Routes: []api.Route{
		takingFile("POST /api/media/agents/{agent}/upload-media", "Upload a file to an agent", m.toAgent).ForPeople(),
		takingFile("POST /api/messaging/channels/{channel}/upload-media", "Upload a file to a channel", m.toChannel).
			Also("POST /api/media/channels/{channel}/upload-media").ForPeople(),
		m.download(uploads.Agents, "Get a file that was uploaded to an agent"),
		m.download(uploads.Channels, "Get a file that was uploaded to a channel"),
		m.download(uploads.People, "Get a file that a person uploaded to an agent"),
		m.download(uploads.Generated, "Get a file that an agent made"),
	}}
}

type receipt struct {
	URL string `json:"url"`
	// Type is a media type for a channel, and image, audio, video or document for an agent.
	Type         string `json:"type"`
	Filename     string `json:"filename"`
	OriginalName string `json:"originalName"`
	Size         int64  `json:"size"`
}

type agentUpload struct {
	Agent elizago.ID `path:"agent"`
}

func (m media) toAgent(w http.ResponseWriter, r *http.Request, in agentUpload) (receipt, error) {
	area, owner := uploads.Agents, in.Agent
	if person := api.PersonOf(r.Context()); !person.MayUse(in.Agent) {
		return receipt{}, api.ErrOtherAgent
	} else if person != nil {
		area, owner = uploads.People, person.ID
	}
	if _, err := m.Admin(r.Context(), in.Agent); err != nil {
		return receipt{}, err
	}
	kept, err := m.keep(w, r, area, owner)
	kept.Type, _, _ = strings.Cut(kept.Type, "/")
	if kept.Type == "text" || kept.Type == "application" {
		kept.Type = "document"
	}
	return kept, err
}

type channelUpload struct {
	Channel elizago.ID `path:"channel"`
}

// toChannel takes any id from the operator, since a channel's first message may be what creates it.
func (m media) toChannel(w http.ResponseWriter, r *http.Request, in channelUpload) (receipt, error) {
	if err := hub.CheckChannel(r.Context(), m.Host, in.Channel); err != nil {
		return receipt{}, err
	}
	return m.keep(w, r, uploads.Channels, in.Channel)
}

func (m media) keep(w http.ResponseWriter, r *http.Request, area uploads.Area, owner elizago.ID) (receipt, error) {
	file, err := openForm(w, r)
	if err != nil {
		return receipt{}, err
	}
	key, err := uploads.NewKey(area, owner, file.Type)
	if err != nil {
		return receipt{}, err
	}
	size, err := m.Data.Uploads().Put(r.Context(), key, file, int64(m.megabytes)<<20)
	if errors.Is(err, uploads.ErrFull) {
		err = api.Errorf(http.StatusRequestEntityTooLarge, "STORAGE_FULL", "all uploads together may take %d MiB; delete some, or raise %s", m.megabytes, SpaceSetting)
	}
	return receipt{key.URL(), file.Type, key.Name, file.Name, size}, err
}

const anyBytes = "application/octet-stream"

type filePath struct {
	Owner elizago.ID `path:"id"`
	Name  string     `path:"file"`
}

func (m media) download(area uploads.Area, summary string) api.Route {
	return api.Raw[api.None]("GET /media/"+string(area)+"/{id}/{file}", summary, func(w http.ResponseWriter, r *http.Request, in filePath) error {
		key := uploads.Key{Area: area, Owner: in.Owner, Name: in.Name}
		if err := hub.CheckFile(r.Context(), m.Host, key); err != nil {
			return err
		}
		file, err := m.Data.Uploads().Open(r.Context(), key)
		if err != nil {
			return api.OrNotFound(err, "%v", hub.ErrNoFile)
		}
		defer file.Close()
		describe(w.Header(), uploads.TypeOf(in.Name))
		http.ServeContent(w, r, "", file.Modified, file)
		return nil
	}).Sending(anyBytes).ForPeople()
}

// describe keeps a browser from running a file, whatever is in it.
func describe(header http.Header, mediaType string) {
	if !uploads.IsInert(mediaType) {
		header.Set("Content-Disposition", "attachment")
		if mediaType != filetype.PDF { // That one is harmless, but a browser's viewer does not work in a sandbox.
			mediaType = ""
		}
	}
	if strings.HasPrefix(mediaType, "text/") {
		mediaType += "; charset=utf-8"
	}
	header.Set("Content-Type", cmp.Or(mediaType, anyBytes))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "sandbox")
	header.Set("Cache-Control", "private, no-cache") // A shared cache knows nothing of X-API-KEY.
}
