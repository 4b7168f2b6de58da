package publish

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

// minSecretLength spares values such as "true" and "secret", which occur in any text.
const minSecretLength = 8

var (
	privateFile = regexp.MustCompile(`(^|/)(\.env(\.[^/]+)?|\.netrc|\.git-credentials|secret\.key|id_(rsa|ecdsa|ed25519)|\.elizago/.+|\.eliza/.+)$`)
	sampleFile  = regexp.MustCompile(`(^|/)\.env[^/]*\.(example|sample|template|dist)$`)
	madeUp      = regexp.MustCompile(`(?i)your|example|placeholder|change.?me|dummy|fake|xxxx|\.\.\.`)
)

const assigned = "a secret in an assignment"

// secretShapes say how each kind of credential looks. The credential is in the first or the second group.
var secretShapes = []struct {
	kind    string
	pattern *regexp.Regexp
}{
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn]|[\w-]+: .*\n)*([A-Za-z0-9+/]{40})`)},
	{"a GitHub token", regexp.MustCompile(`\b(gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{50})`)},
	{"an npm token", regexp.MustCompile(`(?:\bnpm_([A-Za-z0-9]{36})|:_(?:authToken|auth|password) *= *"?([\w+/=-]{8,}))`)},
	{"a model provider's key", regexp.MustCompile(`\b(sk-[\w-]{32,}|gsk_[A-Za-z0-9]{40}|hf_[A-Za-z0-9]{34})`)},
	{"an AWS key", regexp.MustCompile(`\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`)},
	{"a Google key", regexp.MustCompile(`\b(AIza[\w-]{35})`)},
	{"a Slack token", regexp.MustCompile(`\b(xox[abprs]-\d[\w-]{20,})`)},
	{"a Stripe key", regexp.MustCompile(`\b([rs]k_live_\w{20,})`)},
	{"a Telegram token", regexp.MustCompile(`\b(\d{8,10}:AA[\w-]{33})`)},
	{assigned, regexp.MustCompile(`(?i)(?:(?:api|private|secret)_?key|(?:access|api|auth|bot)_?token|secret|password)["']?[ \t]*(?::?=|:)[ \t]*(?:["']([\w+/=.-]{20,})["']|([\w+/=-]{20,})\r?(?:\n|$))`)},
}

// checkSecrets names where a secret is, and never what it is.
func (j *job) checkSecrets(p parcel) item {
	it, known := item{title: "No secrets"}, j.knownSecrets()
	reported := map[string]bool{}
	scan := func(files []file, remedy string) {
		for _, f := range files {
			allowed := slices.ContainsFunc(j.NotSecret, func(name string) bool { return path.Clean(filepath.ToSlash(name)) == f.name })
			if allowed || reported[f.name] {
				continue
			}
			if finding := findSecret(f, known); finding != "" {
				reported[f.name] = true
				it.fail("%s; %s", finding, remedy)
			}
		}
	}
	scan(p.files, "take it out, or leave the file unpublished")
	scan(p.history, "that is in an earlier commit, so rewrite the history")
	if len(it.faults) > 0 {
		it.warn("If a file only seems to hold one, pass --not-secret FILE.")
	}
	return it
}

// knownSecrets are the author's own, from the environment and .env, by name.
func (j *job) knownSecrets() map[string]string {
	declared := settings.New(elizago.Character{}, nil, elizago.Plugin{Parameters: j.plugin.Parameters()})
	known := map[string]string{}
	for name, value := range j.Env {
		if declared.IsSecret(name) && len(value) >= minSecretLength && !madeUp.MatchString(value) {
			known[name] = value
		}
	}
	return known
}

func findSecret(f file, known map[string]string) string {
	if privateFile.MatchString(f.name) && !sampleFile.MatchString(f.name) {
		return f.name + " is a private file"
	}
	at := func(offset int) string {
		return fmt.Sprintf("%s:%d", f.name, 1+bytes.Count(f.data[:offset], []byte("\n")))
	}
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if offset := bytes.Index(f.data, []byte(known[name])); offset >= 0 {
			return at(offset) + " has the value of " + name
		}
	}
	for _, shape := range secretShapes {
		for _, match := range shape.pattern.FindAllSubmatchIndex(f.data, -1) {
			value := shape.pattern.Expand(nil, []byte("${1}${2}"), f.data, match)
			// With no digit, and no prefix that marks a credential, it is more likely an identifier.
			isName := shape.kind == assigned && !bytes.ContainsAny(value, "0123456789")
			if !madeUp.Match(value) && !isName {
				return at(match[0]) + " has what looks like " + shape.kind
			}
		}
	}
	return ""
}
