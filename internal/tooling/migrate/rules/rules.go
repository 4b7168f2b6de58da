// Package rules rewrites a 0.x plugin's code for 1.x. Each file holds the rules of one subject, and testdata the cases of each rule.
//
// All rules see the code as it was read, in one pass, and their edits nest.
package rules

import (
	"fmt"
	"path"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// rewrites edit a file, and report what they have to leave.
var rewrites = []func(*code.File){
	coreModule, movedExports, defaultExport, defaultFactory, extendedTypes,
	modelClasses, generateText, embeddings, prompts,
	stateRefresh, stateExtras, stateLiterals, stateMembers,
	handlerResults, handlerParams, handlerOptions, handlerCalls, actionClasses, callbacks,
	examples, evaluatorExamples, contentActions, mediaTypes,
	providerResults, providerCalls,
	serviceTypes, serviceClasses, serviceLists, imageDescriptions,
	getSetting, environmentSettings, characterSecrets, characterSettings,
	entityIDs, memoryManagers, databaseAdapter, goals, connections, caches, loggerCalls, loggerCallbacks,
}

// reviews only report, and hold for migrated code as well.
var reviews = []func(*code.File){actionNames, goneExports, goneMembers, unreadSyntax}

// An Outcome is what the rules made of a project.
type Outcome struct {
	// Files are the changed and the new sources, by path.
	Files    map[string]string
	Findings []code.Finding
}

// Apply runs every rule, and then carries out all edits to p's files. It can be called once.
func Apply(p *code.Project) (Outcome, error) {
	askModel(p)
	providerNames(p)
	for _, f := range p.Files {
		if isCompatModule(f.Source) {
			continue
		}
		for _, rule := range slices.Concat(rewrites, reviews) {
			rule(f)
		}
	}
	outcome := Outcome{Files: map[string]string{}}
	module := compatPath(p)
	var helpers []string
	for _, f := range p.Files {
		text, findings := f.Finish(module)
		outcome.Findings = append(outcome.Findings, findings...)
		if text == f.Source {
			continue
		}
		if err := code.Check(f.Path, text); err != nil && code.Check(f.Path, f.Source) == nil {
			return Outcome{}, fmt.Errorf("a rule broke the code, which is a fault of elizago; please report it: %w", err)
		}
		outcome.Files[f.Path] = text
		helpers = append(helpers, f.Helpers()...)
	}
	outcome.Findings = code.Sorted(outcome.Findings)
	if len(helpers) == 0 {
		return outcome, nil
	}
	var err error
	outcome.Files[module+".ts"], err = compatSource(helpers)
	return outcome, err
}

// Review reports what is left to do by hand in code that is already migrated.
func Review(p *code.Project) []code.Finding {
	var findings []code.Finding
	for _, f := range p.Files {
		for _, rule := range reviews {
			rule(f)
		}
		findings = append(findings, f.Findings()...)
	}
	return code.Sorted(findings)
}

// compatPath returns an unused path beside the entry, without its extension.
func compatPath(p *code.Project) string {
	first := path.Join(path.Dir(p.Entry), "compat")
	module := first
	for n := 2; p.Has(module); n++ {
		module = fmt.Sprint(first, n)
	}
	return module
}
