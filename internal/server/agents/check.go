package agents

import (
	"context"
	"strings"
)

type verdict struct {
	// Problems is empty for a change that gives a valid character.
	Problems []string `json:"problems"`
}

// check reads the changed character. Whether it is trusted, and starts, shows only when it is saved.
func (r routes) check(ctx context.Context, in change) (verdict, error) {
	record, err := r.Fleet.Record(ctx, in.Agent)
	if err != nil {
		return verdict{}, explain("", err)
	}
	record.Character.ID = in.Agent
	_, err = newPatch(in.Body).Apply(record.Character)
	if is[badCharacter](err) {
		return verdict{strings.Split(err.Error(), "\n")}, nil
	}
	return verdict{[]string{}}, err
}
