package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/agent"
)

// talk reads lines of three fields, with tabs between them: a message, the action that it
// calls for, and a pattern that a good reply has. The last two may be left out.
func talk(ctx context.Context, path string) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var plain, requests, right, bare tally
	for line := range strings.Lines(strings.TrimSpace(string(file))) {
		fields := strings.Split(strings.TrimSpace(line)+"\t\t", "\t")
		message, action := fields[0], cmp.Or(fields[1], "REPLY")
		good, err := regexp.Compile("(?i)" + fields[2])
		if err != nil {
			return fmt.Errorf("the pattern for %q: %w", message, err)
		}
		err = withAgent(ctx, assistant, elizago.Plugin{Name: "case"}, func(a *agent.Agent) error {
			outcome, _ := a.Ask(ctx, "Sam", message) // A turn that fails counts as wrong.
			var ran []string
			for _, step := range outcome.Steps {
				if step.Error == "" {
					ran = append(ran, step.Action)
				}
			}
			fmt.Printf("%q %v %.140q\n", message, ran, outcome.Text())
			if action != "REPLY" {
				requests.add(slices.Contains(ran, action))
				return nil
			}
			plain.add(slices.Equal(ran, []string{"REPLY"}) && !strings.Contains(strings.ToLower(outcome.Text()), strings.ToLower(message)))
			if fields[2] == "" {
				return nil
			}
			alone, err := a.UseModel(ctx, elizago.TextLarge, elizago.ModelRequest{Prompt: message})
			right.add(good.MatchString(outcome.Text()))
			bare.add(good.MatchString(alone.Text))
			return err
		})
		if err != nil {
			return err
		}
	}
	fmt.Printf("\nplain answers: %s\nright answers: %s (the bare model: %s)\nrequests carried out: %s\n", plain, right, bare, requests)
	return nil
}

type tally struct{ passed, all int }

func (t *tally) add(passed bool) {
	t.all++
	if passed {
		t.passed++
	}
}

func (t tally) String() string { return fmt.Sprintf("%d of %d", t.passed, t.all) }
