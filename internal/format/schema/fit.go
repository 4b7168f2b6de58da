package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Checker fits arguments to one schema. A nil Checker takes any object.
type Checker struct {
	root *jsonschema.Schema
	// validators has a *jsonschema.Resolved for the root, and for each schema in it that was needed alone.
	validators sync.Map
}

// Compile prepares a schema for use. An empty one gives a nil Checker. It fails only
// for what is not JSON: a constraint that is malformed, or beyond the validator, goes unchecked.
func Compile(source json.RawMessage) (*Checker, error) {
	if len(source) == 0 {
		return nil, nil
	}
	if !json.Valid(source) {
		return nil, errors.New("it is not JSON")
	}
	c := &Checker{}
	repaired, err := jsonx.Marshal(repair(jsonx.Decode(source)))
	if err != nil || json.Unmarshal(repaired, &c.root) != nil {
		return nil, nil // Such as for a number that no float holds.
	}
	return c, nil
}

// Fit converts args to the types that the schema declares, fills in defaults,
// and checks the result. Undeclared properties pass through, and numbers keep
// every digit.
func (c *Checker) Fit(args json.RawMessage) (json.RawMessage, error) {
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	object, ok := jsonx.Decode(args).(map[string]any)
	if !ok {
		return nil, errors.New("the arguments are not a JSON object")
	}
	if c == nil {
		return jsonx.Marshal(object)
	}
	fitted, err := c.fit(object)
	if err != nil {
		return nil, fmt.Errorf("invalid arguments: %w", err)
	}
	return fitted, nil
}

// Conform is Fit for a document of any type.
func (c *Checker) Conform(doc json.RawMessage) (json.RawMessage, error) {
	if c == nil {
		return doc, nil
	}
	return c.fit(jsonx.Decode(doc))
}

func (c *Checker) fit(value any) (json.RawMessage, error) {
	fitter := coercer{Checker: c}
	value = fitter.value(value, c.root)
	if err := c.validate(value, c.root); err != nil {
		return nil, explainUnion(err, fitter.mismatch)
	}
	return jsonx.Marshal(value)
}

// validate checks a value against the root, or against a schema inside it.
func (c *Checker) validate(value any, s *jsonschema.Schema) error {
	validator, known := c.validators.Load(s)
	if !known {
		whole := *s
		whole.Defs = c.root.Defs
		resolved, err := whole.Resolve(nil)
		if err != nil {
			return err
		}
		validator, _ = c.validators.LoadOrStore(s, resolved)
	}
	// The validator takes float64 for a number, not json.Number.
	var plain any
	doc, err := jsonx.Marshal(value)
	if err == nil {
		err = json.Unmarshal(doc, &plain)
	}
	if err != nil {
		return err
	}
	if err := validator.(*jsonschema.Resolved).Validate(plain); err != nil {
		return errors.New(validatorNoise.ReplaceAllString(err.Error(), ""))
	}
	return nil
}

var validatorNoise = regexp.MustCompile(`validating root: |validating |/properties/`)

// explainUnion replaces the validator's words about a union, from which a model could not mend its call.
func explainUnion(err, mismatch error) error {
	if place, _, ok := strings.Cut(err.Error(), "oneOf: validated against both"); ok {
		return errors.New(place + "it fits more than one of the options; give the properties of only one")
	}
	for _, words := range []string{"oneOf: did not validate", "anyOf: did not validate"} {
		if place, _, ok := strings.Cut(err.Error(), words); ok && mismatch != nil {
			return fmt.Errorf("%s%w", place, mismatch)
		}
	}
	return err
}

// checkers are shared, as agents mostly have the same actions, and their compiled schemas would be half of an agent's memory.
var checkers, _ = lru.New[string, *Checker](256) // The size is positive.

// Cached is [Compile] for a schema that is likely to come again.
func Cached(source json.RawMessage) (*Checker, error) {
	if checker, known := checkers.Get(string(source)); known {
		return checker, nil
	}
	checker, err := Compile(source)
	if err == nil {
		checkers.Add(string(source), checker)
	}
	return checker, err
}
