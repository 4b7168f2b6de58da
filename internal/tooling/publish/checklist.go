package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // The guide asks for PNG, and ElizaOS's own tools for JPEG.
	_ "image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/tooling/scaffold"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const maxRemarks = 20

var pluginType = regexp.MustCompile(`^elizaos:(plugin|client|adapter):\d+\.\d+\.\d+$`)

// item is one line of the checklist. A fault stops publishing, and a warning does not.
type item struct {
	title            string
	faults, warnings []string
}

func (i *item) fail(format string, args ...any) {
	i.faults = append(i.faults, fmt.Sprintf(format, args...))
}

func (i *item) warn(format string, args ...any) {
	i.warnings = append(i.warnings, fmt.Sprintf(format, args...))
}

// check shows the whole checklist, and returns what it has passed.
func (j *job) check(ctx context.Context, to destination) (contents parcel, err error) {
	failed := j.show(j.checkManifest(), j.checkStructure(), j.checkAgentConfig(), j.checkImage(logo), j.checkImage(banner), j.checkReadme())

	tests := item{title: "Tests"}
	j.tested, err = j.Test(ctx)
	if ctx.Err() != nil {
		return contents, context.Cause(ctx)
	} else if err != nil {
		tests.fail("%v", err)
	}
	failed = append(failed, j.show(tests)...)

	// Files are gathered last, since tests and builds may write some.
	err = j.Console.Step("Gather the files", func() (err error) { contents, err = to.gather(ctx); return err })
	if err != nil {
		return contents, err
	}
	failed = append(failed, j.show(append(to.review(contents), j.checkSecrets(contents))...)...)
	if len(failed) > 0 {
		return contents, fmt.Errorf("nothing was published, as the checklist fails at: %s", strings.Join(failed, ", "))
	}
	return contents, nil
}

// show returns the titles of the items that fail.
func (j *job) show(items ...item) (failed []string) {
	for _, item := range items {
		switch {
		case len(item.faults) > 0:
			j.Console.Fail("%s", item.title)
			failed = append(failed, item.title)
		case len(item.warnings) > 0:
			j.Console.Warn("%s (warning)", item.title)
		default:
			j.Console.Pass("%s", item.title)
		}
		remarks := slices.Concat(item.faults, item.warnings)
		if more := len(remarks) - maxRemarks; more > 0 {
			remarks = append(remarks[:maxRemarks], fmt.Sprintf("and %d more", more))
		}
		for _, remark := range remarks {
			j.Console.Say("  %s", ui.Line(remark))
		}
	}
	return failed
}

func (j *job) checkManifest() item {
	it := item{title: j.plugin.Language.File()}
	if !manifest.ValidName.MatchString(j.plugin.Name) {
		it.fail(`"name" is %.100q; write one such as plugin-weather or @you/plugin-weather`, j.plugin.Name)
	}
	if semver.Canonical(j.tag()) != j.tag() {
		it.fail(`"version" is %.100q; write one such as 1.0.0 or 1.0.0-beta.1`, j.plugin.Version)
	}
	if strings.TrimSpace(j.plugin.Description) == "" {
		it.fail(`"description" is missing; say in one line what the plugin does`)
	}
	return it
}

func (j *job) checkStructure() item {
	it := item{title: "Structure"}
	if j.plugin.Language == manifest.TypeScript {
		if !slices.ContainsFunc([]string{"ts", "mts", "js", "mjs"}, func(extension string) bool { return disk.Exists(j.Dir, "src", "index."+extension) }) {
			it.fail("src/index.ts is missing; export the plugin from there")
		}
		return it
	}
	if j.find(".", `\.go$`) == "" {
		it.fail("there is no Go file beside plugin.json; export func Plugin() from this folder")
	}
	module, err := j.goMod()
	if err != nil {
		it.fail("%v", err)
		return it
	}
	for _, r := range module.Replace {
		if r.New.Version == "" && !filepath.IsLocal(r.New.Path) && r.Old.Path != gotool.Path {
			it.fail("go.mod replaces %s with %s, which other machines lack; require a published version", r.Old.Path, r.New.Path)
		}
	}
	return it
}

