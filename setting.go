package elizago

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Parameter declares a setting that a plugin reads.
type Parameter struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Required stops the agent from starting without a value.
	Required bool `json:"required,omitempty"`
	// Sensitive keeps the value out of prompts, replies, logs, traces and errors.
	Sensitive bool `json:"sensitive,omitempty"`
	// Default is the value when no other source has one.
	Default string `json:"default,omitempty"`
}

// Setting is the answer of [Runtime.Setting].
type Setting struct {
	Name string
	// Value is nil when the setting is unset or empty. The strings "true" and
	// "false" are booleans here, and a character's objects are map[string]any.
	Value any
}

// IsSet reports whether the setting has a value.
func (s Setting) IsSet() bool { return s.Value != nil }

// String returns the value as text, or "" if it is unset. Anything but a string
// is written as JSON.
func (s Setting) String() string {
	if text, ok := s.Value.(string); ok || s.Value == nil {
		return text
	}
	data, err := json.Marshal(s.Value)
	if err != nil {
		return fmt.Sprint(s.Value)
	}
	return string(data)
}

// Bool reports whether the value is true, yes, y, t, on, enable or 1, in any case.
func (s Setting) Bool() bool { return s.isOneOf("true", "yes", "y", "t", "on", "enable", "1") }

func (s Setting) isOneOf(words ...string) bool {
	return slices.Contains(words, strings.ToLower(strings.TrimSpace(s.String())))
}

// Decode stores the value in the variable that target points to, and leaves the
// variable alone if the setting is unset. Text from the environment is read as
// JSON when the target is a number, a list or a struct. A [time.Duration] needs
// its unit, as in 30s.
//
// The error leaves the value out, since it may be a secret.
func (s Setting) Decode(target any) error {
	if !s.IsSet() {
		return nil
	}
	text := s.String()
	switch target := target.(type) {
	case *bool:
		if !s.Bool() && !s.isOneOf("false", "no", "n", "f", "off", "disable", "0") {
			return fmt.Errorf("setting %s must be true or false", s.Name)
		}
		*target = s.Bool()
		return nil
	case *time.Duration:
		duration, err := time.ParseDuration(strings.TrimSpace(text))
		if err != nil {
			return fmt.Errorf("setting %s must be a duration with its unit, such as 30s", s.Name)
		}
		*target = duration
		return nil
	}
	quoted, _ := json.Marshal(text) // A string always encodes.
	if json.Unmarshal(quoted, target) == nil || json.Unmarshal([]byte(text), target) == nil {
		return nil
	}
	return fmt.Errorf("setting %s must be %s", s.Name, describeType(reflect.TypeOf(target)))
}

func describeType(t reflect.Type) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return "a whole number"
	case zero.CanFloat():
		return "a number"
	}
	return "JSON that fits " + t.String()
}
