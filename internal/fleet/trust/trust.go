// Package trust keeps a character that came over the API from reaching the
// server's files, programs and keys. What the operator gave the agent may stay.
package trust

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Setting names the variable that lifts all these limits.
const Setting = "SERVER_TRUST_CHARACTERS"

const maxListed = 10

// Refusal lists what a character may not do.
type Refusal []string

func (r Refusal) Error() string {
	if len(r) > maxListed {
		r = append(r[:maxListed:maxListed], fmt.Sprintf("and %d more", len(r)-maxListed))
	}
	return fmt.Sprintf("%s. An untrusted character, such as one that comes over the API, may not do that unless the server is started with %s=true", strings.Join(r, "; "), Setting)
}

func (r Refusal) orNil() error {
	if len(r) == 0 {
		return nil
	}
	slices.Sort(r)
	return slices.Compact(r)
}

// Policy is the operator's choice, and what it protects.
type Policy struct {
	Env     settings.Environment
	Catalog catalog.Catalog
}

// Lifted reports whether the operator trusts the API with everything.
func (p Policy) Lifted() bool { return p.Env.Get(Setting).Bool() }

// Check returns a [Refusal] if c goes beyond granted, the character as the operator gave it.
func (p Policy) Check(c, granted elizago.Character) error {
	if p.Lifted() {
		return nil
	}
	var refusal Refusal
	for _, name := range p.Catalog.Unlinked(c.Plugins) {
		if !slices.Contains(granted.Plugins, name) && !loader.OnlyInstalled(name, c) {
			refusal = append(refusal, fmt.Sprintf("plugins: %q would load code that is not a plugin installed in the project", name))
		}
	}
	for _, entry := range c.Knowledge {
		if file := fileIn(entry); file != "" && !slices.Contains(granted.Knowledge, entry) {
			refusal = append(refusal, fmt.Sprintf("knowledge: %q would read the server's files", file))
		}
	}
	for _, s := range added(c, granted) {
		if danger := s.danger(); danger != "" {
			refusal = append(refusal, fmt.Sprintf("the setting %s %s", s.name(), danger))
		}
	}
	refusal = append(refusal, p.diverted(c, granted, p.keysOf(granted), p.serverKeys(c))...)
	return refusal.orNil()
}

// CheckChange refuses a new address for keys that are stored already. Knows says whether
// whoever asks for the change has shown that they have a value.
func (p Policy) CheckChange(c, before elizago.Character, knows func(value string) bool) error {
	if p.Lifted() {
		return nil
	}
	return p.diverted(c, before, slices.DeleteFunc(p.keysOf(before), func(key leaf) bool { return knows(key.text()) }), nil).orNil()
}

// Confine returns a character that has passed Check as it should run, and the
// character that counts as the operator's.
func (p Policy) Confine(c, granted elizago.Character) (confined, operators elizago.Character) {
	if p.Lifted() {
		return c, c
	}
	c.Knowledge = asText(c.Knowledge, granted.Knowledge)
	return c, granted
}

// asText keeps the strings that are not granted from being read as files.
func asText(entries, granted []elizago.Knowledge) []elizago.Knowledge {
	entries = slices.Clone(entries)
	for i, entry := range entries {
		// Any string is read as a file if one has that name, now or later. None has this one.
		if entry.Text != "" && !strings.HasSuffix(entry.Text, "\n") && !slices.Contains(granted, entry) {
			entries[i].Text += "\n"
		}
	}
	return entries
}

// fileIn returns the file or folder that an entry is plainly meant to name. It does
// not look at the disk, or a refusal would tell which files exist.
func fileIn(entry elizago.Knowledge) string {
	text := entry.Text
	if !strings.ContainsFunc(text, unicode.IsSpace) && !strings.Contains(text, "://") &&
		(strings.ContainsAny(text, `/\`) || len(path.Ext(text)) > len(".x") && unicode.IsLetter(rune(path.Ext(text)[1]))) {
		return text
	}
	return entry.Path + entry.Directory
}

var (
	addressWord = regexp.MustCompile(`(URLS?|URIS?|ENDPOINTS?|HOSTS?|HOSTNAME)$|^(SERVERS?|DOMAIN|ORIGIN|BASE|ROOT|GATEWAY|INSTANCE|RELAYS?|RPC|REGION)$`)
	webAddress  = regexp.MustCompile(`^\s*[A-Za-z][\w+.-]*://`)
)

func (l leaf) isAddress() bool {
	words := words(l.name())
	return len(words) > 0 && addressWord.MatchString(words[len(words)-1]) || webAddress.MatchString(l.text())
}

// diverted finds the addresses that c adds to before, and to which a key would be sent.
// Stored keys count while c has them, and the server's always.
func (p Policy) diverted(c, before elizago.Character, stored, server []leaf) (refusal Refusal) {
	has := map[string]bool{}
	for _, l := range leavesOf(c) {
		has[l.text()] = true
	}
	keys := keysByService{}
	for _, key := range slices.Concat(server, slices.DeleteFunc(stored, func(key leaf) bool { return !has[key.text()] })) {
		if words := words(key.name()); len(words) > 0 {
			keys[words[0]] = key.name()
		}
		keys[""] = key.name()
	}
	for _, address := range added(c, before) {
		if key := keys.sentTo(address); key != "" {
			refusal = append(refusal, fmt.Sprintf("the setting %s could send %s to another address (give that key too)", address.name(), key))
		}
	}
	return refusal
}

// keysByService names a key for each first word, which a service's address and its
// keys share. Under "" is one of any service.
type keysByService map[string]string

const maxServiceName = 32

func (k keysByService) sentTo(address leaf) string {
	words := words(address.name())
	switch {
	case len(words) == 0, !address.isAddress():
		return ""
	case words[0] == "API", addressWord.MatchString(words[0]): // BASE_URL could be any service's.
		return k[""]
	}
	// By prefix, so that OpenAI.baseUrl meets OPENAI_API_KEY.
	name := strings.Join(words, "")
	for length := min(len(name), maxServiceName); length > 0; length-- {
		if key, ok := k[name[:length]]; ok {
			return key
		}
	}
	return ""
}

// keysOf returns the secrets that a character holds. A header may be one under any name.
func (p Policy) keysOf(c elizago.Character) []leaf {
	s := settings.New(c, nil, p.Catalog.All()...)
	return slices.DeleteFunc(leavesOf(c), func(l leaf) bool {
		return !s.IsSecret(l.path[len(l.path)-1]) && !slices.Contains(l.path[1:], "headers") && (!l.filed || l.isAddress())
	})
}

// serverKeys returns the secrets that an agent would take from the environment.
func (p Policy) serverKeys(c elizago.Character) (keys []leaf) {
	s, own := settings.New(c, p.Env, p.Catalog.All()...), settings.New(c, nil)
	all, _ := s.Export()
	for name, value := range all {
		if key := (leaf{path: []string{name}, value: value}); s.IsSecret(name) && key.text() != own.Get(name).String() {
			keys = append(keys, key)
		}
	}
	return keys
}
