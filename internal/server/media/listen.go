package media

import (
	"io"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store/uploads"
)

type transcript struct {
	Text string `json:"text"`
}

func (a audio) transcription(w http.ResponseWriter, r *http.Request, in listeningAgent) (transcript, error) {
	text, _, err := listen(w, r, in.agent)
	return transcript{text}, err
}

// listen transcribes a form's file, which is not kept.
func listen(w http.ResponseWriter, r *http.Request, agent *engine.Agent) (string, *form, error) {
	file, err := openForm(w, r)
	if err != nil {
		return "", nil, err
	}
	// Browsers label a recording as video, by its container.
	request := elizago.ModelRequest{Media: elizago.Media{Type: strings.Replace(file.Type, "video/", "audio/", 1)}}
	if !isSound(request.Media.Type) {
		return "", nil, api.Errorf(http.StatusBadRequest, "INVALID_FILE_TYPE", "the file is %s; send MP3, WAV, Ogg, WebM, MP4, AAC or FLAC", file.Type)
	}
	request.Media.Data, err = io.ReadAll(file)
	if err != nil {
		return "", nil, err
	}
	// The official client labels all plain bytes as WAV, and names their format after them.
	if named := uploads.Accepted("audio/" + file.Field("format")); named != "" {
		request.Media.Type = named
	}
	if language := file.Field("language"); language != "" {
		request.Options = api.Object{"language": language}
	}
	response, err := agent.UseModel(r.Context(), elizago.Transcription, request)
	if err != nil {
		return "", nil, failed("the transcription", err)
	}
	return strings.TrimSpace(response.Text), file, nil
}

func isSound(mediaType string) bool { return strings.HasPrefix(mediaType, "audio/") }
