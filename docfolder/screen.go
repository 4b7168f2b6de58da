package docfolder

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Screen returns the reason, if its content gives one, to pass over a file that was found in a folder.
// It knows what is evident, and is no search for every secret.
func Screen(name string, data []byte) string {
	extension := strings.ToLower(path.Ext(name))
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		data = bytes.ReplaceAll(data[2:], []byte{0}, nil) // What is looked for is ASCII.
	}
	isJSON := strings.HasPrefix(extension, ".json")
	isSettings := isJSON || slices.Contains(settingsExtensions, extension)
	switch {
	case isJSON && isCharacter(data):
		return reasonCharacter
	case privateKey.isIn(data):
		return "it holds a private key"
	case isSettings && hasAny(bytes.ToLower(data), secretSettings), isJSON && walletKey.Match(data):
		return reasonCredentials
	case !proseName.MatchString(extension) && hasAny(data, vendorKeys):
		return reasonCredentials
	case slices.Contains(scriptExtensions, extension) && len(data)/(bytes.Count(data, []byte("\n"))+1) > maxMeanLine:
		return reasonMinified
	}
	return ""
}

// maxMeanLine is far more bytes than people put on a line of code.
const maxMeanLine = 500

var (
	settingsExtensions = []string{".yaml", ".yml", ".toml", ".ini", ".conf", ".cfg", ".properties"}
	scriptExtensions   = []string{".js", ".mjs", ".cjs", ".css"}

	// A manual may show the first line of a key, but not the rest.
	privateKey = newSign("PRIVATE KEY", `( BLOCK)?-----(\s|\\[rn]|[\w-]+: .*\n)*[A-Za-z0-9+/]{40}`)
	// walletKey is a Solana key pair: 64 bytes, as numbers.
	walletKey = regexp.MustCompile(`^\s*\[(\s*\d{1,3}\s*,){63}\s*\d{1,3}\s*\]\s*$`)

	// secretSettings are in lower case. A value needs a digit, which "your-key-here" and "${KEY}" lack.
	secretSettings = []sign{
		newSign("password", assigned+`[^\s"'$<{]{3,}\d`), newSign("secret", assigned+longValue), newSign("token", assigned+notAddress),
		newSign("api_key", assigned+longValue), newSign("apikey", assigned+longValue), newSign("api-key", assigned+longValue),
		newSign("secret_key", assigned+longValue), newSign("access_key", assigned+longValue),
		newSign("private_key", assigned+longValue), newSign("privatekey", assigned+longValue),
		newSign(`"type"`, `\s*:\s*"(service_account|authorized_user)"`), newSign("kind: secret", `\r?\n`),
		newSign("client-key-data", assigned), newSign(`"kdfparams"`, assigned),
	}
	vendorKeys = []sign{
		newSign("sk-ant-", keyBody), newSign("sk-proj-", keyBody), newSign("sk_live_", keyBody),
		newSign("ghp_", keyBody), newSign("github_pat_", keyBody), newSign("xoxb-", keyBody),
	}
)

const (
	assigned  = `["']?[ \t]*[:=][ \t]*["']?`
	longValue = `[\w+/-]{11,}\d`
	// notAddress is a long value, but not the address of a coin, which starts with 0x.
	notAddress = `([a-z1-9_]|0[^x])[\w+/.:-]{14,}\d`
	keyBody    = `[\w-]{15,}\d`
)

// sign is a word and what follows it. Looking for the word first is a hundred times quicker than one expression.
type sign struct {
	word []byte
	rest *regexp.Regexp
}

func newSign(word, rest string) sign { return sign{[]byte(word), regexp.MustCompile("^" + rest)} }

// signBytes is how far after its word a sign is looked for.
const signBytes = 256

func (s sign) isIn(data []byte) bool {
	for found := true; found; {
		if _, data, found = bytes.Cut(data, s.word); found && s.rest.Match(data[:min(len(data), signBytes)]) {
			return true
		}
	}
	return false
}

func hasAny(data []byte, signs []sign) bool {
	return slices.ContainsFunc(signs, func(s sign) bool { return s.isIn(data) })
}

// maxCharacterBytes is the size of the largest character file that can be loaded.
const maxCharacterBytes = 8 << 20

var characterKeys = []string{"bio", "system", "secrets", "settings", "plugins", "knowledge", "lore", "messageExamples", "modelProvider"}

func isCharacter(data []byte) bool {
	mentions := func(key string) bool { return bytes.Contains(data, []byte(`"`+key+`"`)) }
	if len(data) > maxCharacterBytes || !mentions("name") || !slices.ContainsFunc(characterKeys, mentions) {
		return false
	}
	// The parser of comments has no limit on depth.
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) < maxBrackets {
		data, _ = hujson.Standardize(bytes.Clone(bytes.TrimPrefix(data, []byte("\ufeff")))) // If it is broken, so is what this returns.
	}
	if !json.Valid(data) {
		return true // It may be one that is being edited.
	}
	var members map[string]json.RawMessage
	has := func(key string) bool { return members[key] != nil }
	return json.Unmarshal(data, &members) == nil && has("name") && slices.ContainsFunc(characterKeys, has)
}

const maxBrackets = 10_000
