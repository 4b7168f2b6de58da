package trust

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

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
