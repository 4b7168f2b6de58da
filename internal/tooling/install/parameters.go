package install

import (
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// askFor gets the required parameters that one of the agents has no value for.
func (c *change) askFor(parameters []elizago.Parameter) (err error) {
	for _, parameter := range parameters {
		name := parameter.Name
		lacks := func(agent elizago.Character) bool { return !settings.New(agent, c.Env).Get(name).IsSet() }
		if !parameter.Required || parameter.Default != "" || !slices.ContainsFunc(c.agents, lacks) || slices.Contains(c.unanswered, name) {
			continue
		}
		parameter = printable(parameter)
		// Many manifests leave a key unmarked.
		parameter.Sensitive = parameter.Sensitive || settings.New(c.agents[0], nil).IsSecret(name)
		value := ""
		if c.Ask != nil {
			if value, err = c.Ask(parameter); err != nil {
				return err
			}
		}
		if value == "" {
			c.unanswered = append(c.unanswered, name)
			c.warn("%[1]s is required, and has no value; run elizago env set %[1]s", parameter.Name)
			continue
		}
		c.Env[name], c.answers[name] = value, &value
		c.pass("Set %s in %s", parameter.Name, envfile.Name)
	}
	return nil
}

func printable(parameter elizago.Parameter) elizago.Parameter {
	parameter.Name, parameter.Description, parameter.Default = ui.Line(parameter.Name), ui.Line(parameter.Description), ui.Line(parameter.Default)
	return parameter
}
