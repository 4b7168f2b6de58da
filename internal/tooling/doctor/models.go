package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

// patient is an agent whose models are being checked.
type patient struct {
	*engine.Agent
	plugins []elizago.Plugin
	// silent has the providers that have let a first turn run out of time.
	silent map[string]bool
}

func (d *doctor) checkModels(ctx context.Context, agent *engine.Agent, plugins []elizago.Plugin) {
	p := patient{agent, plugins, map[string]bool{}}
	var models []elizago.Model
	for _, m := range slices.Concat(agent.Models(elizago.TextLarge), agent.Models(elizago.TextSmall)) {
		// One model often does both jobs.
		if !hasName(m) || !slices.ContainsFunc(models, func(other elizago.Model) bool { return other.Provider == m.Provider && other.Name == m.Name }) {
			models = append(models, m)
		}
	}
	if len(models) == 0 {
		d.report(Check{
			Name: "model", Status: Fail, Detail: "none is set up, so the agent answers by rule",
			Remedy: "Run elizago env set NAME, for one of " + d.Scratch.Catalog.VendorSettings() + ". A local server needs only its vendor's base URL.",
		})
		return
	}
	embedders := agent.Models(elizago.TextEmbedding)
	for _, m := range slices.Concat(models, embedders) {
		switch {
		case p.silent[m.Provider]: // A dead server would cost the whole timeout for each of its models.
			d.report(Check{Name: title(m), Status: Skip, Detail: "its server does not answer"})
		case m.Type == elizago.TextEmbedding:
			d.check(ctx, title(m), func(ctx context.Context) Check { return d.embed(ctx, p, m) })
		default:
			d.converse(ctx, p, m)
		}
	}
	if len(embedders) == 0 {
		d.report(Check{Name: "embedding", Status: Skip, Detail: "no model is set up for it, so memories are recalled by keyword alone"})
	}
}

// jobs has, for each type, its name in a title and in a setting.
var jobs = map[elizago.ModelType]string{elizago.TextLarge: "large", elizago.TextSmall: "small", elizago.TextEmbedding: "embedding"}

func title(m elizago.Model) string { return fmt.Sprintf("%s (%s)", nameOf(m), jobs[m.Type]) }

// hasName is false for a TypeScript plugin's models, which all go by the name of the plugin.
func hasName(m elizago.Model) bool { return m.Name != "" && m.Name != m.Provider }

func nameOf(m elizago.Model) string {
	if !hasName(m) {
		return m.Provider
	}
	return m.Provider + "/" + m.Name
}

func (d *doctor) embed(ctx context.Context, p patient, m elizago.Model) Check {
	ctx, cancel := d.limited(ctx)
	defer cancel()
	response, err := p.UseModel(ctx, elizago.TextEmbedding, elizago.ModelRequest{Provider: m.Provider, Inputs: []string{"A parcel is on its way."}})
	if err == nil && !slices.ContainsFunc(response.Vectors[0], func(x float32) bool { return x != 0 }) {
		err = errors.New("its vector is empty, or all zeros")
	}
	if err == nil {
		return passed("%d dimensions", len(response.Vectors[0]))
	}
	c := p.failed(m, cmp.Or(context.Cause(ctx), err))
	if name := p.setting(m, "_EMBEDDING_MODEL"); name != "" {
		c.Remedy += "\nOr do without embeddings, and recall memories by keyword alone: elizago env set " + name + " none"
	}
	return c
}

// failed leaves the model's name out of the error, as the title has it.
func (p patient) failed(m elizago.Model, err error) Check {
	c := failed(err, p.remedy(m, err))
	c.Detail = strings.TrimPrefix(c.Detail, "model "+nameOf(m)+": ")
	return c
}

// setting returns the name of the parameter of a model's plugin that has this ending, or "".
func (p patient) setting(m elizago.Model, ending string) string {
	for _, plugin := range p.plugins {
		for _, parameter := range plugin.Parameters {
			if plugin.Name == m.Provider && strings.HasSuffix(parameter.Name, ending) {
				return parameter.Name
			}
		}
	}
	return ""
}

// modelSetting names what chooses the model.
func (p patient) modelSetting(m elizago.Model) string {
	return cmp.Or(p.setting(m, "_"+strings.ToUpper(jobs[m.Type])+"_MODEL"), "the plugin's settings")
}

// remedy adds the next step to an error, which has the vendor's words and the settings that bear on it.
func (p patient) remedy(m elizago.Model, err error) string {
	failure, fromModel := errors.AsType[*elizago.ModelError](err)
	switch {
	case errors.Is(err, errTimeout):
		return "Check the server and its address. If the model is only slow, raise --timeout."
	case !fromModel:
		return "Try another model, in " + p.modelSetting(m) + "."
	case failure.Fault == elizago.FaultNoTools:
		return "Unset PLANNER, so that the agent may plan in XML."
	case failure.Fault == elizago.FaultPromptTooLong:
		return "Give the model a longer context on its server, or shorten the character."
	case failure.Status == http.StatusUnauthorized, failure.Status == http.StatusForbidden:
		return "Set a key that may use this model: elizago env set " + cmp.Or(p.setting(m, "_API_KEY"), "NAME")
	case failure.Status == http.StatusPaymentRequired, failure.Status == http.StatusTooManyRequests:
		return "Check the account's credit and its rate limits."
	case failure.Status == 0:
		return "Start the server, or correct its address. Behind a proxy, set HTTPS_PROXY."
	case failure.Fault == elizago.FaultTemporary:
		return "The fault is the server's. Look at its log or its status page, and try again."
	case failure.Status == http.StatusBadRequest && m.Type != elizago.TextEmbedding:
		return "Correct what the server objects to, or try another model in " + p.modelSetting(m) + ". If it objects to tools, set PLANNER=xml."
	}
	return "Name a model that this server offers for the job, in " + p.modelSetting(m) + "."
}
