package media

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

// Speaker says who speaks, and where. As in ElizaOS, any text serves as an id.
type Speaker struct {
	EntityID string `json:"entityId,omitempty"`
	RoomID   string `json:"roomId,omitempty"`
	Name     string `json:"name,omitempty"`
	UserName string `json:"userName,omitempty"`
}

// identity tells a speaker without an id from others by all else that is given.
func (s Speaker) identity() string {
	switch {
	case s.EntityID != "":
		return s.EntityID
	case s.Name != "" || s.UserName != "":
		return fmt.Sprintf("named %q %q", s.UserName, s.Name)
	case s.RoomID != "":
		return fmt.Sprintf("nameless in %q", s.RoomID)
	}
	return ""
}

// connection gives each speaker a room of their own, unless they name one. Its entity is for one without an id.
func (s Speaker) connection(agent elizago.ID) elizago.Connection {
	scoped := func(kind, name string) elizago.ID { return elizago.ScopedID(agent, "audio "+kind+" "+name) }
	room := scoped("room", s.RoomID)
	if s.RoomID == "" {
		room = scoped("speaker's room", s.identity())
	}
	return elizago.Connection{
		Entity: elizago.Entity{ID: scoped("speaker", s.identity()), Names: []string{s.Name, s.UserName}},
		Room:   elizago.Room{ID: room, Type: elizago.RoomAPI, Source: api.Source},
		World:  elizago.World{ID: room},
	}
}

// converse runs a turn, and returns all that the agent said in it.
func (a audio) converse(ctx context.Context, agent *engine.Agent, speaker Speaker, text string) (_ string, err error) {
	if len(speaker.Name) > maxNameBytes || len(speaker.UserName) > maxNameBytes {
		return "", api.Invalid("a name has at most %d bytes", maxNameBytes)
	}
	connection := speaker.connection(agent.AgentID())
	if speaker.EntityID != "" {
		if connection.Entity.ID, err = api.NoteSpeaker(ctx, agent, "entityId", speaker.EntityID); err != nil {
			return "", err
		}
	}
	if err := agent.Connect(ctx, connection); err != nil {
		return "", err
	}
	run, err := api.Submit(ctx, agent, elizago.Incoming{
		Message: elizago.Memory{RoomID: connection.Room.ID, EntityID: connection.Entity.ID, Content: elizago.Content{Text: text}},
		Trust:   api.TrustOf(ctx),
	})
	if err != nil {
		return "", err
	}
	outcome, err := a.Watch(run).Wait(ctx)
	if outcome.Err != nil {
		return "", failed("the turn", outcome.Err)
	}
	return outcome.Text(), err
}

// exchange is what was heard, and the answer to it.
type exchange struct {
	Transcription string `json:"transcription"`
	Message       string `json:"message"`
}

// hear answers a form's file. The speaker is in the form's fields, or in the JSON of its field "metadata".
func (a audio) hear(w http.ResponseWriter, r *http.Request, in listeningAgent) (exchange, error) {
	text, file, err := listen(w, r, in.agent)
	if err != nil {
		return exchange{}, err
	} else if text == "" {
		return exchange{}, api.Errorf(http.StatusUnprocessableEntity, "NO_SPEECH", "no words were heard in the file")
	}
	speaker := Speaker{file.Field("entityId"), file.Field("roomId"), file.Field("name"), file.Field("userName")}
	if err := api.Decode([]byte(cmp.Or(file.Field("metadata"), "{}")), &speaker); err != nil {
		return exchange{}, api.Invalid("the field metadata: %v", err)
	}
	answer, err := a.converse(r.Context(), in.agent, speaker, text)
	return exchange{text, answer}, err
}

func (a audio) answerSpeech(w http.ResponseWriter, r *http.Request, in talkingAgent) (said speech, err error) {
	heard, err := a.hear(w, r, listeningAgent(in))
	if err == nil && heard.Message != "" {
		said, err = speak(r.Context(), in.agent, heard.Message, Delivery{})
	}
	said.Metadata.Transcription = heard.Transcription
	return said, err
}

type conversationRequest struct {
	speakingAgent
	Body struct {
		Text string `json:"text"`
		Speaker
		Delivery
	}
}

func (a audio) answerText(w http.ResponseWriter, r *http.Request, in conversationRequest) error {
	if strings.TrimSpace(in.Body.Text) == "" || utf8.RuneCountInString(in.Body.Text) > a.MaxMessageLength {
		return api.Invalid("text must have from 1 to %d characters (MAX_MESSAGE_LENGTH)", a.MaxMessageLength)
	}
	answer, err := a.converse(r.Context(), in.agent, in.Body.Speaker, in.Body.Text)
	if err != nil {
		return err
	} else if answer == "" {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return writeSpoken(w, r, in.agent, answer, in.Body.Delivery)
}
