package media

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store/uploads"
)

const (
	anySound = "audio/*"
	// maxSpoken counts characters. A vendor's own limit may be lower.
	maxSpoken = 50_000
)

// Delivery is how to speak. What is left out comes from the model's settings.
type Delivery struct {
	Voice  string  `json:"voice,omitempty"`
	Format string  `json:"format,omitempty"`
	Speed  float64 `json:"speed,omitempty"`
}

func (d Delivery) options() api.Object {
	options := api.Object{"voice": d.Voice, "format": d.Format, "speed": d.Speed}
	for name, value := range options {
		if value == "" || value == 0.0 {
			delete(options, name)
		}
	}
	return options
}

// speech is the official client's SpeechResponse.
type speech struct {
	Text string `json:"text"`
	// Audio is in base64.
	Audio []byte `json:"audio,omitempty"`
	// Format is the content type without "audio/".
	Format   string `json:"format,omitempty"`
	Metadata struct {
		ContentType   string `json:"contentType,omitempty"`
		Transcription string `json:"transcription,omitempty"`
	} `json:"metadata"`
}

type generateRequest struct {
	speakingAgent
	Body struct {
		Text string `json:"text"`
		Delivery
	}
}

func (a audio) generate(w http.ResponseWriter, r *http.Request, in generateRequest) error {
	return writeSpoken(w, r, in.agent, in.Body.Text, in.Body.Delivery)
}

type synthesizeRequest struct {
	speakingAgent
	Body struct {
		Text      string     `json:"text,omitempty"`
		MessageID elizago.ID `json:"messageId,omitempty"`
		Delivery
	}
}

func (a audio) synthesize(w http.ResponseWriter, r *http.Request, in synthesizeRequest) error {
	if in.Body.MessageID == "" {
		return writeSpoken(w, r, in.agent, in.Body.Text, in.Body.Delivery)
	}
	message, err := in.agent.Store().Memory(r.Context(), in.Body.MessageID)
	if errors.Is(err, elizago.ErrNotFound) { // It may be in a channel that the agent is not in.
		message, err = a.Data.Channels().Message(r.Context(), in.Body.MessageID)
	}
	if err != nil {
		return api.OrNotFound(err, "no message has this id")
	}
	said, err := speak(r.Context(), in.agent, message.Content.Text, in.Body.Delivery)
	if err != nil {
		return err
	}
	return writeData(w, said)
}

func speak(ctx context.Context, agent *engine.Agent, text string, delivery Delivery) (speech, error) {
	said := speech{Text: text}
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > maxSpoken {
		return said, api.Invalid("the text to speak must have from 1 to %d characters", maxSpoken)
	}
	response, err := agent.UseModel(ctx, elizago.TextToSpeech, elizago.ModelRequest{Prompt: text, Options: delivery.options()})
	if err == nil && (len(response.Media) == 0 || len(response.Media[0].Data) == 0) {
		err = errors.New("the model returned no sound")
	}
	if err != nil {
		return said, failed("speaking", err)
	}
	sound := response.Media[0]
	if !isSound(sound.Type) {
		// MP3 is the one that often has no signature to detect.
		sound.Type = strings.Replace(uploads.Accepted(http.DetectContentType(sound.Data)), "video/", "audio/", 1)
		if !isSound(sound.Type) {
			sound.Type = "audio/mpeg"
		}
	}
	said.Audio, said.Metadata.ContentType = sound.Data, cmp.Or(uploads.Accepted(sound.Type), sound.Type)
	said.Format = strings.TrimPrefix(said.Metadata.ContentType, "audio/")
	return said, nil
}

// writeSpoken answers with the sound of a text.
func writeSpoken(w http.ResponseWriter, r *http.Request, agent *engine.Agent, text string, delivery Delivery) error {
	said, err := speak(r.Context(), agent, text, delivery)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", said.Metadata.ContentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(said.Audio)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	api.Write(w, said.Audio)
	return nil
}
