package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/frontend/terminal"
	"github.com/elizago/elizago/internal/server/people"
	"github.com/elizago/elizago/internal/tooling/ui"
)

func (p *peopleClient) exportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use: "export ID", Short: "Write all that is held about a person, as JSON", Args: wantPeople(1, "the id of one person"),
		Example: "  elizago people export ada@example.com --output ada.json",
		RunE: interruptible(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			response, err := p.request(ctx, http.MethodGet, personPath(args[0])+"/export", "", nil)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return p.read(response, nil)
			}
			if output == "" {
				_, err = io.Copy(cmd.OutOrStdout(), response.Body)
			} else if err = saveWhole(output, response.Body); err == nil {
				cmd.PrintErrf("Wrote %s.\n", output)
			}
			if errors.Is(err, io.ErrUnexpectedEOF) {
				return errors.New("the export broke off; the server's log says why")
			}
			return err
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default: the standard output)")
	return cmd
}

// saveWhole writes a file that only its owner can read, or nothing.
func saveWhole(name string, content io.Reader) error {
	draft, err := os.CreateTemp(filepath.Dir(name), ".export-*")
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", name, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, content)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}

func (p *peopleClient) eraseCommand() *cobra.Command {
	var yes, asJSON bool
	cmd := &cobra.Command{
		Use: "erase ID", Aliases: []string{"delete"}, Short: "Erase all that is held about a person", Args: wantPeople(1, "the id of one person"),
		RunE: interruptible(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			if !yes {
				if err := confirmErasure(ctx, args[0]); err != nil {
					return err
				}
			}
			var done people.Erasure
			if err := p.send(ctx, http.MethodDelete, personPath(args[0]), "", nil, &done); err != nil {
				return err
			} else if asJSON {
				return writeJSON(cmd.OutOrStdout(), done)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Erased %q: %s.\n", args[0], done.Erased)
			if len(done.Pending) == 0 {
				return nil
			}
			agents, err := p.agents(ctx)
			var names []string
			for _, agent := range agents {
				if slices.Contains(done.Pending, agent.ID) {
					names = append(names, fmt.Sprintf("%q", agent.Name))
				}
			}
			cmd.PrintErrf("What the plugins of %s keep by themselves goes at the agent's next start.\n", strings.Join(names, ", "))
			return err
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVarP(&asJSON, "json", "j", false, "print the counts as JSON")
	return cmd
}

func confirmErasure(ctx context.Context, id string) error {
	console := ui.New()
	if !console.CanAsk() {
		return errors.New("an erasure cannot be undone, and there is no terminal to ask on; add --yes")
	}
	question := fmt.Sprintf("Erase all that is held about %q and the identities linked to them? It cannot be undone.", id)
	answer, err := terminal.Await(ctx, func() (string, error) { return console.Choose(question, "no", "yes") })
	if err == nil && answer != "yes" {
		return errors.New("nothing was erased")
	}
	return err
}
