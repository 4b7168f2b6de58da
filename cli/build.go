package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/tooling/build"
	"github.com/elizago/elizago/internal/tooling/ui"
)

type buildFlags struct {
	with   []string
	output string
}

func buildCommand() *cobra.Command {
	var flags buildFlags
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build a binary with Go plugins linked in",
		Long: "Build an elizago with Go plugins linked in: those of --with, or else this plugin or this project's.\n" +
			"GOOS, GOARCH and CGO_ENABLED apply. In a TypeScript plugin's folder, run its build script.",
		Example:           "  elizago build\n  elizago build --with ../weather --with github.com/you/tides@v1.2.0 -o bin/agent",
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("name a plugin with a flag: --with %s", args[0])
			}
			return nil
		},
		RunE: interruptible(func(ctx context.Context, _ *cobra.Command, _ []string) error { return flags.build(ctx, ui.New()) }),
	}
	cmd.Flags().StringArrayVar(&flags.with, "with", nil, "a `plugin` to link in: a folder, or PACKAGE[@VERSION][=FOLDER]; may be repeated")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "`file` to write (default elizago)")
	_ = cmd.MarkFlagDirname("with") // The flag exists.
	return cmd
}

func (f buildFlags) build(ctx context.Context, out *ui.UI) error {
	binary := build.Binary{Version: version(), Output: cmp.Or(f.output, ".")}
	if len(f.with) == 0 {
		var err error
		f.with, err = build.GoPlugins(".")
		if err != nil {
			return err
		}
	}
	if len(f.with) == 0 {
		return f.buildTypeScript(ctx, out)
	}
	var paths []string
	for _, text := range f.with {
		plugin, err := build.ParsePlugin(ctx, text)
		if err != nil {
			return err
		}
		binary.Plugins, paths = append(binary.Plugins, plugin), append(paths, plugin.Path)
	}
	out.Say("Linking in %s", strings.Join(paths, ", "))
	return out.Step("Building "+cmp.Or(f.output, "elizago"), func() error { return binary.Build(ctx) })
}

func (f buildFlags) buildTypeScript(ctx context.Context, out *ui.UI) error {
	here, err := manifest.Read(".")
	switch {
	case errors.Is(err, manifest.ErrNone):
		return errors.New("there is no Go plugin here; go to a plugin's folder, or name some with --with")
	case err != nil:
		return err
	case f.output != "":
		return errors.New("--output is for Go plugins; this folder's build script decides what it writes")
	}
	return out.Step("Building "+ui.Line(here.Name), func() error { return build.TypeScript(ctx, ".") })
}

func tidyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tidy [MODULE@VERSION]...",
		Short: "Update a Go plugin's dependencies",
		Long: "Do the work of go get and go mod tidy in a Go plugin's folder, with Elizago's module taken from this\n" +
			"binary. It also writes the go.work that makes the go command and an editor find that module.",
		Example:           "  elizago tidy\n  elizago tidy golang.org/x/time@v0.16.0",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: interruptible(func(ctx context.Context, _ *cobra.Command, queries []string) error {
			module, err := gotool.FindModule(".")
			if err != nil {
				return err
			}
			return ui.New().Step("Tidying "+module.Path(), func() error { return module.Tidy(ctx, queries) })
		}),
	}
}
