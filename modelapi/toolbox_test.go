package modelapi_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/modelapi"
)

func TestRefusedToolsAreLeftOut(t *testing.T) {
	const unexplained = "JSON schema conversion failed"
	has := func(bad string) func(string) bool {
		return func(offer string) bool { return strings.ContainsAny(offer, bad) }
	}
	tests := []struct {
		name, complaint string
		refuses         func(offer string) bool
		limit           int
		// want is the offer that is answered, or empty if the request fails.
		want            string
		attempts, warns int
	}{
		{"by name", "Invalid schema for function 'C': no.", has("C"), 0, "ABDE", 2, 1},
		{"by Anthropic's index", "tools.2.custom.input_schema: no", has("C"), 0, "ABDE", 2, 1},
		{"by Google's index", "Unknown name at 'tools[0].function_declarations[2].parameters'", has("C"), 0, "ABDE", 2, 1},
		{"by LM Studio's path", `[{"path": [2, "function", "parameters", "type"], "code": "invalid_schema"}]`, has("C"), 0, "ABDE", 2, 1},
		{"by trial", unexplained, has("C"), 0, "ABDE", 7, 1},
		{"the first and the last, by trial", unexplained, has("AE"), 0, "BCD", 13, 2},
		{"more than the server takes", "failed to parse grammar", func(offer string) bool { return len(offer) > 4 }, 0, "ABCD", 7, 1},
		{"more than the vendor's limit", "", has(""), 3, "ABC", 1, 1},
		{"not when it refuses any tool", unexplained, func(string) bool { return true }, 0, "", 2, 0},
		{"not over something else", "the model is asleep", has("C"), 0, "", 1, 0},
	}
	var request elizago.ModelRequest
	for _, name := range "ABCDE" {
		request.Tools = append(request.Tools, elizago.Tool{Name: string(name)})
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var log strings.Builder
			negotiator := &modelapi.Negotiator{MaxTools: test.limit, Logger: slog.New(slog.NewTextHandler(&log, nil))}
			attempts := 0
			attempt := func(request elizago.ModelRequest, _ modelapi.Quirks) (elizago.ModelResponse, error) {
				attempts++
				var names string
				for _, tool := range request.Tools {
					names += tool.Name
				}
				if test.refuses(names) {
					return elizago.ModelResponse{}, endpointAt(t, "http://localhost").Fail(fmt.Appendf(nil, `{"code":400,"message":%q}`, test.complaint))
				}
				return elizago.ModelResponse{Text: names}, nil
			}

			response, err := negotiator.Send(request, attempt)
			vendortest.Equal(t, response.Text, test.want)
			vendortest.Equal(t, err != nil, test.want == "")
			vendortest.Equal(t, attempts, test.attempts)
			if err == nil {
				response, _ = negotiator.Send(request, attempt)
				vendortest.Equal(t, response.Text, test.want)
				vendortest.Equal(t, attempts, test.attempts+1)
			}
			vendortest.Equal(t, len(slices.Collect(strings.Lines(log.String()))), test.warns)
		})
	}
}
