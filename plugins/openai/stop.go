package openai

import (
	"strings"

	"github.com/elizago/elizago"
)

// stopping ends an answer at the first of the request's stop sequences,
// which the Responses API and most models that reason do not take.
func stopping(request elizago.ModelRequest, send func(elizago.ModelRequest) (elizago.ModelResponse, error)) (elizago.ModelResponse, error) {
	stops, onText := request.Sampling.Stop, request.OnText
	if len(stops) == 0 {
		return send(request)
	}
	var held string
	var stopped bool
	if onText != nil {
		request.OnText = func(piece string) {
			if stopped {
				return
			}
			var text string
			if text, stopped = beforeStop(held+piece, stops); stopped {
				held = ""
			} else {
				text, held = splitUnsure(text, stops)
			}
			if text != "" {
				onText(text)
			}
		}
	}
	response, err := send(request)
	if err == nil && held != "" {
		onText(held)
	}
	if text, found := beforeStop(response.Text, stops); found {
		response.Text, response.Truncated = text, false
	}
	return response, err
}

// beforeStop cuts where a model would have ended: at the stop sequence that is complete first.
func beforeStop(text string, stops []string) (before string, found bool) {
	before = text
	for _, stop := range stops {
		if at := strings.Index(text, stop); at >= 0 && stop != "" {
			text, before, found = text[:at+len(stop)], text[:at], true
		}
	}
	return before, found
}

// splitUnsure sets apart the end of a text that may yet become a stop sequence.
func splitUnsure(text string, stops []string) (sure, unsure string) {
	for at := range len(text) {
		for _, stop := range stops {
			if strings.HasPrefix(stop, text[at:]) {
				return text[:at], text[at:]
			}
		}
	}
	return text, ""
}
