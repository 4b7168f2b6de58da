package modelapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
)

// Handler is the type of [elizago.Model.Handler].
type Handler = func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error)

// TextModel is how one model writes. Only Text is required.
type TextModel struct {
	// Text takes messages and tools.
	Text Handler
	// JSON is used for objects in place of Text, where the API has a mode for them.
	JSON Handler
	// Profile is [elizago.Model.Profile].
	Profile func(context.Context) elizago.ModelProfile
}

// TextModels returns the small and the large model, each for text and for objects. A
// character's settings.model names both, if has is nil or says that the vendor has that model.
func (s *Settings) TextModels(small, large Setting, has func(model string) bool, open func(Choice) TextModel) []elizago.Model {
	var models []elizago.Model
	add := func(c Choice, textType, objectType elizago.ModelType) {
		if c.Name == "" {
			return
		}
		m := open(c)
		if m.JSON == nil {
			m.JSON = m.Text
		}
		models = append(models,
			elizago.Model{Type: textType, Name: c.Name, Priority: c.Priority, Chat: true, Profile: m.Profile, Handler: m.Text},
			elizago.Model{Type: objectType, Name: c.Name, Priority: c.Priority, Chat: true, Profile: m.Profile, Handler: object(m.JSON)})
	}
	smallChoice, largeChoice := s.chooseText(small, large, has)
	add(smallChoice, elizago.TextSmall, elizago.ObjectSmall)
	add(largeChoice, elizago.TextLarge, elizago.ObjectLarge)
	return models
}

// Model returns the model of another type that a setting names, or nothing if it names none.
// For [elizago.ImageDescription] the handler is always given a Prompt, and Media that has been through [Resolve].
func (s *Settings) Model(modelType elizago.ModelType, setting Setting, open func(Choice) Handler) []elizago.Model {
	c := s.Choose(setting)
	if c.Name == "" {
		return nil
	}
	handler := open(c)
	if modelType == elizago.ImageDescription {
		handler = describer(handler)
	}
	return []elizago.Model{{Type: modelType, Name: c.Name, Handler: handler}}
}

func describer(describe Handler) Handler {
	return func(ctx context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		image, err := Resolve(request.Media)
		if err != nil {
			return elizago.ModelResponse{}, err
		}
		request.Media, request.Prompt = image, cmp.Or(request.Prompt, "Say what this image shows, and quote any text in it.")
		return describe(ctx, rt, request)
	}
}

// object makes a handler for objects out of one for text. The schema goes into
// the prompt, since no vendor enforces every schema and some enforce none.
func object(text Handler) Handler {
	return func(ctx context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		if request.System != "" {
			request.System += "\n\n"
		}
		request.System += "Answer with one JSON value and nothing else."
		if len(request.Schema) > 0 {
			request.System += " It must fit this JSON Schema:\n" + string(request.Schema)
		}
		request.Tools, request.Grammar, request.OnText = nil, "", nil

		response, err := text(ctx, rt, request)
		if err != nil {
			return elizago.ModelResponse{}, err
		}
		value, err := elizago.ExtractJSON(response.Text)
		switch {
		case err != nil && response.Truncated:
			return elizago.ModelResponse{}, Refused(errors.New("the object was cut off by the output limit: allow more tokens"))
		case err != nil:
			return elizago.ModelResponse{}, Temporary(fmt.Errorf("read the model's object: %w", err))
		}
		response.Text, response.Opaque = string(value), nil
		return response, nil
	}
}

// Resolve returns media as either bytes with a bare media type, or a link. A data
// URL becomes bytes. Other links are never fetched: they may come from a stranger,
// and point into the operator's network.
func Resolve(media elizago.Media) (elizago.Media, error) {
	if inline, ok := strings.CutPrefix(media.URL, "data:"); ok && len(media.Data) == 0 {
		mediaType, encoded, isBase64 := strings.Cut(inline, ";base64,")
		data, err := base64.StdEncoding.DecodeString(encoded)
		if !isBase64 || err != nil {
			return elizago.Media{}, Refused(errors.New("the media's data URL is not valid base64"))
		}
		media = elizago.Media{Type: mediaType, Data: data}
	}
	if len(media.Data) == 0 {
		if media.URL == "" {
			return elizago.Media{}, Refused(errors.New("the media is empty: it needs data or a URL"))
		}
		return media, nil
	}
	if media.Type == "" || media.Type == "application/octet-stream" {
		media.Type = http.DetectContentType(media.Data)
	}
	mediaType, _, _ := strings.Cut(media.Type, ";")
	return elizago.Media{Type: strings.ToLower(strings.TrimSpace(mediaType)), Data: media.Data}, nil
}
