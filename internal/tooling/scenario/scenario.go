// Package scenario reads conversations that are written in YAML, and holds an agent to them.
package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/disk"
)

// Scenario is a conversation, with what should happen in it.
type Scenario struct {
	Name, File string
	// Character is the path of a file, or "".
	Character string
	Settings  map[string]string
	turns     []turn
}

type turn struct {
	line    int
	user    string
	answers []answer
	status  elizago.Status
	// actions is nil if any may run.
	actions       []action
	reply, prompt *check
}

// answer is what the scripted model does with one request.
type answer struct {
	say, call, failure string
	args               map[string]any
}

type action struct {
	name            string
	args            map[string]any
	result, failure *check
}

// check is what a text must be like.
type check struct {
	equals             *string
	contains, excludes []string
	matches            *regexp.Regexp
}

const maxFileBytes = 4 << 20

// Read returns the scenarios of a file. An error names the line of each mistake.
func Read(path string) ([]Scenario, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d bytes; split it", path, maxFileBytes)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var scenarios []Scenario
	r, decoder := &reader{file: path}, yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
			line, remedy := fault.Mark.Line, "indent with spaces, and put odd text in quotes"
			if line == 0 { // A fault in the encoding has only an offset.
				line, remedy = 1+bytes.Count(data[:min(fault.Mark.Index, len(data))], []byte("\n")), "save it as UTF-8"
			}
			return nil, fmt.Errorf("%s:%d: this is not YAML: %s; %s", path, line, fault.Message, remedy)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			scenarios = append(scenarios, r.scenario(document.Content[0], len(scenarios)))
		}
	}
	if len(scenarios) == 0 {
		return nil, fmt.Errorf("%s:1: the file has no scenario; give it turns, or remove it", path)
	}
	return scenarios, errors.Join(r.mistakes...)
}

func (r *reader) scenario(node *yaml.Node, earlier int) Scenario {
	s := Scenario{File: r.file, Name: strings.TrimSuffix(filepath.Base(r.file), filepath.Ext(r.file)), Settings: map[string]string{}}
	if earlier > 0 {
		s.Name += fmt.Sprintf(" #%d", earlier+1)
	}
	r.object(node, "a scenario", "turns", fields{
		"name":      func(n *yaml.Node) { s.Name = r.words(n) },
		"character": func(n *yaml.Node) { s.Character = disk.From(filepath.Dir(r.file), r.words(n)) },
		"settings": func(n *yaml.Node) {
			for key, value := range r.pairs(n, "settings") {
				s.Settings[key.Value] = r.text(value)
			}
		},
		"turns": func(n *yaml.Node) {
			s.turns = list(r, n, r.turn)
			if n.Kind == yaml.SequenceNode && len(s.turns) == 0 {
				r.mistake(n, "a scenario needs at least one turn")
			}
		},
	})
	return s
}

func (r *reader) turn(node *yaml.Node) turn {
	t := turn{line: node.Line, status: elizago.StatusCompleted}
	expectations := fields{
		"status": func(n *yaml.Node) {
			t.status = elizago.Status(r.text(n))
			if !slices.Contains([]elizago.Status{elizago.StatusCompleted, elizago.StatusIgnored, elizago.StatusFailed, elizago.StatusAwaitingApproval}, t.status) {
				r.mistake(n, "the status is completed, ignored, failed or awaiting_approval, not %q", t.status)
			}
		},
		"actions": func(n *yaml.Node) { t.actions = list(r, n, r.action) },
		"reply":   func(n *yaml.Node) { t.reply = r.check(n) },
		"prompt":  func(n *yaml.Node) { t.prompt = r.check(n) },
	}
	r.object(node, "a turn", "user", fields{
		"user":   func(n *yaml.Node) { t.user = r.words(n) },
		"model":  func(n *yaml.Node) { t.answers = list(r, n, r.answer) },
		"expect": func(n *yaml.Node) { r.object(n, "expect", "", expectations) },
	})
	return t
}

func (r *reader) answer(node *yaml.Node) (a answer) {
	valid := r.object(node, "an answer", "", fields{
		"say":   func(n *yaml.Node) { a.say = r.words(n) },
		"call":  func(n *yaml.Node) { a.call = r.words(n) },
		"args":  func(n *yaml.Node) { a.args = r.arguments(n) },
		"error": func(n *yaml.Node) { a.failure = r.words(n) },
	})
	switch {
	case !valid:
	case a.args != nil && a.call == "":
		r.mistake(node, "args belong to a call; name the action")
	case (a.say+a.call == "") == (a.failure == ""):
		r.mistake(node, "an answer has say, call or both, or else error")
	}
	return a
}

func (r *reader) action(node *yaml.Node) (a action) {
	if node.Kind == yaml.ScalarNode {
		return action{name: r.words(node)}
	}
	r.object(node, "an action", "name", fields{
		"name":   func(n *yaml.Node) { a.name = r.words(n) },
		"args":   func(n *yaml.Node) { a.args = r.arguments(n) },
		"result": func(n *yaml.Node) { a.result = r.check(n) },
		"error":  func(n *yaml.Node) { a.failure = r.check(n) },
	})
	return a
}

func (r *reader) check(node *yaml.Node) *check {
	c := &check{}
	if node.Kind == yaml.ScalarNode {
		c.contains = r.fragments(node)
		return c
	}
	valid := r.object(node, "a check", "", fields{
		"equals":   func(n *yaml.Node) { c.equals = new(r.text(n)) },
		"contains": func(n *yaml.Node) { c.contains = r.fragments(n) },
		"excludes": func(n *yaml.Node) { c.excludes = r.fragments(n) },
		"matches": func(n *yaml.Node) {
			var err error
			c.matches, err = regexp.Compile(r.words(n))
			if err != nil {
				r.mistake(n, "%v", err)
			}
		},
	})
	if valid && c.equals == nil && c.matches == nil && len(c.contains)+len(c.excludes) == 0 {
		r.mistake(node, "this checks nothing; give it equals, contains, excludes or matches")
	}
	return c
}

func (r *reader) fragments(node *yaml.Node) []string {
	if node.Kind == yaml.SequenceNode {
		return list(r, node, r.words)
	}
	return []string{r.words(node)}
}
