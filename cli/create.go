package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/tooling/scaffold"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// The first of each is the default.
var (
	createTypes     = []string{string(scaffold.Plugin), string(scaffold.Project), string(scaffold.Agent)}
	createLanguages = []string{string(manifest.Go), string(manifest.TypeScript)}
)

type createFlags struct {
	available                    catalog.Catalog
	path, kind, language, module string
	yes, noInstall               bool
}

func createCommand(available catalog.Catalog) *cobra.Command {
	flags := createFlags{available: available}
	cmd := &cobra.Command{
		Use:   "create [NAME]",
		Short: "Make a new plugin, project or character",
		Long: "Make a plugin or a project in the new folder NAME, or a character in NAME.json.\n" +
			"In a terminal, it asks for what the flags leave open.",
		Example:           "  elizago create weather\n  elizago create weather --lang ts\n  elizago create support --type project",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				flags.path = args[0]
			}
			return flags.create(cmd, ui.New())
		},
	}
	cmd.Flags().StringVarP(&flags.kind, "type", "t", "", "`kind` of thing to make: plugin (the default), project, or agent for a character")
	cmd.Flags().StringVar(&flags.language, "lang", "", "`language` of a plugin: go (the default) or ts")
	cmd.Flags().StringVar(&flags.module, "module", "", "`path` of a Go plugin's module (default example.com/NAME)")
	cmd.Flags().BoolVar(&flags.noInstall, "no-install", false, "do not install and build a TypeScript plugin")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "ask nothing, and take the defaults")
	_ = errors.Join( // The flags exist.
		cmd.RegisterFlagCompletionFunc("type", cobra.FixedCompletions(createTypes, cobra.ShellCompDirectiveNoFileComp)),
		cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(createLanguages, cobra.ShellCompDirectiveNoFileComp)),
		cmd.RegisterFlagCompletionFunc("module", cobra.NoFileCompletions))
	return cmd
}

func (f createFlags) create(cmd *cobra.Command, out *ui.UI) error {
	if err := f.settle(); err != nil {
		return err
	}
	if out.CanAsk() && !f.yes {
		if err := f.ask(out); err != nil {
			return err
		}
	}
	if f.path == "" {
		return errors.New("a name is missing, as in elizago create my-plugin")
	}
	ctx, stop := untilSignal(cmd.Context(), os.Interrupt, syscall.SIGTERM) // Until here, Ctrl-C ends the form at once.
	defer stop()
	request := f.request()
	path, err := scaffold.Create(ctx, request, out)
	if err != nil {
		return err
	}
	out.Pass("Created %s", path)
	out.Say("\nNext:\n  %s", strings.Join(nextSteps(request, path), "\n  "))
	return nil
}

// settle checks the flags, and fills in those that the others imply.
func (f *createFlags) settle() error {
	if f.kind == "character" {
		f.kind = string(scaffold.Agent)
	}
	if f.language == "typescript" {
		f.language = string(manifest.TypeScript)
	}
	if f.module != "" {
		f.language = cmp.Or(f.language, string(manifest.Go))
	}
	if f.language != "" {
		f.kind = cmp.Or(f.kind, string(scaffold.Plugin))
	}
	switch {
	case f.kind != "" && !slices.Contains(createTypes, f.kind):
		return fmt.Errorf("--type is plugin, project or agent, not %q", f.kind)
	case f.language != "" && !slices.Contains(createLanguages, f.language):
		return fmt.Errorf("--lang is go or ts, not %q", f.language)
	case f.language != "" && f.kind != string(scaffold.Plugin):
		return fmt.Errorf("--lang and --module are for a plugin; leave them out with --type %s", f.kind)
	case f.module != "" && f.language != string(manifest.Go):
		return errors.New("--module is for a Go plugin; leave it out with --lang ts")
	}
	return nil
}

// ask is the form.
func (f *createFlags) ask(out *ui.UI) (err error) {
	if f.kind == "" {
		f.kind, err = out.Choose("Type", createTypes...)
	}
	if f.kind == string(scaffold.Plugin) && f.language == "" {
		f.language, err = out.Choose("Language", createLanguages...)
	}
	if err == nil {
		err = f.askFor(out, &f.path, "Name", "my-"+f.kind)
	}
	if err == nil && f.language == string(manifest.Go) {
		err = f.askFor(out, &f.module, "Module", scaffold.ModulePrefix+filepath.Base(f.path))
	}
	return err
}

// askFor fills in a field that is empty, and asks again after an answer that will not do.
func (f *createFlags) askFor(out *ui.UI, field *string, question, standard string) (err error) {
	for *field == "" {
		*field, err = out.Ask(question, standard)
		if err != nil {
			return err
		}
		if err := f.request().Check(); err != nil {
			out.Fail("%v", err)
			*field = ""
		}
	}
	return f.request().Check()
}

func (f createFlags) request() scaffold.Request {
	return scaffold.Request{
		Catalog:   f.available,
		Kind:      scaffold.Kind(cmp.Or(f.kind, createTypes[0])),
		Path:      f.path,
		Language:  manifest.Language(cmp.Or(f.language, createLanguages[0])),
		Module:    f.module,
		NoInstall: f.noInstall,
	}
}

func nextSteps(r scaffold.Request, path string) []string {
	if strings.ContainsAny(path, " '") {
		path = `"` + path + `"`
	}
	switch {
	case r.Kind == scaffold.Agent:
		return []string{"elizago chat --character " + path}
	case r.Kind == scaffold.Project:
		return []string{"cd " + path, "elizago chat"}
	case r.Language == manifest.TypeScript && r.NoInstall:
		return []string{"cd " + path, "npm install --ignore-scripts", "elizago test", "elizago dev"}
	}
	return []string{"cd " + path, "elizago test", "elizago dev"}
}
