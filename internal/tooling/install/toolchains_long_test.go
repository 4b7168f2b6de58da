//go:build long

package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/elizago/elizago/internal" // A Go plugin is built against the source.
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/tooling/program"
)

func TestLifeOfAPackage(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const name, needs = "@elizaos/plugin-tide", `, "dependencies": {"moon": "^1.0.0"}`
	b.write(b.Dir, files{"package.json": `{"workspaces": ["**"]}`})
	b.publish(plugin("moon", "1.0.0", "", ""))
	integrity := b.publish(plugin(name, "1.0.0", needs, `import "moon";`))
	before := b.snapshot()

	b.add("@elizaos-plugins/plugin-tide")
	first, locked := b.pinned(name), b.read(manifest.LockName)
	b.equal("pin", []string{first.Name, first.Version, first.Checksum}, []string{name, "1.0.0", integrity})
	b.equal("character", b.read("character.json"), strings.Replace(ada, `"sql" // Always.`, "\"sql\", // Always.\n\t\t\""+name+`"`, 1))
	b.equal("package.json", b.read("package.json"), before["package.json"])
	b.equal("the lock names the registry's host", strings.Contains(locked, b.url), false)

	b.publish(plugin("moon", "1.1.0", "", ""))
	b.publish(plugin(name, "1.1.0", "", ""))
	b.check(os.RemoveAll(b.path(manifest.StoreDir)))
	b.check(b.Restore(t.Context()))
	b.equal("restored plugin", b.loads(name), "1.0.0")
	b.equal("restored dependency", b.loads(filepath.Join(first.Home(b.Dir), "node_modules", "moon")), "1.0.0")
	b.add(name)
	b.equal("lock after restoring, and adding again", b.read(manifest.LockName), locked)

	b.check(b.Update(t.Context(), []string{"tide"}, Options{}))
	b.equal("updated plugin", b.loads("@elizaos-plugins/plugin-tide"), "1.1.0")
	b.equal("the old version is kept", disk.Exists(first.Home(b.Dir)), false)

	b.publish(plugin(name, "1.2.0", "", `throw new Error("broken");`))
	b.refuses("broken", func() error { return b.Update(t.Context(), nil, Options{}) })

	home := b.pinned(name).Home(b.Dir)
	b.check(b.Remove(t.Context(), []string{"plugin-tide"}))
	b.equal("after removal", []any{b.read("character.json"), b.pinned(name).Name, disk.Exists(home)}, []any{ada, "", false})
}

func TestACoreIsFoundThatThePluginCanImport(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.publish(plugin(corePackage, "1.7.3-alpha.4", "", "export const newer = 1;"))
	b.publish(plugin(corePackage, stableCore, "", ""))
	b.publish(plugin("plugin-tide", "1.0.0", `, "dependencies": {"@elizaos/core": "workspace:*"}`, `import {newer} from "@elizaos/core";`))

	b.refuses("none of @elizaos/core 1.7.2", func() error { return b.Add(t.Context(), []string{"plugin-tide"}, Options{Core: stableCore}) })
	b.add("plugin-tide")
	b.equal("core", b.pinned("plugin-tide").Core, "1.7.3-alpha.4")
}

