package migrate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/jsonedit"
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/project"
	"github.com/elizago/elizago/internal/tooling/migrate/verify"
)

var (
	// characterKeys are all that ElizaOS 1.x allows at the top of a character.
	characterKeys = strings.Fields(`id name username system templates bio messageExamples postExamples topics adjectives
		knowledge plugins settings secrets style`)
	oldPlaceholder = regexp.MustCompile(`\{\{user([1-5])\}\}`)
	// ownKeys tell a character from other JSON that has a name.
	ownKeys = strings.Fields("bio lore system modelProvider clients plugins messageExamples postExamples style topics adjectives knowledge settings")
)

func (r Request) character(ctx context.Context, path string) (*Report, error) {
	name := filepath.Base(path)
	if extension := filepath.Ext(name); name == "package.json" || extension == ".ts" || extension == ".js" {
		return nil, fmt.Errorf("%s is no character file; name the plugin's folder", r.Path)
	}
	plan, err := planCharacter(r.Path, name)
	if err != nil {
		return nil, err
	}
	r.Branch = ""
	report, err := r.carryOut(ctx, workTree{dir: filepath.Dir(path), scope: name}, plan)
	if err == nil && !r.DryRun {
		report.Checks, report.Verified = []verify.Check{{Name: "load", Outcome: verify.Passed}}, true // planCharacter loads the new text.
	}
	return report, err
}

// planCharacter edits the file's text, so that its comments, its order and the keys that we do not read all survive.
func planCharacter(path, name string) (project.Plan, error) {
	loaded, _, err := character.Load(path)
	if err != nil {
		return project.Plan{}, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return project.Plan{}, err
	}
	text, _, err := transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), string(data))
	if err != nil {
		return project.Plan{}, err
	}
	document, err := jsonedit.Parse(text)
	if err != nil {
		return project.Plan{}, fmt.Errorf("%s does not parse: %w", path, err)
	}
	if keys := document.Keys(); len(keys) > 1 && !slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(ownKeys, key) }) {
		return project.Plan{}, fmt.Errorf("%s is no character file: it has no bio, nor any other key of one", path)
	}
	convertLore(document.Node)
	convertExamples(document.Get("messageExamples"))
	convertKnowledge(document.Node)
	convertPlugins(document.Node, loaded)
	moved := moveToSettings(document.Node)

	plan := project.Plan{Files: map[string]string{}}
	if document.String() != text {
		plan.Files[name] = document.String()
	}
	_, notices, err := character.Parse([]byte(document.String()))
	if err != nil {
		return project.Plan{}, fmt.Errorf("%s would not load once migrated, so it is left as it is: %w", path, err)
	}
	for _, key := range moved {
		plan.Findings = append(plan.Findings, code.Finding{
			File: name, Line: document.Line("settings", key), Problem: "1.x has no " + key + ", so it was moved to settings, where only a plugin would read it",
			Remedy: cmp.Or(retiredRemedies[key], "remove it, unless a plugin of yours does"),
		})
	}
	for _, notice := range notices {
		problem, remedy, _ := strings.Cut(notice.Message, "; ")
		plan.Findings = append(plan.Findings, code.Finding{File: name, Line: notice.Line, Problem: notice.Field + ": " + problem, Remedy: remedy})
	}
	return plan, nil
}

var retiredRemedies = map[string]string{
	"modelProvider":         "list a model plugin; for a server with OpenAI's API, set OPENAI_BASE_URL and OPENAI_API_KEY",
	"clients":               "list a plugin for each of these clients",
	"extends":               "copy the other character's fields into this file",
	"modelEndpointOverride": "use the model plugin's own setting, such as OPENAI_BASE_URL",
}

// renameKey does nothing if the new key has a value, or the old one has none.
func renameKey(object jsonedit.Node, old, key string) (renamed bool) {
	if object.Get(key).Exists() || !object.Get(old).Exists() {
		return false
	}
	object.Delete(key) // It may be null.
	object.Rename(old, key)
	return true
}

