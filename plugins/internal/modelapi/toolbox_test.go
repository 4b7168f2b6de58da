package modelapi_test

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
	"github.com/elizago/elizago/plugins/internal/modeltest"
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
			tools := &modelapi.Toolbox{Limit: test.limit, Logger: slog.New(slog.NewTextHandler(&log, nil))}
			quirks := &modelapi.Quirks[uint32]{Find: func(modelapi.Complaint, elizago.ModelRequest, uint32) uint32 { return 0 }}
			attempts := 0
			attempt := func(_ elizago.ModelRequest, offer []modelapi.Tool, _ uint32) (elizago.ModelResponse, error) {
				attempts++
				var names string
				for _, tool := range offer {
					names += tool.Name
				}
				if test.refuses(names) {
					return elizago.ModelResponse{}, &elizago.ModelError{Fault: elizago.FaultRefused, Status: http.StatusBadRequest, Err: &modelapi.Failure{Message: test.complaint}}
				}
				return elizago.ModelResponse{Text: names}, nil
			}

			response, err := quirks.Mend(request, tools, attempt)
			modeltest.Equal(t, response.Text, test.want)
			modeltest.Equal(t, err != nil, test.want == "")
			modeltest.Equal(t, attempts, test.attempts)
			if err == nil {
				response, _ = quirks.Mend(request, tools, attempt)
				modeltest.Equal(t, response.Text, test.want)
				modeltest.Equal(t, attempts, test.attempts+1)
			}
			modeltest.Equal(t, len(slices.Collect(strings.Lines(log.String()))), test.warns)
		})
	}
}
