package modelapi

import (
	"encoding/json"
	"strings"

	"github.com/elizago/elizago"
)

// Arguments returns a call's arguments for sending back. Servers refuse a whole
// conversation over one that is not a JSON object, so that becomes an empty one.
func Arguments(call elizago.ToolCall) string {
	if strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") && json.Valid([]byte(call.Arguments)) {
		return call.Arguments
	}
	return "{}"
}
