package publish

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha1" //nolint:gosec // Every npm registry reports it.
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/tooling/build"
	"github.com/elizago/elizago/internal/tooling/program"
)

// npm publishes with the npm command, and so with its registry and its login.
type npm struct {
	*job
	config struct {
		Private               bool
		Main, Module          string
		Scripts, Dependencies map[string]string
		PeerDependencies      map[string]string
		PublishConfig         map[string]json.RawMessage
	}
	// tarball is the one that is checked, and then the one that is sent.
	tarball, checksum string
}

func newNPM(j *job) (*npm, error) {
	if j.plugin.Language != manifest.TypeScript {
		return nil, errors.New("npm is for TypeScript plugins; leave out --npm to publish a Go plugin to a repository")
	}
	n := &npm{job: j}
	return n, manifest.Decode(j.Dir, manifest.TypeScript, &n.config)
}

// run returns npm's standard output. At a terminal, npm may ask for a second factor.
func (n *npm) run(ctx context.Context, atTerminal bool, args ...string) (string, error) {
	command := program.NPM(n.Dir, "--loglevel=error", "--update-notifier=false")
	command.AtTerminal = atTerminal
	return command.Run(ctx, args...)
}

func (n *npm) gather(ctx context.Context) (p parcel, err error) {
	if n.config.Scripts["build"] != "" {
		if err := build.TypeScript(ctx, n.Dir); err != nil {
			return p, err
		}
	}
	if _, err := n.run(ctx, false, "pack", "--pack-destination="+n.scratch); err != nil {
		return p, err
	}
	made, err := os.ReadDir(n.scratch)
	if err != nil || len(made) != 1 {
		return p, errors.Join(err, errors.New("npm pack did not make one package; check npm's settings dry-run and workspaces"))
	}
	n.tarball = filepath.Join(n.scratch, made[0].Name())
	packed, err := os.ReadFile(n.tarball)
	if err != nil {
		return p, err
	}
	n.checksum = fmt.Sprintf("%x", sha1.Sum(packed)) //nolint:gosec // It only tells our own packages apart.
	return unpack(packed)
}

func unpack(packed []byte) (p parcel, err error) {
	stream, err := gzip.NewReader(bytes.NewReader(packed))
	for archive := tar.NewReader(stream); err == nil; {
		var header *tar.Header
		header, err = archive.Next()
		if errors.Is(err, io.EOF) {
			return p, nil
		} else if err == nil {
			err = p.add(strings.TrimPrefix(header.Name, "package/"), archive)
		}
	}
	return p, err
}

func (n *npm) review(p parcel) []item {
	it := item{title: "Package"}
	if n.config.Private {
		it.fail(`package.json says "private"; take that out`)
	}
	for _, entry := range []string{n.config.Main, n.config.Module} {
		if entry != "" && !slices.ContainsFunc([]string{"", ".js", "/index.js"}, func(end string) bool { return p.has(path.Clean(entry + end)) }) {
			it.fail(`%s is not in the package; build it, and list it under "files" in package.json`, entry)
		}
	}
	for _, dependencies := range []map[string]string{n.config.Dependencies, n.config.PeerDependencies} {
		for name, version := range dependencies {
			if kind, _, _ := strings.Cut(version, ":"); slices.Contains([]string{"workspace", "file", "link", "catalog"}, kind) {
				it.fail("it depends on %s at %q, which other machines lack; name a published version", name, version)
			}
		}
	}
	slices.Sort(it.faults)
	return []item{it}
}

func (n *npm) source() string { return "npm:" + n.plugin.Name }

func (n *npm) reference() string {
	if n.isPrerelease() {
		return "npm:" + n.release()
	}
	return n.source()
}

func (n *npm) release() string { return n.plugin.Name + "@" + n.plugin.Version }

func (n *npm) steps() (steps []step) {
	upload := step{title: "Publish " + n.release() + " to npm", asks: true, do: n.publish}
	if n.listing == nil {
		return []step{upload}
	}
	if n.listing.place.gitHub != "" {
		steps = append(steps, n.account.signIn(n.Console))
	}
	return append(steps, n.listing.look(n.source), upload, n.listing.submit())
}

func (n *npm) publish(ctx context.Context) (string, error) {
	switch published, err := n.publishedChecksum(ctx); {
	case err != nil:
		return "", err
	case published == n.checksum:
		return "It was published before.", nil
	case published != "":
		return "", fmt.Errorf("npm has %s with other files; raise the version in package.json, or change the name if it is not yours", n.release())
	}
	args := []string{"publish", n.tarball}
	if n.config.PublishConfig["access"] == nil {
		args = append(args, "--access=public")
	}
	if n.config.PublishConfig["tag"] == nil && n.isPrerelease() {
		args = append(args, "--tag=next")
	}
	_, err := n.run(ctx, n.Console.CanAsk(), args...)
	return "", err
}

// publishedChecksum is "" if the version is not there.
func (n *npm) publishedChecksum(ctx context.Context) (checksum string, err error) {
	args := []string{"view", n.release(), "dist.shasum", "--json", "--prefer-online"}
	for key, value := range n.config.PublishConfig { // Only npm publish reads these by itself.
		var url string
		if (key == "registry" || strings.HasSuffix(key, ":registry")) && json.Unmarshal(value, &url) == nil {
			args = append(args, "--"+key+"="+url)
		}
	}
	output, err := n.run(ctx, false, args...)
	var refusal struct{ Error struct{ Code string } }
	_ = json.Unmarshal([]byte(output), &refusal) // A checksum is no object.
	if refusal.Error.Code == "E404" {
		return "", nil
	}
	return strings.Trim(output, "[]\" \r\n"), err
}