// Node 20 comes with this npm.
func TestScriptsRunOnlyWhenAllowedOnNPM10(t *testing.T) {
	newBench(t) // It skips the test if there is no npm.
	dir := t.TempDir()
	if _, err := program.NPM(dir, "--prefix="+dir, "--ignore-scripts", "--no-audit").Run(t.Context(), "install", "npm@10.8.2"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(dir, "node_modules", ".bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	scriptsRunOnlyWhenAllowed(t)
}

func TestScriptsRunOnlyWhenAllowed(t *testing.T) {
	t.Parallel()
	scriptsRunOnlyWhenAllowed(t)
}

func scriptsRunOnlyWhenAllowed(t *testing.T) {
	b := newBench(t)
	marks := t.TempDir()
	script := func(event, mark string) string {
		return fmt.Sprintf(`, "scripts": {%q: %q}`, event, "echo ran >> "+filepath.Join(marks, mark))
	}
	b.publish(plugin("moon", "1.0.0", script("postinstall", "dependency"), ""))
	sun := b.commit(t.TempDir(), "", plugin("sun", "1.0.0", script("prepare", "repository"), ""))
	b.publish(plugin("plugin-tide", "1.0.0", script("postinstall", "own")+`, "dependencies": {"moon": "1", "sun": "git+`+sun+`"}`, ""))

	if err := b.Add(t.Context(), []string{"plugin-tide"}, Options{}); !errors.Is(err, program.ErrWouldRunScripts) {
		b.check(err)
	}
	ran, _ := filepath.Glob(filepath.Join(marks, "*"))
	b.equal("scripts that ran unasked", ran, []string(nil))

	b.check(b.Add(t.Context(), []string{"plugin-tide"}, Options{Scripts: true}))
	b.equal("scripts", []string{b.read(filepath.Join(marks, "own")), b.read(filepath.Join(marks, "dependency"))}, []string{"ran\n", "ran\n"})
}

func TestRefusedPackages(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.publish(plugin("pdf", "1.0.0", "", ""))
	b.refusesToAdd("no sign of being a plugin", "pdf")
	b.refusesToAdd("A short name needs a registry", "nonesuch")

	b.publish(plugin("plugin-tide", "1.0.0", "", ""))
	b.add("plugin-tide")
	b.publish(plugin("plugin-tide", "1.0.0", "", "// Not the same."))
	b.check(os.RemoveAll(b.path(manifest.StoreDir)))
	b.refuses("is not what elizago.lock pins", func() error { return b.Restore(t.Context()) })
}

func TestNamesInARegistry(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.publish(plugin("@elizaos/plugin-tide", "1.0.0", "", ""))
	b.publish(plugin("@elizaos/plugin-tide", "2.0.0", "", ""))
	b.publish(plugin("plugin-wind", "6.6.6", "", "")) // A stranger's.
	wind := b.commit(t.TempDir(), "", plugin("plugin-wind", "1.0.0", "", ""))
	b.Registries.Places = []string{b.write(t.TempDir(), files{"generated-registry.json": `{"registry": {
		"@elizaos/plugin-tide": {"npm": {"v1": "1.0.0"}, "supports": {"v1": true}},
		"@elizaos/plugin-old": {"git": {"repo": "a/b"}, "supports": {"v0": true}}
	}}`}), b.write(t.TempDir(), files{"index.json": `{"plugin-wind": "` + wind + `"}`})}

	b.add("@elizaos-plugins/plugin-tide", "wind")
	b.equal("versions", []string{b.pinned("tide").Version, b.pinned("tide").Follows, b.pinned("plugin-wind").Version}, []string{"1.0.0", "^1.0.0", "1.0.0"})
	b.refusesToAdd("elizago migrate", "old")

	b.Registries.Places = []string{filepath.Join(t.TempDir(), "gone")}
	b.refusesToAdd("write npm:plugin-rain", "plugin-rain")
	b.add("knowledge", wind) // These need no registry.
}

func TestAFolderThatLacksItsPackagesIsCopied(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.publish(plugin("moon", "1.0.0", "", ""))
	dir := b.write(t.TempDir(), plugin("plugin-tide", "1.0.0", `, "dependencies": {"moon": "1"}`, `import "moon";`))
	b.write(dir, files{".env": "KEY=secret"})
	b.add(dir)
	pinned := b.pinned("plugin-tide")
	b.equal("kind", pinned.Kind, manifest.Copy)
	b.equal("description", b.loads("plugin-tide"), "1.0.0")
	b.equal("the folder was touched, or its secrets copied", disk.Exists(dir, "node_modules") || disk.Exists(pinned.Location(b.Dir), ".env"), false)
}

func TestAGoPluginIsBuilt(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.add(b.commit(t.TempDir(), "v0.1.0", files{
		"plugin.json": `{"name": "plugin-tide", "version": "0.1.0"}`,
		"go.mod":      "module example.com/tide\n\ngo 1.26.0\n\nrequire " + gotool.Path + " v0.0.0\n",
		"tide.go": `package tide
			import "` + gotool.Path + `"
			func Plugin() elizago.Plugin {
				return elizago.Plugin{Name: "tide", Description: "In Go", Dependencies: []string{"moon"}, Parameters: []elizago.Parameter{{Name: "TIDE_PORT", Required: true}}}
			}`,
	}))
	b.equal("description", b.loads("plugin-tide"), "In Go")
	for _, warning := range []string{"elizago env set TIDE_PORT", `depends on the plugin "moon"`} {
		b.equal(warning, strings.Contains(b.said.String(), warning), true)
	}
}

func TestAGoPluginsCCodeIsNotCompiled(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.refusesToAdd("uses cgo, which can read any of your files", b.commit(t.TempDir(), "v0.1.0", files{
		"plugin.json": `{"name": "plugin-tide", "version": "0.1.0"}`,
		"go.mod":      "module example.com/tide\n\ngo 1.26.0\n\nrequire " + gotool.Path + " v0.0.0\n",
		"height.go":   "package tide\n\n// int height(void) { return 5; }\nimport \"C\"\n\nfunc height() int { return int(C.height()) }",
		"tide.go": `package tide
			import "` + gotool.Path + `"
			func Plugin() elizago.Plugin { return elizago.Plugin{Name: "tide", Priority: height()} }`,
	}))
}

func TestTarballs(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(b.Dir, files{"good.tgz": string(pack(plugin("plugin-tide", "1.0.0", "", ""))), "bad.tgz": string(pack(files{"../../out": ""}))})
	b.refusesToAdd("outside its folder", "bad.tgz")
	b.publish(plugin("plugin-wind", "2.0.0", "", ""))
	b.add("good.tgz", b.url+"/plugin-wind/-/0.tgz")
	b.equal("versions", []string{b.pinned("plugin-tide").Version, b.pinned("plugin-wind").Version}, []string{"1.0.0", "2.0.0"})
}