func convertLore(root jsonedit.Node) {
	renameKey(root, "lore", "bio")
	for _, line := range root.Get("lore").Items() {
		root.List("bio").Append(line)
	}
	root.Delete("lore")
}

func convertExamples(conversations jsonedit.Node) {
	for _, conversation := range conversations.Items() {
		for _, message := range conversation.Items() {
			renameKey(message, "user", "name")
			if text := message.Get("content").Text(); text != "" {
				message.Set("content", jsonedit.New().Node)
				message.Get("content").Set("text", text)
			}
			content := message.Get("content")
			renamePlaceholders(message, "name")
			renamePlaceholders(content, "text")
			if renameKey(content, "action", "actions") {
				content.List("actions")
			}
			for _, action := range content.Get("action").Texts() {
				if !slices.Contains(content.Get("actions").Texts(), action) {
					content.List("actions").Append(action)
				}
			}
			content.Delete("action")
		}
	}
}

func renamePlaceholders(object jsonedit.Node, key string) {
	if text := object.Get(key).Text(); oldPlaceholder.MatchString(text) {
		object.Set(key, oldPlaceholder.ReplaceAllString(text, "{{name$1}}"))
	}
}

// convertKnowledge unwraps what the 0.x generator wrote. Its chunks repeat its documents.
func convertKnowledge(root jsonedit.Node) {
	if documents := root.Get("knowledge").Get("documents"); documents.Exists() {
		root.Set("knowledge", documents)
	} else if knowledge := root.Get("knowledge"); knowledge.IsObject() && len(knowledge.Keys()) == 0 {
		root.Set("knowledge", []string{})
	}
	for i, item := range root.Get("knowledge").Items() {
		if content := item.Get("content"); strings.TrimSpace(content.Get("text").Or(content).Text()) != "" {
			root.List("knowledge").SetItem(i, content.Get("text").Or(content))
		}
	}
}

// convertPlugins lists the plugins that the loader chose. A provider or a client without a plugin stays.
func convertPlugins(root jsonedit.Node, loaded elizago.Character) {
	var plugins []string
	for _, name := range loaded.Plugins {
		plugins = append(plugins, strings.Replace(name, "@elizaos-plugins/plugin-", "@elizaos/plugin-", 1))
	}
	for i, name := range slices.Backward(root.Get("plugins").Texts()) {
		if !slices.Contains(plugins, name) {
			if same := slices.IndexFunc(plugins, func(p string) bool { return character.SamePlugin(p, name) }); same >= 0 && !slices.Contains(root.Get("plugins").Texts(), plugins[same]) {
				root.List("plugins").SetItem(i, plugins[same])
			} else {
				root.List("plugins").DeleteItem(i)
			}
		}
	}
	for _, name := range plugins {
		if !slices.Contains(root.Get("plugins").Texts(), name) {
			root.List("plugins").Append(name)
		}
	}
	for _, key := range []string{"modelProvider", "clients"} {
		items := root.Get(key).Items()
		left := len(items)
		for i, item := range slices.Backward(items) {
			if hasPlugin(key, item.Text()) {
				root.Get(key).DeleteItem(i)
				left--
			}
		}
		if left == 0 {
			root.Delete(key)
		}
	}
}

// hasPlugin asks the loader whether 1.x has a place for a provider or a client.
func hasPlugin(key, name string) bool {
	probe := jsonedit.New()
	probe.Set("name", "probe")
	probe.Set(key, name)
	loaded, _, _ := character.Parse([]byte(probe.String())) // It has a name, and strings.
	return len(loaded.Plugins) > 0 || strings.TrimSpace(name) == "" || character.SamePlugin(strings.ToLower(name), "direct")
}

// moveToSettings keeps the keys for which ElizaOS 1.x would refuse the file.
func moveToSettings(root jsonedit.Node) (moved []string) {
	for _, key := range root.Keys() {
		switch value := root.Get(key); {
		case !value.Exists():
			root.Delete(key)
		case !slices.Contains(characterKeys, key) && !root.Get("settings").Get(key).Exists():
			root.Object("settings").Set(key, value)
			root.Delete(key)
			moved = append(moved, key)
		}
	}
	return moved
}
