package modelapi

import (
	"context"
	"errors"
	"fmt"

	"github.com/elizago/elizago"
)

// Handler is the type of [elizago.Model.Handler].
type Handler = func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error)

// Text returns the chosen model, if there is one, as a writer of text and of objects.
func (c Choice) Text(textType, objectType elizago.ModelType, profile func(context.Context) elizago.ModelProfile, text, json Handler) []elizago.Model {
	if c.Name == "" {
		return nil
	}
	return []elizago.Model{
		{Type: textType, Name: c.Name, Priority: c.Priority, Chat: true, Profile: profile, Handler: text},
		{Type: objectType, Name: c.Name, Priority: c.Priority, Chat: true, Profile: profile, Handler: object(json)},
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
