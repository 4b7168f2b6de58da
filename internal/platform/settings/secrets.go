package settings

import (
	"encoding/base64"
	"net/url"
	"regexp"

	"github.com/elizago/elizago"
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
func Masked(character elizago.Character, plugins ...elizago.Plugin) elizago.Character {
	s := New(character, nil, plugins...)
	character.Secrets = s.secrets
	for name, value := range s.secrets {
		if value != "" {
			character.Secrets[name] = secret.Mask
		}
	}
	character.Settings, _ = s.mask("", s.character).(map[string]any)
	character.Extra, _ = s.mask("", jsonx.Clone(character.Extra)).(map[string]any)
	return character
}

// mask changes objects and arrays in place.
func (s *Settings) mask(name string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			value[name] = s.mask(name, inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = s.mask(name, inner)
		}
	case string:
		if value != "" && s.IsSecret(name) {
			return secret.Mask
		}
		if address, err := url.Parse(value); err == nil && address.User != nil {
			return address.Redacted()
		}
	}
	return value
}
