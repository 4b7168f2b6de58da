package models

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/format/schema"
)

// maxRetryAfter is the longest pause that a vendor can ask for. Beyond it the
// next provider, or the error, serves the caller better.
const maxRetryAfter = time.Minute

func (r *Router) callWithRetries(ctx context.Context, h *Handler, request elizago.ModelRequest, stream *textStream) (elizago.ModelResponse, error) {
	if !h.Chat {
		if len(request.Tools) > 0 {
			return elizago.ModelResponse{}, &elizago.ModelError{Fault: elizago.FaultNoTools, Err: errors.New("it takes no tools; use PLANNER=xml")}
		}
		request.Prompt, request.Messages = flatten(request), nil
	}
	delay := r.RetryDelay
	for attempt := 1; ; attempt++ {
		response, err := r.callConstrained(ctx, h, request, stream)
		failure, _ := errors.AsType[*elizago.ModelError](err)
		if failure != nil && failure.Fault == elizago.FaultNoTools {
			h.noTools.learn(true, lessonPeriod)
		}
		if failure == nil || failure.Fault != elizago.FaultTemporary || attempt == r.Attempts ||
			failure.RetryAfter > maxRetryAfter || stream.begun() {
			return response, err
		}
		// Jitter keeps the rooms that failed together from retrying together.
		pause := time.NewTimer(max(failure.RetryAfter, delay/2+rand.N(delay/2+1))) //nolint:gosec // Not for secrets.
		if _, ok := guard.Receive(ctx, pause.C); !ok {
			return response, err
		}
		delay = min(2*delay, maxRetryAfter)
	}
}

// callConstrained drops a grammar that leaves the model speechless. That happens when
// its chat template opens the reasoning, which the grammar then keeps it from closing.
func (r *Router) callConstrained(ctx context.Context, h *Handler, request elizago.ModelRequest, stream *textStream) (elizago.ModelResponse, error) {
	if request.Grammar != "" && !h.noGrammar.get() {
		response, err := r.callModel(ctx, h, request, stream)
		if err != nil || response.Text != "" || len(response.ToolCalls) > 0 || response.Usage.Output < minLostTokens {
			return response, err
		}
		h.noGrammar.learn(true, lessonPeriod)
	}
	request.Grammar = ""
	return r.callModel(ctx, h, request, stream)
}

// minLostTokens tells an answer that went astray from one that was empty.
const minLostTokens = 8

func (r *Router) callModel(ctx context.Context, h *Handler, request elizago.ModelRequest, stream *textStream) (elizago.ModelResponse, error) {
	r.Before(ctx)
	start, opening := time.Now(), r.openingOf(ctx, h, stream)
	response, err := guard.Call(ctx, r.Timeout, func(ctx context.Context) (elizago.ModelResponse, error) {
		own := request
		own.OnText, own.Options = stream.writer(ctx, opening), jsonx.Clone(request.Options)
		return h.Handler(ctx, r.Runtime, own)
	})
	stream.settle()
	if err == nil && h.Type == elizago.TextEmbedding && len(response.Vectors) != len(request.Inputs) {
		err = fmt.Errorf("it returned %d vectors for %d texts", len(response.Vectors), len(request.Inputs))
	}
	if guard.Panicked(err) {
		guard.Warn(r.Runtime.Logger(), "model", h.String(), err)
	}
	r.After(ctx, Attempt{h, request, response, start, time.Since(start), err})
	if err == nil && h.Type != elizago.Transcription && response.Text != "" {
		response.Text = h.withoutReasoning(response)
		stream.finish(response.Text)
	}
	return response, err
}

// flatten writes a chat as one prompt, for a handler that takes nothing else.
func flatten(request elizago.ModelRequest) string {
	var parts []string
	for _, message := range request.Messages {
		parts = append(parts, string(message.Role)+": "+message.Text)
	}
	return strings.Join(slices.DeleteFunc(append(parts, request.Prompt), func(part string) bool { return part == "" }), "\n\n")
}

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
