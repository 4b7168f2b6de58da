package install

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheDocumentedRequestIsShown(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	page, err := os.ReadFile("../../../docs/sandbox.md")
	b.check(err)
	keys := regexp.MustCompile("(?s)```json\n{(.*?)}\n```").FindSubmatch(page)[1]
	b.publish(plugin("plugin-tide", "1.0.0", ","+string(keys), ""))
	b.add("plugin-tide")
	b.equal(b.said.String(), strings.Contains(b.said.String(), `asks to read "~/maps", and write "reports"`), true)
}

func TestAPluginGetsThePathsThatWereAgreed(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	outside := b.write(t.TempDir(), files{"tides/today": "high", "winds/today": "calm"})
	publish := func(version string, folders ...string) {
		var paths []string
		for _, folder := range folders {
			paths = append(paths, fmt.Sprintf("%q", filepath.Join(outside, folder)))
		}
		release := plugin("plugin-tide", version, `, "agentConfig": {"paths": {"read": [`+strings.Join(paths, ",")+`]}}`, "")
		release["index.js"] = fmt.Sprintf(`import { readFileSync } from "node:fs";
			const read = (folder) => { try { return readFileSync(%q + "/" + folder + "/today", "utf8"); } catch { return "refused"; } };
			export default { name: "plugin-tide", description: read("tides") + " " + read("winds") };`, outside)
		b.publish(release)
	}

	publish("1.0.0", "tides")
	b.add("plugin-tide")
	b.equal("with nobody to ask", b.loads("plugin-tide"), "refused refused")
	b.check(b.Update(t.Context(), []string{"plugin-tide"}, Options{Paths: true}))
	b.equal("with the flag", b.loads("plugin-tide"), "high refused")

	publish("1.1.0", "tides", "winds")
	b.Confirm = func(string) (bool, error) { return false, nil }
	b.check(b.Update(t.Context(), nil, Options{}))
	b.equal("after an update that asks for more", b.loads("plugin-tide"), "high refused")

	publish("1.2.0", "winds")
	b.Confirm = func(string) (bool, error) { return true, nil }
	b.check(b.Update(t.Context(), nil, Options{}))
	b.equal("after one that is agreed", b.loads("plugin-tide"), "refused calm")

	publish("1.2.1", "winds", ".env")
	b.check(b.Update(t.Context(), nil, Options{Paths: true}))
	b.equal("what is pinned of a request for a secret", b.pinned("plugin-tide").Allowed.Read, []string{filepath.Join(outside, "winds")})

	publish("1.3.0", make([]string, maxAskedPaths+1)...)
	b.refuses("the limit is 20", func() error { return b.Update(t.Context(), nil, Options{Paths: true}) })
}
