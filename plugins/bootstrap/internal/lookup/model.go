package lookup

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
)

// ErrNoSmallModel is why work in the background is skipped.
var ErrNoSmallModel = errors.New("the agent has no small language model")

// HasSmallModel does not count the offline plugin, which answers by rule.
func HasSmallModel(rt elizago.Runtime) bool {
	return slices.ContainsFunc(rt.Models(elizago.TextSmall), func(m elizago.Model) bool { return m.Provider != "offline" })
}

// RejectsPrompt tells a model's refusal of a prompt, which would recur, from an outage.
func RejectsPrompt(err error) bool {
	failure, ok := errors.AsType[*elizago.ModelError](err)
	return ok && (failure.Fault == elizago.FaultPromptTooLong || failure.Fault == elizago.FaultDeclined || failure.Status == http.StatusBadRequest)
}

// Withdrawn lists the messages that have been deleted or reworded since a model was given them.
func Withdrawn(ctx context.Context, store elizago.Store, messages []elizago.Memory) (ids []elizago.ID, err error) {
	for _, message := range messages {
		now, err := store.Memory(ctx, message.ID)
		if IgnoreGone(err) != nil {
			return nil, err
		}
		if err != nil || now.Content.Text != message.Content.Text {
			ids = append(ids, message.ID)
		}
	}
	return ids, nil
}
