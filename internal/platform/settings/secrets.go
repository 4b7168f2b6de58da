package settings

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
)

var secretName = regexp.MustCompile(`(?i)secret|passw|passphrase|mnemonic|credential|authorization|(key|token|salt)$`)

// IsSecret reports whether a setting is declared or named as a secret.
func (s *Settings) IsSecret(name string) bool {
	return s.parameters[name].Sensitive || secretName.MatchString(name)
}

// Teach gives the redactor every value that is filed, declared or named as a secret.
func (s *Settings) Teach(redactor *secret.Redactor) {
	for name, value := range s.secrets {
		redactor.AddNamed(name, value)
		s.teach(redactor, "", value)
	}
	for name, parameter := range s.parameters {
		if parameter.Sensitive {
			redactor.Add(s.Get(name).String())
			eachLeaf(lookup(s.character, name), func(leaf any) any {
				redactor.Add(elizago.Setting{Value: leaf}.String())
				return leaf
			})
		}
	}
	for name, value := range s.env {
		s.teach(redactor, name, value)
	}
	s.teach(redactor, "", s.character)
}

func (s *Settings) teach(redactor *secret.Redactor, name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			s.teach(redactor, name, inner)
		}
	case []any:
		for _, inner := range value {
			s.teach(redactor, name, inner)
		}
	case string:
		if s.IsSecret(name) {
			redactor.AddNamed(name, value)
		}
		if address, err := url.Parse(value); err == nil {
			s.teachURL(redactor, address)
		}
	}
}

// teachURL also gives the password as it is written, and as a server that echoes its headers would show it.
func (s *Settings) teachURL(redactor *secret.Redactor, address *url.URL) {
	if password, _ := address.User.Password(); password != "" {
		redactor.Add(password)
		redactor.Add(address.User.String())
		redactor.Add(base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password)))
	}
	for name, values := range address.Query() {
		if s.IsSecret(name) {
			redactor.Add(values[0])
		}
	}
}

// Masked returns the character as it may be shown: with the names of its
// secrets, but none of their values.
func Masked(c elizago.Character, plugins ...elizago.Plugin) elizago.Character {
	s := New(c, nil, plugins...)
	c.Secrets = s.secrets
	for name, value := range s.secrets {
		if value != "" {
			c.Secrets[name] = secret.Mask
		}
	}
	c.Settings, _ = s.mask("", "", s.character).(map[string]any)
	c.Extra, _ = s.mask("", "", jsonx.Clone(c.Extra)).(map[string]any)
	return c
}

// mask changes objects and arrays in place. Path has the names that lead to a value, with dots between, and name is the last.
func (s *Settings) mask(path, name string, value any) any {
	if s.parameters[name].Sensitive || s.parameters[path].Sensitive || isFiledAsSecret(name, value) {
		return eachLeaf(value, func(any) any { return secret.Mask })
	}
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			value[name] = s.mask(strings.TrimPrefix(path+"."+name, "."), name, inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = s.mask(path, name, inner)
		}
	case string:
		if value != "" && s.IsSecret(name) {
			return secret.Mask
		}
		return MaskedURL(value)
	}
	return value
}

// isFiledAsSecret reports whether a value is an object that was meant to be the character's secrets.
func isFiledAsSecret(name string, value any) bool {
	_, isObject := value.(map[string]any)
	return isObject && character.IsMisspeltSecrets(name)
}

// eachLeaf replaces, in place, the texts and numbers at any depth of a value. A switch or an empty text is no secret.
func eachLeaf(value any, replace func(leaf any) any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			value[name] = eachLeaf(inner, replace)
		}
	case []any:
		for i, inner := range value {
			value[i] = eachLeaf(inner, replace)
		}
	case nil, bool:
	default:
		if value != "" {
			return replace(value)
		}
	}
	return value
}

// MaskedURL hides the password of a URL, and the values in its query that are named as secrets. Other text stays as it is.
func MaskedURL(text string) string {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" && address.User == nil {
		return text
	}
	pairs, hasSecret := strings.Split(address.RawQuery, "&"), address.User != nil
	for i, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); value != "" && secretName.MatchString(name) {
			pairs[i], hasSecret = name+"=xxxxx", true
		}
	}
	if !hasSecret {
		return text
	}
	address.RawQuery = strings.Join(pairs, "&")
	return address.Redacted()
}
