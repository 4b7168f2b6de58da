package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/agent"
)

// tools puts each case to the model twice: with nothing but its functions, and
// through an agent that has them as actions.
func tools(ctx context.Context, folder string) error {
	var bare, inside tally
	for _, category := range []string{"simple_python", "multiple", "parallel", "irrelevance"} {
		cases, err := readCases(folder, category)
		if err != nil {
			return err
		}
		for i := *first; i < len(cases); i += *every {
			alone, inAgent, err := try(ctx, cases[i])
			if err != nil {
				return err
			}
			bare.add(alone)
			inside.add(inAgent)
			fmt.Println(cases[i].ID, "bare:", alone, "agent:", inAgent)
		}
	}
	fmt.Printf("\nright calls: %s (the bare model: %s)\n", inside, bare)
	return nil
}

func try(ctx context.Context, c testCase) (bare, inAgent bool, err error) {
	var (
		functions []elizago.Tool
		actions   []elizago.Action
		made      []elizago.Call
	)
	for _, f := range c.Functions {
		tool := f.tool()
		functions = append(functions, tool)
		actions = append(actions, elizago.Action{Name: tool.Name, Description: tool.Description, Schema: tool.Schema,
			Handler: func(ctx context.Context, turn *elizago.Turn, args json.RawMessage) (elizago.Result, error) {
				made = append(made, elizago.Call{Action: tool.Name, Args: args})
				return elizago.Result{}, turn.Say(ctx, "Done.")
			}})
	}
	err = withAgent(ctx, assistant, elizago.Plugin{Name: "case", Actions: actions}, func(a *agent.Agent) error {
		question := c.Question[0][0].Content
		outcome, _ := a.Ask(ctx, "Sam", question) // A turn that fails says nothing, which is wrong.
		inAgent = outcome.Text() != "" && c.accepts(made)

		response, err := a.UseModel(ctx, elizago.TextLarge, elizago.ModelRequest{Prompt: question, Tools: functions})
		var calls []elizago.Call
		for _, call := range response.ToolCalls {
			calls = append(calls, elizago.Call{Action: call.Name, Args: json.RawMessage(call.Arguments)})
		}
		bare = err == nil && c.accepts(calls)
		return nil
	})
	return bare, inAgent, err
}
