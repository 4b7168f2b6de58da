package modelapi

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
)

// Setting describes one setting of a model plugin. The zero Setting is one that
// the vendor does not have: it is never declared, and never set.
type Setting struct {
	Name string
	// Alias is read when Name is unset.
	Alias string
	// Default stays out of [elizago.Parameter], where it would hide Alias and
	// make the setting look chosen.
	Default   string
	About     string
	Sensitive bool
}

func (s Setting) names() []string {
	return slices.DeleteFunc([]string{s.Name, s.Alias}, func(name string) bool { return name == "" })
}

func (s Setting) parameter() elizago.Parameter {
	description := s.About
	switch {
	case s.Alias != "" && s.Default != "":
		description += fmt.Sprintf(" Default: %s, or else %s", s.Alias, s.Default)
	case s.Alias != "" || s.Default != "":
		description += " Default: " + cmp.Or(s.Alias, s.Default)
	}
	return elizago.Parameter{Name: s.Name, Description: description, Sensitive: s.Sensitive}
}

// Settings reads one agent's settings, during [Vendor.Models]. It collects the bad
// ones, so that they are all reported at once, and without their values, which may be secret.
type Settings struct {
	rt       elizago.Runtime
	problems []string
}

// Logger returns the agent's logger.
func (s *Settings) Logger() *slog.Logger { return s.rt.Logger() }

// IsSet reports whether the operator gave the setting a value.
func (s *Settings) IsSet(setting Setting) bool { return s.chosen(setting) != "" }

// Text returns the setting's value, or its default.
func (s *Settings) Text(setting Setting) string { return cmp.Or(s.chosen(setting), setting.Default) }

// Header returns a value that can be sent in an HTTP header.
func (s *Settings) Header(setting Setting) string {
	text := s.Text(setting)
	if strings.ContainsFunc(text, unicode.IsControl) {
		s.reject(setting, "one line of text")
	}
	return text
}

// Word returns one of the words, in lower case, or "" if the setting has no value.
func (s *Settings) Word(setting Setting, words ...string) string {
	word := strings.ToLower(s.Text(setting))
	if word != "" && !slices.Contains(words, word) {
		s.reject(setting, "one of "+strings.Join(words, ", "))
	}
	return word
}

// Count returns a positive number, or 0 if the setting has no value.
func (s *Settings) Count(setting Setting) int {
	text := s.Text(setting)
	count, err := strconv.Atoi(text)
	if text != "" && (err != nil || count < 1) {
		s.reject(setting, "a whole number above zero")
	}
	return count
}

// Server returns the API at an address. It is for the caller to put the key into a header.
func (s *Settings) Server(baseURL, key Setting) Server {
	address, err := url.Parse(s.Text(baseURL))
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		s.reject(baseURL, "a URL that begins with http:// or https://")
		address = &url.URL{}
	}
	address.Path = strings.TrimRight(address.Path, "/")
	own, err := url.Parse(baseURL.Default)
	official := err == nil && own.Host != "" && strings.HasSuffix("."+strings.ToLower(address.Hostname()), "."+own.Hostname())
	return Server{URL: address, Header: http.Header{}, Official: official, URLSetting: baseURL.Name, KeySetting: key.Name}
}

func (s *Settings) chosen(setting Setting) string {
	for _, name := range setting.names() {
		if value := strings.TrimSpace(s.rt.Setting(name).String()); value != "" {
			return value
		}
	}
	return ""
}

func (s *Settings) reject(setting Setting, want string) {
	name := setting.Name
	if setting.Alias != "" {
		name += " (or " + setting.Alias + ")"
	}
	if problem := fmt.Sprintf("setting %s must be %s", name, want); !slices.Contains(s.problems, problem) {
		s.problems = append(s.problems, problem)
	}
}
