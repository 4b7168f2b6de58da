package loader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/remote/node"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
	"github.com/elizago/elizago/internal/remote/wire"
)

// The TypeScript host keeps its database in this folder of the agent's data, and nothing else.
const dataFolder, databaseFolder = "data", "pglite"

// wantsOf lists what the sources need besides their own folders.
func (l *launcher) wantsOf(sources ...source) access.Wants {
	wants := access.Wants{Own: access.Paths{Read: []string{l.buildDir}}}
	for _, s := range sources {
		wants.Code = append(wants.Code, s.path)
		if s.kind == script { // It may have files beside it.
			wants.Code = append(wants.Code, filepath.Dir(s.path))
		}
		given := l.givenFolders(s)
		wants.Asked.Read = slices.Concat(wants.Asked.Read, s.allowed.Read, given.Read)
		wants.Asked.Write = slices.Concat(wants.Asked.Write, s.allowed.Write, given.Write)
	}
	return wants
}

// warnOfRequests is for an author, whose plugin runs where it lies, so that nobody has been asked about its manifest's paths.
func (l *launcher) warnOfRequests(s source) {
	if Installed(s.path) {
		return
	}
	m, err := manifest.Read(s.path)
	if err != nil {
		return
	}
	for setting, paths := range l.sandbox.Lacking(l.wantsOf(s), access.Paths(m.Paths())) {
		l.base.Logger.Warn("a plugin's manifest asks for paths that it has not been granted; add them to the setting", "plugin", m.Name, "paths", paths, "setting", setting)
	}
}

// typeScriptHost compiles what Node cannot import as it is.
func (l *launcher) typeScriptHost(ctx context.Context, sources []source) (remote.Config, error) {
	config := l.base
	host, err := node.Prepare(ctx, l.settings.Get("PLUGIN_RUNTIME").String(), l.buildDir, l.sandbox.MemoryMB())
	if err != nil {
		return config, fmt.Errorf("plugin %s: %w", sources[0].path, err)
	}
	config.Command, config.Program = host.Command, sandbox.Program{Home: "typescript", Wants: l.wantsOf(sources...), Limit: host.Limit}
	config.Load.DataDir = filepath.Join(l.sandbox.Folder(), dataFolder)
	database := filepath.Join(config.Load.DataDir, databaseFolder)
	config.Program.Wants.Own.Write = []string{database}

	var names, code []string
	for i, s := range sources {
		prepared := wire.Source{Path: s.path, Agent: s.agent}
		if entry := l.entryOf(s); entry != "" {
			prepared.Entry = filepath.Join(l.buildDir, fmt.Sprintf("%d-%s.mjs", i, filepath.Base(s.path)))
			if err := node.Compile(entry, prepared.Entry, l.importable(s)); err != nil {
				return config, fmt.Errorf("plugin %s: %w", s.path, err)
			}
			code = append(code, prepared.Entry)
		}
		config.Load.Sources = append(config.Load.Sources, prepared)
		names, code = append(names, filepath.Base(s.path)), append(code, s.path)
	}
	named := mentions(code, l.environment.all)
	config.Name, config.Env = strings.Join(names, "+"), l.environment.variables(named)
	l.environment.give(&config, named)
	if config.Load.Settings[uploadsSetting] == nil {
		config.Load.Settings[uploadsSetting] = filepath.Join(l.sandbox.Home(config.Program.Home), ".cache", "uploads")
	}
	return config, os.MkdirAll(database, 0o700)
}

// entryOf returns the file to compile, or "" for a package that is built.
func (l *launcher) entryOf(s source) string {
	switch {
	case s.kind != npmPackage:
		return s.path
	case !readManifest(s.path).built(s.path):
		return sourceEntry(s.path)
	case l.FromSource && !Installed(s.path):
		return firstFile(s.path, authoredEntries)
	}
	return ""
}

// importable keeps the compiler, which is in no sandbox, from bundling a file that the plugin could not read.
// A file may also import the scripts beside it, and a package its own JSON, such as a project's characters.
func (l *launcher) importable(s source) func(path string) bool {
	policy, own := l.sandbox.Policy(l.wantsOf(s)), access.Real(s.path)
	extensions := slices.Concat(scriptExtensions, []string{".tsx", ".jsx"})
	if disk.IsFolder(own) {
		extensions = append(extensions, ".json")
	} else {
		own = filepath.Dir(own)
	}
	return func(path string) bool {
		path = access.Real(path)
		return access.Within(path, own) && slices.Contains(extensions, filepath.Ext(path)) || policy.Mode(path) >= access.Read
	}
}

// goProgram builds a folder, and takes an executable as it is.
func (l *launcher) goProgram(ctx context.Context, s source, number int) (remote.Config, error) {
	config := l.base
	config.Name, config.Origin, config.Command, config.Env = filepath.Base(s.path), s.path, []string{s.path}, l.environment.variables(nil)
	config.Program = sandbox.Program{Home: "program-" + strings.TrimSuffix(config.Name, ".exe"), Wants: l.wantsOf(s)}
	config.Load.DataDir = l.sandbox.Home(config.Program.Home)
	if shared := filepath.Join(l.sandbox.Folder(), dataFolder); holdsProgramData(shared) {
		config.Load.DataDir, config.Program.Wants.Own.Write = shared, []string{shared}
	}
	if s.kind != executable {
		config.Command[0] = filepath.Join(l.buildDir, fmt.Sprintf("%d-%s.exe", number, config.Name))
		config.Logger.Info("building a plugin", "folder", s.path)
		if err := gotool.BuildChild(ctx, s.path, config.Command[0]); err != nil {
			return config, err
		}
	}
	l.environment.give(&config, mentionsInProgram(config.Command[0], l.environment.secrets))
	return config, nil
}

// holdsProgramData reports whether a program has stored something in the folder that all of an agent's children had in format 1.
func holdsProgramData(dir string) bool {
	entries, _ := os.ReadDir(dir) // It may not exist.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != databaseFolder })
}
