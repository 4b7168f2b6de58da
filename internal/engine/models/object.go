package models

import (
	"context"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/schema"
)

// objectAttempts gives a model one chance to mend its answer.
const objectAttempts = 2

// objectWriters names the text model that writes objects when no plugin does.
var objectWriters = map[elizago.ModelType]elizago.ModelType{elizago.ObjectSmall: elizago.TextSmall, elizago.ObjectLarge: elizago.TextLarge}

// generateObject returns JSON that fits the request's schema, whatever the vendor enforces.
func (r *Router) generateObject(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	checker, err := schema.Cached(request.Schema)
	if err != nil {
		return elizago.ModelResponse{}, fmt.Errorf("the request's Schema is broken: %w", err)
	}
	if len(r.candidates(modelType, request.Provider)) == 0 {
		modelType = objectWriters[modelType]
		request.Prompt += "\n\nAnswer with JSON and nothing else."
		if checker != nil {
			request.Prompt += " It must fit this JSON Schema: " + string(request.Schema)
		}
	}
	for attempt := 1; ; attempt++ {
		response, err := r.callFirstThatWorks(ctx, modelType, request)
		if err != nil {
			return response, err
		}
		doc, err := elizago.ExtractJSON(response.Text)
		if err == nil {
			doc, err = checker.Conform(doc)
		}
		if err == nil {
			response.Text = string(doc)
			return response, nil
		}
		if attempt == objectAttempts {
			return elizago.ModelResponse{}, r.Redactor.Error(fmt.Errorf("the model's object was unusable %d times: %w", objectAttempts, err))
		}
		request.Prompt += "\n\nYour last answer could not be used: " + err.Error()
	}
}
