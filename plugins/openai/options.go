package openai

import (
	"encoding/json"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// optionsOf reads the options of a request that T has fields for, and ignores
// the others, which may be meant for another vendor.
func optionsOf[T any](request elizago.ModelRequest) (T, error) {
	var options T
	data, err := json.Marshal(request.Options)
	if err == nil {
		err = json.Unmarshal(data, &options)
	}
	if err != nil {
		return options, modelapi.Refused(fmt.Errorf("read the request's options: %w", err))
	}
	return options, nil
}
