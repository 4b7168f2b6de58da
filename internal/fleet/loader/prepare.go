package loader

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/remote/node"
	"github.com/elizago/elizago/internal/remote/wire"
)

// typeScriptHost compiles what Node cannot import as it is.
func (l *launcher) typeScriptHost(ctx context.Context, sources []source) (config remote.Config, err error) {
	config = l.base
	config.Command, err = node.Command(ctx, l.settings.Get("PLUGIN_RUNTIME").String(), l.buildDir)
	if err != nil {
		return config, fmt.Errorf("plugin %s: %w", sources[0].path, err)
	}
	var names, code []string
	for i, s := range sources {
		prepared, entry := wire.Source{Path: s.path, Agent: s.agent}, s.path
		if s.kind == npmPackage {
			entry = ""
			if !readManifest(s.path).built(s.path) {
				entry = sourceEntry(s.path)
			} else if l.FromSource && !Installed(s.path) {
				entry = firstFile(s.path, authoredEntries)
			}
		}
		if entry != "" {
			prepared.Entry = filepath.Join(l.buildDir, fmt.Sprintf("%d-%s.mjs", i, filepath.Base(s.path)))
			if err := node.Compile(entry, prepared.Entry); err != nil {
				return config, fmt.Errorf("plugin %s: %w", s.path, err)
			}
			code = append(code, prepared.Entry)
		}
		config.Load.Sources = append(config.Load.Sources, prepared)
		names, code = append(names, filepath.Base(s.path)), append(code, s.path)
	}
	config.Name, config.Env = strings.Join(names, "+"), environment(l.Env, l.all, l.own, code)
	return config, nil
}

// goProgram builds a folder, and takes an executable as it is.
func (l *launcher) goProgram(ctx context.Context, s source, number int) (remote.Config, error) {
	config := l.base
	config.Name, config.Command, config.Env = filepath.Base(s.path), []string{s.path}, environment(l.Env, l.all, l.own, nil)
	config.Origin, config.Load.OperatorSettings = s.path, l.granted
	if s.kind == executable {
		return config, nil
	}
	config.Command[0] = filepath.Join(l.buildDir, fmt.Sprintf("%d-%s.exe", number, config.Name))
	config.Logger.Info("building a plugin", "folder", s.path)
	return config, gotool.BuildChild(ctx, s.path, config.Command[0])
}
