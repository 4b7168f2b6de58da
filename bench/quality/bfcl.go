package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

// testCase is a line of one of the leaderboard's files, with the line of its answers.
type testCase struct {
	ID        string
	Question  [][]struct{ Content string }
	Functions []function `json:"function"`
	// Calls gives, for each call that is expected, its name and the values that each argument may have.
	Calls []map[string]map[string][]any `json:"ground_truth"`
}

type function struct {
	Name, Description string
	Parameters        json.RawMessage
}

func readCases(folder, category string) ([]testCase, error) {
	name := "BFCL_v4_" + category + ".json"
	paths := []string{filepath.Join(folder, name), filepath.Join(folder, "possible_answer", name)}
	if category == "irrelevance" { // No call is expected.
		paths = paths[:1]
	}
	var cases []testCase
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for i, line := range bytes.Split(bytes.TrimSpace(file), []byte("\n")) {
			if i == len(cases) {
				cases = append(cases, testCase{})
			}
			if err := json.Unmarshal(line, &cases[i]); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
		}
	}
	return cases, nil
}

// The leaderboard names types as Python does.
var pythonTypes = strings.NewReplacer(
	`"type": "dict"`, `"type": "object"`, `"type": "float"`, `"type": "number"`, `"type": "tuple"`, `"type": "array"`, `"type": "any"`, `"type": "string"`)

func (f function) tool() elizago.Tool {
	return elizago.Tool{Name: actionName(f.Name), Description: f.Description, Schema: json.RawMessage(pythonTypes.Replace(string(f.Parameters)))}
}

func actionName(function string) string {
	return strings.ToUpper(strings.ReplaceAll(function, ".", "_"))
}

// accepts reports whether the calls are the expected ones, in any order.
func (c testCase) accepts(calls []elizago.Call) bool {
	for _, expected := range c.Calls {
		for name, allowed := range expected {
			if !slices.ContainsFunc(calls, func(call elizago.Call) bool {
				var args map[string]any
				return call.Action == actionName(name) && json.Unmarshal(call.Args, &args) == nil && fits(args, allowed)
			}) {
				return false
			}
		}
	}
	return len(calls) == len(c.Calls)
}

// fits follows the leaderboard, where an argument that may be "" may be left out.
func fits(args map[string]any, allowed map[string][]any) bool {
	for name, value := range args {
		if !slices.ContainsFunc(allowed[name], func(choice any) bool { return same(value, choice) }) {
			return false
		}
	}
	for name, choices := range allowed {
		if _, given := args[name]; !given && !slices.ContainsFunc(choices, func(choice any) bool { return choice == "" }) {
			return false
		}
	}
	return true
}

// ignored is what the leaderboard disregards in a text, beside case.
var ignored = regexp.MustCompile(`[ ,./_*^-]`)

func same(value, choice any) bool {
	switch value := value.(type) {
	case string:
		text, ok := choice.(string)
		return ok && strings.EqualFold(ignored.ReplaceAllString(value, ""), ignored.ReplaceAllString(text, ""))
	case []any:
		list, ok := choice.([]any)
		return ok && slices.EqualFunc(value, list, same)
	case map[string]any:
		fields, ok := choice.(map[string]any)
		allowed := map[string][]any{}
		for name, choices := range fields {
			allowed[name], _ = choices.([]any)
		}
		return ok && fits(value, allowed)
	}
	return reflect.DeepEqual(value, choice)
}
