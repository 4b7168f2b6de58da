package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/publish"
	"github.com/elizago/elizago/internal/tooling/registry"
	"github.com/elizago/elizago/internal/tooling/ui"
)

type publishFlags struct {
	request                    publish.Request
	dryRun, test, skipRegistry bool
}

func publishCommand(available catalog.Catalog) *cobra.Command {
	var flags publishFlags
	cmd := &cobra.Command{
		Use:   "publish [PATH]",
		Short: "Check a plugin, and publish it to GitHub, a git repository or npm",
		Long: "Go through the checklist of the plugin in a folder, and publish the version that its manifest names.\n" +
			"GitHub needs GITHUB_TOKEN, and npm needs npm login. After a failure, the same command goes on where it stopped.",
		Example: "  elizago publish --dry-run\n  elizago publish --registry github:acme/registry\n" +
			"  elizago publish --repo git@git.example.com:plugins/weather.git\n  elizago publish --npm",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: interruptible(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				if err := flags.enter(args[0]); err != nil {
					return err
				}
			}
			return flags.publish(ctx, cmd, available)
		}),
	}
	cmd.Flags().BoolVar(&flags.request.NPM, "npm", false, "publish to npm, in place of a repository")
	cmd.Flags().StringVar(&flags.request.Repository, "repo", "", "`repository` to publish to: github:OWNER/NAME, a git URL or a path")
	cmd.Flags().StringVar(&flags.request.Registry, "registry", "", "repository or folder of the `registry` to list it in (default: the first of "+registry.Setting+")")
	cmd.Flags().BoolVar(&flags.skipRegistry, "skip-registry", false, "list it in no registry")
	cmd.Flags().BoolVarP(&flags.test, "test", "t", false, "only go through the checklist")
	cmd.Flags().BoolVarP(&flags.dryRun, "dry-run", "d", false, "go through the checklist, and show the files and the steps")
	cmd.Flags().StringArrayVar(&flags.request.NotSecret, "not-secret", nil, "a `file` of the plugin that only seems to hold a secret; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("registry", "skip-registry")
	cmd.MarkFlagsMutuallyExclusive("npm", "repo")
	return cmd
}

// enter goes to the plugin's folder. Paths in flags keep their meaning.
func (f *publishFlags) enter(dir string) error {
	for _, place := range []*string{&f.request.Repository, &f.request.Registry} {
		if disk.Exists(*place) {
			path, err := filepath.Abs(*place)
			if err != nil {
				return err
			}
			*place = path
		}
	}
	if err := os.Chdir(dir); err != nil {
		return fmt.Errorf("%w; name the folder of a plugin", err)
	}
	return nil
}

func (f *publishFlags) publish(ctx context.Context, cmd *cobra.Command, available catalog.Catalog) (err error) {
	request := f.request
	request.Dir, err = os.Getwd()
	if err != nil {
		return err
	}
	request.Env, err = readEnvironment()
	if err != nil {
		return err
	}
	// As in ElizaOS, --npm alone lists nothing: a plugin may be on npm as well as in the repository that is listed.
	if configured := registry.Configured(request.Env); request.Registry == "" && !f.skipRegistry && !request.NPM && len(configured) > 0 {
		request.Registry = configured[0]
	}
	if f.dryRun {
		request.Mode = publish.DryRun
	} else if f.test {
		request.Mode = publish.Check
	}
	request.Out, request.Console = cmd.OutOrStdout(), ui.New()
	request.Test = func(ctx context.Context) (string, error) { return testQuietly(ctx, available, request.Console) }
	err = publish.Run(ctx, request)
	if err == nil && request.Mode != publish.Check && request.Registry == "" && !request.NPM && !f.skipRegistry {
		request.Console.Warn("No registry is set to list it in; name one with --registry or %s", registry.Setting)
	}
	return err
}

// testQuietly runs elizago test, and returns its last line. The others are shown only after a failure.
func testQuietly(ctx context.Context, available catalog.Catalog, out *ui.UI) (string, error) {
	var results strings.Builder
	test := testCommand(available)
	test.SilenceErrors, test.SilenceUsage = true, true
	test.SetArgs([]string{})
	test.SetOut(&results)
	err := test.ExecuteContext(ctx)
	text := strings.TrimSpace(results.String())
	if err != nil && text != "" {
		out.Say("%s", text)
	}
	return text[strings.LastIndex(text, "\n")+1:], err
}
