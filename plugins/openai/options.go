package openai

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// withOptions makes a handler that reads the options of a request that T has fields
// for, and ignores the others, which may be meant for another vendor.
func withOptions[T any](handle func(context.Context, elizago.ModelRequest, T) (elizago.ModelResponse, error)) modelapi.Handler {
	return func(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		var options T
		data, err := json.Marshal(request.Options)
		if err == nil {
			err = json.Unmarshal(data, &options)
		}
		if err != nil {
			return elizago.ModelResponse{}, modelapi.Refused(fmt.Errorf("read the request's options: %w", err))
		}
		return handle(ctx, request, options)
	}
}
