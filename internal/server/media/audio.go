package media

import (
	"context"
	"errors"
	"net/http"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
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
		takingFile(at+"audio-messages", "Say something, and read the agent's answer", a.audioMessage),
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
	if errors.Is(err, elizago.ErrTokenLimit) {
		return api.Errorf(http.StatusTooManyRequests, "TOKEN_LIMIT", "%v", err)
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
