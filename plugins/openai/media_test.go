package openai

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

const gifURL = "data:image/gif;base64,R0lGODlh"

var (
	gif         = elizago.Media{Type: "image/gif", Data: []byte("GIF89a")}
	mediaModels = vendortest.Settings{
		"OPENAI_IMAGE_DESCRIPTION_MODEL": "eye", "OPENAI_IMAGE_DESCRIPTION_MAX_TOKENS": "99", "OPENAI_IMAGE_MODEL": "brush",
		"OPENAI_TRANSCRIPTION_MODEL": "ear", "OPENAI_TTS_MODEL": "mouth", "OPENAI_TTS_INSTRUCTIONS": "Calm.",
	}
)

func TestImageDescription(t *testing.T) {
	models, server := serve(t, openAI(), mediaModels, vendortest.JSON(helloReply))
	for link, image := range map[string]elizago.Media{
		gifURL:                      {Data: gif.Data},
		"https://example.com/a.png": {URL: "https://example.com/a.png"},
	} {
		response := models.MustCall(elizago.ImageDescription, elizago.ModelRequest{Prompt: "What?", Media: image})
		vendortest.Equal(t, response.Text, "hello")
		server.Last().Want(t, `{"model": "eye", "max_tokens": 99, "messages": [{"role": "user", "content": [
			{"type": "text", "text": "What?"}, {"type": "image_url", "image_url": {"url": "`+link+`"}}]}]}`)
	}
}

func TestImage(t *testing.T) {
	models, server := serveAs(t, vendortest.OpenAI, openAI(), mediaModels, vendortest.JSON(
		`{"data":[{"b64_json":"R0lGODlh"},{"url":"https://example.com/a.png"}],"usage":{"input_tokens":3,"output_tokens":9}}`))

	response := models.MustCall(elizago.Image, elizago.ModelRequest{Prompt: "A cat", Options: map[string]any{"size": "1024x1024", "count": 2.0, "other": true}})

	vendortest.Equal(t, server.Last().URI, "/v1/images/generations")
	server.Last().Want(t, `{"model": "brush", "prompt": "A cat", "n": 2, "size": "1024x1024"}`)
	vendortest.Equal(t, response, elizago.ModelResponse{
		Media: []elizago.Media{gif, {URL: "https://example.com/a.png"}},
		Usage: elizago.Usage{Input: 3, Output: 9},
	})
}

func TestImageFromGemini(t *testing.T) {
	models, server := serve(t, gemini(), vendortest.Settings{"GOOGLE_IMAGE_GENERATION_MODEL": "brush"}, vendortest.JSON(`{"data":[{"b64_json":"R0lGODlh"}]}`))
	vendortest.Equal(t, models.MustCall(elizago.Image, hi).Media, []elizago.Media{gif})
	server.Last().Want(t, `{"model": "brush", "prompt": "hi", "response_format": "b64_json"}`)
}

func TestImageFromOpenRouter(t *testing.T) {
	models, server := serve(t, openRouter(), nil,
		vendortest.JSON(`{"choices":[{"message":{"content":"","images":[{"type":"image_url","image_url":{"url":"`+gifURL+`"}}]}}]}`),
		vendortest.JSON(helloReply))
	vendortest.Equal(t, models.MustCall(elizago.Image, hi).Media, []elizago.Media{gif})
	server.Last().WantField(t, "modalities", `["image", "text"]`)

	_, err := models.Call(elizago.Image, hi)
	vendortest.WantFault(t, err, elizago.FaultDeclined, "no image")
}

func TestTranscription(t *testing.T) {
	models, server := serveAs(t, vendortest.OpenAI, openAI(), mediaModels, vendortest.JSON(`{"text":" Hei","usage":{"type":"duration","seconds":1}}`))
	for filename, audio := range map[string]elizago.Media{
		"audio.ogg": {Data: []byte("OggS\x00")},
		"audio.wav": {Data: []byte("RIFF....WAVE")},
		"audio.m4a": {Data: []byte("sound"), Type: "audio/x-m4a; codecs=aac"},
		"audio.mp3": {Data: []byte{0xff, 0xfb, 0}},
	} {
		response := models.MustCall(elizago.Transcription, elizago.ModelRequest{Media: audio, Options: map[string]any{"language": "no"}})
		vendortest.Equal(t, response.Text, "Hei")

		sent := server.Last()
		vendortest.Equal(t, sent.URI, "/v1/audio/transcriptions")
		form := httptest.NewRequest(http.MethodPost, sent.URI, bytes.NewReader(sent.Body))
		form.Header = sent.Header
		if err := form.ParseMultipartForm(1 << 20); err != nil {
			t.Fatal(err)
		}
		vendortest.Equal(t, form.MultipartForm.Value, map[string][]string{"model": {"ear"}, "language": {"no"}})
		file := form.MultipartForm.File["file"][0]
		vendortest.Equal(t, file.Filename, filename)
		vendortest.Equal(t, file.Size, int64(len(audio.Data)))
	}
}

