package modelapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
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

// Parameters declares the settings.
func Parameters(settings ...Setting) []elizago.Parameter {
	var parameters []elizago.Parameter
	for _, s := range settings {
		if s.Name == "" {
			continue
		}
		description := s.About
		switch {
		case s.Alias != "" && s.Default != "":
			description += fmt.Sprintf(" Default: %s, or else %s", s.Alias, s.Default)
		case s.Alias != "" || s.Default != "":
			description += " Default: " + cmp.Or(s.Alias, s.Default)
		}
		parameters = append(parameters, elizago.Parameter{Name: s.Name, Description: description, Sensitive: s.Sensitive})
	}
	return parameters
}

// Init returns a plugin's Init, which registers the models that build makes,
// unless build came upon a bad setting.
func Init(build func(*Settings, *slog.Logger) []elizago.Model) func(context.Context, elizago.Runtime, map[string]string) error {
	return func(ctx context.Context, rt elizago.Runtime, _ map[string]string) error {
		settings := &Settings{Lookup: func(name string) string { return rt.Setting(name).String() }, Character: rt.Character().Settings}
		var components []elizago.Component
		for _, model := range build(settings, rt.Logger()) {
			components = append(components, model)
		}
		if err := settings.Err(); err != nil || len(components) == 0 {
			return err
		}
		_, err := rt.Add(ctx, components...)
		return err
	}
}

// Settings reads an agent's settings. It collects the bad ones for [Settings.Err],
// so that they are all reported at once, and without their values, which may be secret.
type Settings struct {
	Lookup func(name string) string
	// Character holds those that come from the character.
	Character map[string]any
	problems  []string
}

// Err describes the bad settings among those read so far.
func (s *Settings) Err() error {
	if len(s.problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(s.problems, "\n"))
}

// IsSet reports whether the operator gave the setting a value.
func (s *Settings) IsSet(setting Setting) bool { return s.chosen(setting) != "" }

// Text returns the setting's value, or its default.
func (s *Settings) Text(setting Setting) string { return cmp.Or(s.chosen(setting), setting.Default) }

// Model returns the name of a model, or "" if there is none or it is turned off.
func (s *Settings) Model(setting Setting) string {
	if name := s.Text(setting); !strings.EqualFold(name, "none") {
		return name
	}
	return ""
}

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

// URL returns an HTTP address, which is empty if the setting is bad.
func (s *Settings) URL(setting Setting) *url.URL {
	address, err := url.Parse(s.Text(setting))
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		s.reject(setting, "a URL that begins with http:// or https://")
		return &url.URL{}
	}
	address.Path = strings.TrimRight(address.Path, "/")
	return address
}

func (s *Settings) chosen(setting Setting) string {
	for _, name := range []string{setting.Name, setting.Alias} {
		if name == "" {
			continue
		}
		if value := strings.TrimSpace(s.Lookup(name)); value != "" {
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
