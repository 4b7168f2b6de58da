package cli

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// inherited returns the variables of the process as they were before any of .env joined them.
var inherited = sync.OnceValue(settings.FromProcess)

// readEnvironment is loadEnvironment for a command that goes on after a warning.
func readEnvironment() (settings.Environment, error) {
	env, warnings, err := loadEnvironment()
	for _, warning := range warnings {
		if env.Get("LOG_JSON_FORMAT").Bool() {
			slog.New(slog.NewJSONHandler(os.Stderr, nil)).Warn(warning)
		} else {
			ui.New().Warn("%s", warning)
		}
	}
	return env, err
}

// loadEnvironment lays the variables of the process over those of .env, and gives
// the process those of .env that libraries and tools look for there.
func loadEnvironment() (env settings.Environment, warnings []string, err error) {
	file, err := envfile.Read(envfile.Name)
	if err != nil {
		return nil, nil, err
	}
	env, forProcess := settings.Layer(inherited(), file.Variables)
	for name, value := range forProcess {
		if err := os.Setenv(name, value); err != nil {
			return nil, nil, fmt.Errorf("%s: %s: %w", envfile.Name, name, err)
		}
	}
	return env, file.Warnings, nil
}

// withEnvironment is for a command that reads no setting itself, but runs go or npm.
func withEnvironment(cmd *cobra.Command) *cobra.Command {
	cmd.PreRunE = func(*cobra.Command, []string) error {
		_, err := readEnvironment()
		return err
	}
	return cmd
}

// logLevels has ElizaOS's names too.
var logLevels = map[string]slog.Level{
	"trace": slog.LevelDebug, "debug": slog.LevelDebug,
	"info": slog.LevelInfo, "log": slog.LevelInfo, "progress": slog.LevelInfo, "success": slog.LevelInfo,
	"warn": slog.LevelWarn, "error": slog.LevelError, "fatal": slog.LevelError + 4, "silent": slog.LevelError + 4,
}

func newLogHandler(env settings.Environment, out io.Writer, options slog.HandlerOptions) (slog.Handler, error) {
	if name := env["LOG_LEVEL"]; name != "" {
		level, ok := logLevels[strings.ToLower(name)]
		if !ok {
			return nil, fmt.Errorf("LOG_LEVEL must be debug, info, warn, error or silent, not %q", name)
		}
		options.Level = level
	}
	if env.Get("LOG_JSON_FORMAT").Bool() {
		return slog.NewJSONHandler(out, &options), nil
	}
	return slog.NewTextHandler(out, &options), nil
}
