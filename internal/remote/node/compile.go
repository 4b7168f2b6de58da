package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

var engines = []api.Engine{{Name: api.EngineNode, Version: fmt.Sprint(oldestNode)}}

// Compile turns a source file, and the files that it imports by path, into one
// module that Node can import from anywhere. Packages stay where they are: they
// are looked for beside the file, and then in the working folder. If
// @elizaos/core is in neither, a small stand-in takes its place.
//
// Importable is asked about each file before it is read.
func Compile(entry, output string, importable func(path string) bool) error {
	workingDir, err := os.Getwd()
	if err != nil {
		return err
	}
	standIn := sync.OnceValues(func() (string, error) { return writeCoreStandIn(filepath.Dir(output)) })
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry}, Outfile: output, Write: true, Bundle: true,
		Format: api.FormatESModule, Platform: api.PlatformNode, Engines: engines,
		Conditions: []string{}, // Only Node's own, since it is Node that imports the packages.
		KeepNames:  true,
		Define: map[string]string{
			"import.meta.url": quote(fileURL(entry)), "import.meta.dirname": quote(filepath.Dir(entry)), "import.meta.filename": quote(entry),
			"__dirname": quote(filepath.Dir(entry)), "__filename": quote(entry),
		},
		Banner: map[string]string{"js": `import { createRequire as __elizagoRequire } from "node:module"; const require = __elizagoRequire(` + quote(entry) + ");"},
		Plugins: []api.Plugin{{Name: "packages", Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: `^[^./]`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
				return resolvePackage(build, args, workingDir, standIn)
			})
			build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "file"}, func(args api.OnLoadArgs) (_ api.OnLoadResult, err error) {
				if !importable(args.Path) {
					err = fmt.Errorf("the sandbox refuses the import of %s; if the plugin should have it, add the path to PLUGIN_ALLOW_READ", args.Path)
				}
				return api.OnLoadResult{}, err
			})
		}}},
	})
	var problems []error
	for _, message := range result.Errors {
		if at := message.Location; at != nil {
			message.Text = fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, message.Text)
		}
		problems = append(problems, errors.New(message.Text))
	}
	return errors.Join(problems...)
}

// resolving marks our own calls of Resolve, which come back through the same hook.
type resolving struct{}

func resolvePackage(build api.PluginBuild, args api.OnResolveArgs, workingDir string, standIn func() (string, error)) (api.OnResolveResult, error) {
	if args.PluginData != nil || args.Kind == api.ResolveEntryPoint {
		return api.OnResolveResult{}, nil
	}
	if args.Path == "bun" || strings.HasPrefix(args.Path, "bun:") {
		return api.OnResolveResult{External: true}, nil
	}
	for _, dir := range []string{args.ResolveDir, workingDir} {
		found := build.Resolve(args.Path, api.ResolveOptions{ResolveDir: dir, Importer: args.Importer, Kind: args.Kind, PluginData: resolving{}})
		switch {
		case len(found.Errors) > 0:
		case found.External: // One of Node's own.
			return api.OnResolveResult{External: true}, nil
		case slices.Contains([]string{".ts", ".mts", ".tsx", ".json"}, filepath.Ext(found.Path)): // Such as an alias from tsconfig.json.
			return api.OnResolveResult{Path: found.Path}, nil
		case args.Kind == api.ResolveJSRequireCall:
			return api.OnResolveResult{Path: found.Path, External: true}, nil
		default:
			return api.OnResolveResult{Path: fileURL(found.Path), External: true}, nil
		}
	}
	if args.Kind != api.ResolveJSImportStatement {
		return api.OnResolveResult{External: true}, nil // The plugin may be ready to do without it.
	}
	if args.Path == corePackage {
		path, err := standIn()
		return api.OnResolveResult{Path: fileURL(path), External: true}, err
	}
	parts := strings.SplitN(args.Path, "/", 3)
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	return api.OnResolveResult{}, fmt.Errorf("cannot find %s; run npm install %s beside the plugin", args.Path, name)
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}
