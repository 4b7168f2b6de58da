package openai

import (
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

func TestStopSequencesHoldWhereTheAPIHasNone(t *testing.T) {
	for stop, want := range map[string]string{"el": "h", "llo": "he", "hello": "", "ex": "hello", "o!": "hello", "": "hello"} {
		request := elizago.ModelRequest{Prompt: "hi", Sampling: elizago.Sampling{Stop: []string{"never", stop}}}
		models, _ := serveOpenAI(t, "gpt-6-sol", vendortest.JSON(helloOutput), vendortest.Events(
			heDelta, strings.Replace(heDelta, `"he"`, `"llo"`, 1),
			`{"type":"response.output_item.done","item":`+helloItem+`}`, `{"type":"response.completed"}`,
		))
		whole := models.MustCall(elizago.TextLarge, request).Text

		var pieces strings.Builder
		request.OnText = func(piece string) { pieces.WriteString(piece) }
		if streamed := models.MustCall(elizago.TextLarge, request).Text; whole != want || streamed != want || pieces.String() != want {
			t.Errorf("stopping at %q gave %q, and %q in the pieces %q; want %q", stop, whole, streamed, &pieces, want)
		}
	}
}
