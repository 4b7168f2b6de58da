package media

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store/uploads"
)

type audio struct{ *api.Host }

// AudioRoutes returns the group for speech.
func AudioRoutes(host *api.Host) api.Group {
	const at = "POST /api/audio/{agent}/"
	a := audio{host}
	spoken := takingFile(at+"speech", "Say something, and hear the agent's answer", a.answerSpeech)
	written := api.Raw[api.Envelope[speech]](at+"speech/conversation",
		"Write something, and hear the agent's answer; given a file, it does what /speech does", a.answerText).Sending(anySound)
	return api.Group{Name: "audio", Routes: []api.Route{
		takingFile(at+"transcriptions", "Turn speech into text", a.transcription),
		takingFile(at+"audio-messages", "Say something, and read the agent's answer", a.hear),
		api.Raw[api.None](at+"speech/generate", "Turn text into speech", a.generate).Sending(anySound),
		api.Raw[api.Envelope[speech]](at+"audio-messages/synthesize",
			"Turn text into speech; given a messageId, it returns that message's speech in JSON", a.synthesize).Sending(anySound),
		orForm(written, spoken),
		spoken,
	}}
}

// orForm serves a route to which ElizaOS's server expects JSON, and its client sends a file.
func orForm(route, upload api.Route) api.Route {
	serveJSON := route.Serve
	route.Serve = func(h *api.Host, w http.ResponseWriter, r *http.Request, status int) error {
		if isForm(r) {
			return upload.Serve(h, w, r, status)
		}
		return serveJSON(h, w, r, status)
	}
	return route
}

type agentPath struct {
	ID    elizago.ID `path:"agent"`
	agent *engine.Agent
}

// find refuses an agent that lacks a model. Asking first spares an upload, or a turn that nobody could hear.
func (in *agentPath) find(h *api.Host, models ...elizago.ModelType) (err error) {
	in.agent, err = h.Agent(in.ID)
	for _, model := range models {
		if err == nil && len(in.agent.Models(model)) == 0 {
			err = api.Errorf(http.StatusNotImplemented, "NO_MODEL", "this agent has no %s model; give it a plugin that has one", model)
		}
	}
	return err
}

// These name an agent that can transcribe, one that can speak, and one that can do both.
type (
	listeningAgent struct{ agentPath }
	speakingAgent  struct{ agentPath }
	talkingAgent   struct{ agentPath }
)

func (in *listeningAgent) Resolve(_ context.Context, h *api.Host) error {
	return in.find(h, elizago.Transcription)
}

func (in *speakingAgent) Resolve(_ context.Context, h *api.Host) error {
	return in.find(h, elizago.TextToSpeech)
}

func (in *talkingAgent) Resolve(_ context.Context, h *api.Host) error {
	return in.find(h, elizago.Transcription, elizago.TextToSpeech)
}

// failed takes an error from which the agent has removed its secrets.
func failed(what string, err error) error {
	if refusal := api.OutOfTokens(err); refusal != nil {
		return refusal
	}
	return api.Errorf(http.StatusInternalServerError, "PROCESSING_ERROR", "%s failed: %v", what, err)
}

// takingFile declares a route whose body is a form, and whose reply comes in an envelope.
func takingFile[In, Out any](pattern, summary string, handle func(http.ResponseWriter, *http.Request, In) (Out, error)) api.Route {
	return api.Raw[api.Envelope[Out]](pattern, summary, func(w http.ResponseWriter, r *http.Request, in In) error {
		out, err := handle(w, r, in)
		if err != nil {
			return err
		}
		return writeData(w, out)
	}).TakingFile()
}

func writeData[T any](w http.ResponseWriter, data T) error {
	return api.WriteJSON(w, http.StatusOK, api.Envelope[T]{Success: true, Data: data})
}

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
	response, err := agent.UseModel(api.Spending(r.Context(), agent), elizago.Transcription, request)
	if err != nil {
		return "", nil, failed("the transcription", err)
	}
	return strings.TrimSpace(response.Text), file, nil
}

func isSound(mediaType string) bool { return strings.HasPrefix(mediaType, "audio/") }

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
	maps.DeleteFunc(options, func(_ string, value any) bool { return value == "" || value == 0.0 })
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
	response, err := agent.UseModel(api.Spending(ctx, agent), elizago.TextToSpeech, elizago.ModelRequest{Prompt: text, Options: delivery.options()})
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
	api.Write(w, said.Audio)
	return nil
}