func TestSpeech(t *testing.T) {
	models, server := serveAs(t, vendortest.OpenAI, openAI(), mediaModels,
		vendortest.Reply(http.StatusOK, "sound", "Content-Type", "audio/mpeg"),
		vendortest.JSON(`{"error":{"message":"no such voice","code":400}}`))

	response := models.MustCall(elizago.TextToSpeech, elizago.ModelRequest{Prompt: "Hello", Options: map[string]any{"voice": "ash", "speed": 2}})

	vendortest.Equal(t, server.Last().URI, "/v1/audio/speech")
	server.Last().Want(t, `{"model": "mouth", "input": "Hello", "voice": "ash", "instructions": "Calm.", "response_format": "mp3", "speed": 2}`)
	vendortest.Equal(t, response.Media, []elizago.Media{{Type: "audio/mpeg", Data: []byte("sound")}})

	_, err := models.Call(elizago.TextToSpeech, hi)
	vendortest.WantFault(t, err, elizago.FaultRefused, "no such voice")
}

func TestDefaultsSuitOpenAI(t *testing.T) {
	v := openAI()
	v.generic = false // It then takes the fake for OpenAI itself.
	models, server := serveAs(t, vendortest.OpenAI, v, vendortest.Settings{"OPENAI_TTS_INSTRUCTIONS": "Calm."},
		vendortest.JSON(helloReply), vendortest.JSON(helloReply), vendortest.JSON(helloReply),
		vendortest.JSON(embeddings(1)), vendortest.JSON(`{"data":[{"b64_json":"R0lGODlh"}]}`), vendortest.JSON(`{"text":"Hei"}`),
		vendortest.JSON(`{"choices":[{"message":{"content":null,"audio":{"data":"c291bmQ=","transcript":"Hello"}}}]}`),
		vendortest.JSON(helloReply))
	request := elizago.ModelRequest{Prompt: "Hello", Inputs: []string{"a"}, Media: gif, Options: map[string]any{"language": "no"}}
	for _, modelType := range []elizago.ModelType{
		elizago.TextSmall, elizago.TextLarge, elizago.ImageDescription, elizago.TextEmbedding, elizago.Image, elizago.Transcription,
	} {
		models.MustCall(modelType, request)
	}
	if !bytes.Contains(server.Last().Body, []byte("name=\"languages[]\"\r\n\r\nno\r\n")) {
		t.Errorf("the language was not sent: %s", server.Last().Body)
	}

	speech := models.MustCall(elizago.TextToSpeech, request)
	vendortest.Equal(t, speech, elizago.ModelResponse{Media: []elizago.Media{{Type: "audio/mpeg", Data: []byte("sound")}}})
	vendortest.Equal(t, server.Last().URI, "/v1/chat/completions")
	server.Last().Want(t, `{"model": "gpt-audio-1.5", "modalities": ["text", "audio"], "audio": {"voice": "nova", "format": "mp3"},
		"messages": [{"role": "system", "content": "`+recitePrompt+`\nHow to sound: Calm."}, {"role": "user", "content": "Hello"}]}`)

	_, err := models.Call(elizago.TextToSpeech, request)
	vendortest.WantFault(t, err, elizago.FaultTemporary, "no audio")
}

func TestBadMediaRequestsAreNotSent(t *testing.T) {
	models, server := serve(t, openAI(), mediaModels, vendortest.JSON(`{}`))
	tests := []struct {
		modelType elizago.ModelType
		request   elizago.ModelRequest
		words     string
	}{
		{elizago.ImageDescription, hi, "empty"},
		{elizago.ImageDescription, elizago.ModelRequest{Media: elizago.Media{URL: "data:image/gif;base64,!"}}, "base64"},
		{elizago.Transcription, elizago.ModelRequest{Media: elizago.Media{URL: server.URL}}, "download"},
		{elizago.Image, elizago.ModelRequest{Options: map[string]any{"size": 3}}, "options"},
	}
	for _, test := range tests {
		_, err := models.Call(test.modelType, test.request)
		vendortest.WantFault(t, err, elizago.FaultRefused, test.words)
	}
	vendortest.Equal(t, len(server.Requests()), 0)
}
