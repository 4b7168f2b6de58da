package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// shelved is a document in an agent's list.
type shelved struct {
	ID        elizago.ID    `json:"id"`
	Filename  string        `json:"filename"`
	Origin    string        `json:"origin"`
	Size      int           `json:"size"`
	Fragments int           `json:"fragments"`
	EntityID  elizago.ID    `json:"entityId,omitempty"`
	RoomID    elizago.ID    `json:"roomId,omitempty"`
	Gaps      []elizago.Gap `json:"gaps,omitempty"`
	Error     string        `json:"error,omitempty"`
}

func (d shelved) limit() string {
	var limits []string
	if d.EntityID != "" {
		limits = append(limits, "person "+string(d.EntityID))
	}
	if d.RoomID != "" {
		limits = append(limits, "room "+string(d.RoomID))
	}
	return cmp.Or(strings.Join(limits, " in "), "everyone")
}

// documentsPage is how many documents one request lists.
const documentsPage = 10_000

// documents lists those that the flags select, by name.
func (l *librarian) documents(ctx context.Context) ([]shelved, error) {
	all := []shelved{}
	for more := true; more; {
		var page struct {
			Memories []struct {
				ID, EntityID, RoomID elizago.ID
				Metadata             shelved
			}
		}
		query := url.Values{"limit": {strconv.Itoa(documentsPage)}, "offset": {strconv.Itoa(len(all))}}
		if err := l.call(ctx, http.MethodGet, l.route("/documents", query), nil, &page); err != nil {
			return nil, err
		}
		for _, memory := range page.Memories {
			d := memory.Metadata
			d.ID = memory.ID
			// The agent's own id means any, and another plugin's documents have no limit.
			if d.Origin == "upload" && memory.EntityID != l.agent.ID {
				d.EntityID = memory.EntityID
			}
			if d.Origin == "upload" && memory.RoomID != l.agent.ID {
				d.RoomID = memory.RoomID
			}
			all = append(all, d)
		}
		more = len(page.Memories) == documentsPage
	}
	slices.SortStableFunc(all, func(a, b shelved) int { return cmp.Compare(a.Filename, b.Filename) })
	return all, nil
}

func (l *librarian) listCommand() *cobra.Command {
	return l.withAgent(&cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the documents, and what was not read", Args: onlyFlags,
	}, func(cmd *cobra.Command, _ []string) error {
		documents, err := l.documents(cmd.Context())
		if err != nil {
			return err
		}
		if l.asJSON {
			return writeJSON(cmd.OutOrStdout(), struct {
				Documents []shelved `json:"documents"`
				knowledgeStatus
			}{documents, l.status})
		}
		if len(documents) == 0 {
			cmd.PrintErrln("There are no such documents; add some with elizago knowledge add.")
		} else if err := writeTable(cmd.OutOrStdout(), documentRows(documents)); err != nil {
			return err
		}
		if l.entity+l.room == "" {
			l.tellOfTheRest(cmd, documents)
		}
		return nil
	})
}

func documentRows(documents []shelved) [][]string {
	rows := [][]string{{"NAME", "ID", "FROM", "PASSAGES", "FOR", "NOT READ"}}
	for _, d := range documents {
		unread := cmp.Or(d.Error, elizago.Document{Gaps: d.Gaps}.Unread())
		rows = append(rows, []string{d.Filename, string(d.ID), d.Origin, strconv.Itoa(d.Fragments), d.limit(), unread})
	}
	return rows
}

// tellOfTheRest names the character's sources that are not among the documents.
func (l *librarian) tellOfTheRest(cmd *cobra.Command, documents []shelved) {
	for _, failed := range l.status.Failures {
		if !slices.ContainsFunc(documents, func(d shelved) bool { return d.Filename == failed.Source && (d.Error != "" || len(d.Gaps) > 0) }) {
			cmd.PrintErrln(ui.Line("Not read: " + failed.Source + ": " + failed.Error))
		}
	}
	for _, file := range l.status.PassedOverFiles {
		cmd.PrintErrln(ui.Line("Passed over " + file.Source + ": " + file.Reason))
	}
	if more := l.status.PassedOver - len(l.status.PassedOverFiles); more > 0 {
		cmd.PrintErrf("Passed over %d more.\n", more)
	}
	if l.status.Loading {
		cmd.PrintErrln("Some documents are still being loaded.")
	}
}

func (l *librarian) removeCommand() *cobra.Command {
	return l.withAgent(&cobra.Command{
		Use: "remove NAME|ID|FOLDER/...", Aliases: []string{"rm"}, Short: "Remove documents that were added", Args: cobra.MinimumNArgs(1),
	}, func(cmd *cobra.Command, names []string) error {
		documents, err := l.documents(cmd.Context())
		if err != nil {
			return err
		}
		// Nothing is removed unless every name is understood.
		chosen, err := chooseDocuments(documents, names)
		if err != nil {
			return err
		}
		removed := []shelved{}
		var failures []error
		for _, d := range chosen {
			err := l.call(cmd.Context(), http.MethodDelete, l.route("/documents/"+url.PathEscape(string(d.ID)), url.Values{}), nil, nil)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", d.Filename, err))
			} else if removed = append(removed, d); !l.asJSON {
				fmt.Fprintln(cmd.OutOrStdout(), ui.Line("Removed "+d.Filename))
			}
		}
		if l.asJSON {
			failures = append(failures, writeJSON(cmd.OutOrStdout(), removed))
		}
		return errors.Join(failures...)
	})
}

// chooseDocuments takes ids, names, and folders with a slash at the end. None may reach into two scopes.
func chooseDocuments(documents []shelved, names []string) (chosen []shelved, _ error) {
	taken := map[elizago.ID]bool{}
	for _, name := range names {
		matches := documentsCalled(documents, name)
		if len(matches) == 0 {
			return nil, fmt.Errorf("no document has the name or id %q; elizago knowledge list shows them", name)
		}
		for _, d := range matches {
			if d.limit() != matches[0].limit() || len(matches) > 1 && d.Filename == name {
				return nil, fmt.Errorf("%q could mean several documents; give an id from elizago knowledge list, or --entity or --room", name)
			}
			if !taken[d.ID] {
				chosen, taken[d.ID] = append(chosen, d), true
			}
		}
	}
	return chosen, nil
}

// documentsCalled takes a name for a folder only if no document has it, as one from the web may.
func documentsCalled(documents []shelved, name string) []shelved {
	var exact, below []shelved
	for _, d := range documents {
		if d.Filename == name || strings.EqualFold(string(d.ID), name) {
			exact = append(exact, d)
		} else if strings.HasSuffix(name, "/") && strings.HasPrefix(d.Filename, name) {
			below = append(below, d)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return below
}
