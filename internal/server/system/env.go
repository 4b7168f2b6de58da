package system

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/server/api"
)

// allowEnvWrite is off by default: a variable such as NODE_OPTIONS runs code at the next start.
const allowEnvWrite = "SERVER_ALLOW_ENV_WRITE"

func readEnv(context.Context, api.None) (map[string]string, error) {
	file, err := envfile.Read(envfile.Name)
	for name, value := range file.Variables {
		if value != "" {
			file.Variables[name] = secret.Mask
		}
	}
	return file.Variables, explainEnv(err)
}

type envChange struct {
	Body struct {
		// Content has null for a variable to remove.
		Content map[string]*string `json:"content"`
	}
}

func (s system) updateEnv(_ context.Context, in envChange) (api.Confirmation, error) {
	if !s.Env.Get(allowEnvWrite).Bool() {
		return api.Confirmation{}, api.Errorf(http.StatusForbidden, "FORBIDDEN",
			"writing .env can run code at the next start; to allow it, start the server with %s=true", allowEnvWrite)
	}
	changes := in.Body.Content
	maps.DeleteFunc(changes, func(_ string, value *string) bool { return value != nil && *value == secret.Mask })
	if err := envfile.Update(envfile.Name, changes); err != nil {
		return api.Confirmation{}, explainEnv(err)
	}
	s.Logger.Info(".env was changed over the API", "names", slices.Sorted(maps.Keys(changes)))
	return api.Confirm("Saved; the changes apply at the next start"), nil
}

func explainEnv(err error) error {
	if fault, ok := errors.AsType[envfile.Error](err); ok {
		return api.Invalid("%s", fault)
	}
	return err
}
