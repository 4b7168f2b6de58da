package openai

import (
	"bytes"
	"context"
	"errors"
	"mime/multipart"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

func (a account) transcriber(choice modelapi.Choice) modelapi.Handler {
	return transcriber{choice.Name, a.site.endpoint("audio/transcriptions", choice.Name, choice.Setting)}.transcribe
}

type transcriber struct {
	name     string
	endpoint *modelapi.Endpoint
}

type transcript struct {
	Text  string     `json:"text"`
	Usage mediaUsage `json:"usage"`
}

func (t transcriber) transcribe(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	form, err := t.form(request)
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	answer, err := t.endpoint.Post(ctx, form.Type, form.Data)
	if err != nil {
		return elizago.ModelResponse{}, err
	}
	var reply transcript
	if err := t.endpoint.Decode(answer.Data, &reply); err != nil {
		return elizago.ModelResponse{}, err
	}
	return elizago.ModelResponse{Text: strings.TrimSpace(reply.Text), Usage: reply.Usage.counts()}, nil
}

func (t transcriber) form(request elizago.ModelRequest) (elizago.Media, error) {
	options, err := optionsOf[struct{ Language string }](request)
	if err != nil {
		return elizago.Media{}, err
	}
	audio, err := modelapi.Resolve(request.Media)
	if err != nil {
		return elizago.Media{}, err
	}
	if len(audio.Data) == 0 {
		return elizago.Media{}, modelapi.Refused(errors.New("a transcription needs the audio itself: download the URL into Media.Data"))
	}

	language := "language"
	if strings.Contains(t.name, "gpt-transcribe") {
		language = "languages[]"
	}

	// Writing to a buffer cannot fail.
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for _, field := range [][2]string{{"model", t.name}, {"prompt", request.Prompt}, {language, options.Language}} {
		if name, value := field[0], field[1]; value != "" {
			_ = form.WriteField(name, value)
		}
	}
	file, _ := form.CreateFormFile("file", "audio."+audioExtension(audio.Type))
	_, _ = file.Write(audio.Data)
	_ = form.Close()
	return elizago.Media{Type: form.FormDataContentType(), Data: buffer.Bytes()}, nil
}

// audioExtension matters because vendors tell the format from the file's name.
func audioExtension(mediaType string) string {
	_, subtype, _ := strings.Cut(mediaType, "/")
	switch subtype = strings.TrimPrefix(subtype, "x-"); subtype {
	case "flac", "m4a", "mp4", "ogg", "wav", "webm":
		return subtype
	case "wave", "vnd.wave":
		return "wav"
	case "opus":
		return "ogg"
	}
	return "mp3" // It is the one that often has no signature to detect.
}
