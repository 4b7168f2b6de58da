package e2e

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

var audioRoutes = "/api/audio/" + string(elizago.DeriveID("Eliza")) + "/"

func (s *server) sayAloud(route, words string, fields ...string) reply {
	s.Helper()
	return s.uploadFile(audioRoutes+route, "blob", "audio/wav", words, fields...)
}

func (s *server) wantSpeech(got reply, text string) {
	s.Helper()
	sound, err := base64.StdEncoding.DecodeString(s.want(got, 200, `"contentType":"audio/mpeg"`).str("data.audio"))
	if err != nil || got.str("data.text") != text || !strings.HasSuffix(string(sound), "speaks: "+text) {
		s.Errorf("got %s, want %q", got.text, text)
	}
}

func TestSpeechIsTranscribedAndMade(t *testing.T) {
	s := newServer(t, mediaModels...).start()
	s.want(s.sayAloud("transcriptions", "$FILE in $LANGUAGE", "format", "ogg", "language", "nb"), 200, `"data":{"text":"audio.ogg in nb"}`)
	s.want(s.uploadFile(audioRoutes+"transcriptions", "a.png", "image/png", "x"), 400, "INVALID_FILE_TYPE")
	s.want(s.sayAloud("transcriptions", "[status:401]"), 500, "PROCESSING_ERROR", "[redacted]")
	s.want(s.announceBody(audioRoutes+"transcriptions", 51<<20), 413)

	for _, route := range []string{"speech/generate", "audio-messages/synthesize"} {
		got, response := s.sendBody("POST", audioRoutes+route, "application/json", strings.NewReader(`{"text": "Good day.", "voice": "ash"}`))
		if got.text != "ash speaks: Good day." || response.Header.Get("Content-Type") != "audio/mpeg" {
			t.Errorf("%s gave %v with %v", route, got, response.Header)
		}
		s.want(s.call("POST", audioRoutes+route, object{}), 400, "text")
	}
	message := s.say(s.session("Eliza"), "http", "Read me.").str("userMessage.id")
	s.wantSpeech(s.call("POST", audioRoutes+"audio-messages/synthesize", object{"messageId": message}), "Read me.")
	s.want(s.call("POST", audioRoutes+"audio-messages/synthesize", object{"messageId": user}), 404)
}

func TestSpeechRunsATurn(t *testing.T) {
	s := newServer(t, mediaModels...).start()
	s.want(s.sayAloud("audio-messages", `[do:PAY:{"to":"Bo","amount":2}]`, "entityId", "ann"), 200, `"transcription":"[do:PAY`, `"message":"Paid 2 to Bo."`)
	for _, route := range []string{"speech", "speech/conversation"} {
		s.wantSpeech(s.sayAloud(route, "[say:Again.]", "metadata", `{"entityId": "ann", "mood": 1}`), "Again.")
		s.want(reply{200, s.model.lastPrompt()}, 200, "Paid 2 to Bo.")
	}
	s.want(s.call("POST", audioRoutes+"speech/conversation", object{"text": "[say:Hello.]", "entityId": "cy", "name": "Cy"}), 200, "speaks: Hello.")
	if prompt := s.model.lastPrompt(); strings.Contains(prompt, "Paid 2") || !strings.Contains(prompt, `name is "Cy"`) {
		t.Errorf("another speaker's prompt is:\n%s", prompt)
	}
	s.want(s.call("POST", audioRoutes+"speech/conversation", object{"text": "[do:IGNORE:{}]"}), 204)
	s.want(s.call("POST", audioRoutes+"speech/conversation", object{"text": "[status:401]"}), 500, "[redacted]")
	s.want(s.sayAloud("speech", " "), 422, "NO_SPEECH")
}

func TestSpeakersWithoutAnIDAreToldApart(t *testing.T) {
	s := newServer(t, mediaModels...).start()
	// A speaker's id decides who has which facts, and their room who has which history.
	seen := map[string]bool{}
	for i, speaker := range []object{{"name": "Ann"}, {"name": "Bo"}, {"userName": "cy"}, {"entityId": "Ann"}, {"roomId": "hall"}, {"roomId": "attic"}, {}} {
		speaker["text"] = fmt.Sprintf("speaker%d", i)
		for range 2 {
			s.want(s.call("POST", audioRoutes+"speech/conversation", speaker), 200)
		}
		if heard := regexp.MustCompile(`speaker\d`).FindAllString(s.model.lastPrompt(), -1); !slices.Equal(heard, slices.Repeat([]string{speaker["text"].(string)}, 2)) {
			t.Errorf("the prompt for %v has %q", speaker, heard)
		}
		found := s.want(s.call("GET", fmt.Sprintf("/api/memory/%s/memories?search=%s", elizago.DeriveID("Eliza"), speaker["text"]), nil), 200)
		id := found.str("data.memories.0.entityId")
		if id == "" || seen[id] {
			t.Errorf("%v has the id %q, want one of their own", speaker, id)
		}
		seen[id] = true
	}
}

func TestAudioNamesTheModelThatIsMissing(t *testing.T) {
	s := newServer(t).start()
	for _, route := range []string{"transcriptions", "audio-messages", "speech", "speech/conversation"} {
		s.want(s.sayAloud(route, "Hello"), 501, "NO_MODEL", "TRANSCRIPTION")
	}
	for _, route := range []string{"speech/generate", "audio-messages/synthesize", "speech/conversation"} {
		s.want(s.call("POST", audioRoutes+route, object{"text": "Hello"}), 501, "NO_MODEL", "TEXT_TO_SPEECH")
	}
	s.want(s.call("POST", "/api/audio/"+string(user)+"/speech/generate", object{"text": "Hello"}), 404)
}