func (j *job) goMod() (*modfile.File, error) {
	text, err := os.ReadFile(j.path("go.mod"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("go.mod is missing; a plugin is published as a module of its own")
	} else if err != nil {
		return nil, err
	}
	return modfile.Parse("go.mod", text, nil)
}

func (j *job) checkAgentConfig() item {
	it, config := item{title: "agentConfig"}, j.plugin.AgentConfig
	if config == nil {
		it.fail(`%s has none; add "agentConfig": {"pluginType": "elizaos:plugin:1.0.0", "pluginParameters": {}}`, j.plugin.Language.File())
		return it
	}
	if !pluginType.MatchString(config.PluginType) {
		it.fail(`"pluginType" is %.100q; write "elizaos:plugin:1.0.0"`, config.PluginType)
	}
	if config.Parameters == nil {
		it.fail(`"pluginParameters" is missing; write {} if the plugin has no settings`)
	}
	for _, parameter := range j.plugin.Parameters() {
		if strings.TrimSpace(parameter.Description) == "" {
			it.fail(`%s has no "description"; people see it when they are asked for the value`, parameter.Name)
		}
		if parameter.Sensitive && parameter.Default != "" {
			it.warn("%s is sensitive, and its default will be public", parameter.Name)
		}
	}
	return it
}

func (j *job) readme() string { return j.find(".", `(?i)^readme(\.md)?$`) }

func (j *job) checkReadme() item {
	it := item{title: "README"}
	text, _ := os.ReadFile(j.path(j.readme()))
	if strings.TrimSpace(string(text)) == "" {
		it.fail("README.md is missing or empty; say what the plugin does, and how to configure it")
		return it
	}
	for _, parameter := range j.plugin.Parameters() {
		if !strings.Contains(string(text), parameter.Name) {
			it.warn("it does not mention the setting %s", parameter.Name)
		}
	}
	return it
}

func (j *job) path(name string) string { return filepath.Join(j.Dir, filepath.FromSlash(name)) }

// find returns the first file of a folder whose name matches, or "".
func (j *job) find(folder, pattern string) string {
	entries, _ := os.ReadDir(j.path(folder))
	wanted := regexp.MustCompile(pattern)
	for _, entry := range entries {
		if !entry.IsDir() && wanted.MatchString(entry.Name()) {
			return filepath.ToSlash(filepath.Join(folder, entry.Name()))
		}
	}
	return ""
}

// artwork is an image that a plugin must have.
type artwork struct {
	title, name   string
	width, height int
	maxKB         int64
}

var (
	logo   = artwork{"Logo", "logo", 400, 400, 500}
	banner = artwork{"Banner", "banner", 1280, 640, 1024}
)

// imageFile prefers a JPEG, which can only be the author's own, to a PNG beside it.
func (j *job) imageFile(a artwork) string {
	return j.find("images", `^`+a.name+`\.(?i:jpe?g|png)$`)
}

func (j *job) checkImage(a artwork) item {
	it, name := item{title: a.title}, j.imageFile(a)
	info, err := os.Stat(j.path(name))
	if name == "" || err != nil {
		it.fail("images/%s.png is missing; add a PNG or a JPEG of %dx%d", a.name, a.width, a.height)
		return it
	}
	if info.Size() > a.maxKB<<10 {
		it.fail("%s has %d KB; compress it to %d KB or less", name, (info.Size()+1023)>>10, a.maxKB)
		return it
	}
	data, _ := os.ReadFile(j.path(name))
	if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err != nil {
		it.fail("%s is neither a PNG nor a JPEG; export it as one", name)
	} else if size.Width != a.width || size.Height != a.height {
		it.fail("%s is %dx%d; resize it to %dx%d", name, size.Width, size.Height, a.width, a.height)
	} else if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		it.fail("%s is damaged (%v); export it again", name, err)
	} else if scaffold.IsPlaceholder(data) {
		it.warn("%s is still the placeholder; replace it with your own", name)
	}
	return it
}
