package rpc

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Error is a failure as it crosses the connection.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// JSON-RPC's codes.
const (
	CodeFailed   = -32000
	CodeNoMethod = -32601
)

// Salvager is a value that can drop its parts that have no JSON form. That is
// slow and rarely needed, so it is asked only when encoding has failed.
type Salvager interface{ Salvage() any }

// encode writes a message by hand around its one large value, which
// encoding/json would otherwise scan a second time.
func encode(members string, value any) ([]byte, error) {
	encoded, err := jsonx.Marshal(value)
	if salvager, ok := value.(Salvager); ok && err != nil {
		encoded, err = jsonx.Marshal(salvager.Salvage())
	}
	if err != nil {
		return nil, err
	}
	line := slices.Concat([]byte(`{"jsonrpc":"2.0",`+members), encoded, []byte("}\n"))
	if len(line) > maxFrame {
		return nil, fmt.Errorf("the message has %d MiB, and the limit between processes is %d", len(line)>>20, maxFrame>>20)
	}
	return line, nil
}
