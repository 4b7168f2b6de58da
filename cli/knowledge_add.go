package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/docfolder"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const (
	// readTimeout leaves time for an image model to read a long scan.
	readTimeout = time.Hour
	// progressInterval is how often a long addition says how far it has come.
	progressInterval = 5 * time.Second
)

// adder is the command "knowledge add".
type adder struct {
	*librarian
	replace bool
}

// candidate is a file, or if it has a link, something on the web.
type candidate struct {
	docfolder.Entry
	link string
	// inFolder says that nobody named it, so its content may be a reason to pass over it.
	inFolder bool
}

// addition is what became of a candidate.
type addition struct {
	Filename string `json:"filename"`
	// Outcome is added, replaced, unchanged, passedOver or failed.
	Outcome   string        `json:"outcome"`
	ID        elizago.ID    `json:"id,omitempty"`
	Fragments int           `json:"fragments,omitempty"`
	Gaps      []elizago.Gap `json:"gaps,omitempty"`
	Reason    string        `json:"reason,omitempty"`
}

const outcomePassedOver, outcomeFailed = "passedOver", "failed"

func (l *librarian) addCommand() *cobra.Command {
	a := &adder{librarian: l}
	cmd := l.withAgent(&cobra.Command{
		Use: "add FILE|FOLDER|URL...", Short: "Give the agent documents to answer from", Args: cobra.MinimumNArgs(1),
		Example: "  elizago knowledge add handbook.pdf docs https://example.com/prices",
	}, a.run)
	cmd.Flags().BoolVar(&a.replace, "replace", false, "replace a document that has the same name and other content")
	return cmd
}

func (a *adder) run(cmd *cobra.Command, places []string) error {
	candidates, console, lastTold := candidatesAt(places), ui.New(), time.Now()
	additions, outcomes := []addition{}, map[string]int{}
	for i, c := range candidates {
		var done addition
		var err error
		console.While(ui.Line(fmt.Sprintf("%d of %d: %s", i+1, len(candidates), c.Name)), func() { done, err = a.add(cmd.Context(), c) })
		if err != nil {
			return fmt.Errorf("at %s, %d of %d: %w", c.Name, i+1, len(candidates), err)
		}
		additions = append(additions, done)
		outcomes[done.Outcome]++
		a.tell(cmd, console, done)
		if time.Since(lastTold) >= progressInterval && i+1 < len(candidates) {
			console.Say("%d of %d are done", i+1, len(candidates))
			lastTold = time.Now()
		}
	}
	if a.asJSON {
		if err := writeJSON(cmd.OutOrStdout(), additions); err != nil {
			return err
		}
	}
	switch tried := len(additions) - outcomes[outcomePassedOver]; {
	case outcomes[outcomeFailed] > 0:
		return fmt.Errorf("%d of %s failed, for the reasons above", outcomes[outcomeFailed], counted(tried, "document"))
	case tried == 0:
		return errors.New("there is no document to add; name a file itself to have it read whatever it is")
	}
	return nil
}

func candidatesAt(places []string) (candidates []candidate) {
	var walker docfolder.Walker
	// Files go first, so that no folder passes over one that is named.
	for _, folders := range []bool{false, true} {
		for _, place := range places {
			if info, err := os.Stat(place); folders != (err == nil && info.IsDir()) {
				continue
			}
			if fetch.IsURL(place) {
				candidates = append(candidates, candidate{Entry: docfolder.Entry{Name: linkName(place)}, link: place})
				continue
			}
			for entry := range walker.Walk(documentName(place), place) {
				candidates = append(candidates, candidate{Entry: entry, inFolder: folders})
			}
		}
	}
	return withoutNamesakes(candidates)
}

// withoutNamesakes refuses a file that would replace an earlier one of the same command.
func withoutNamesakes(candidates []candidate) []candidate {
	paths := map[string]string{}
	for i, c := range candidates {
		if first, taken := paths[c.Name]; taken && first != c.Path {
			candidates[i].Err = fmt.Errorf("%s has the same name; rename one, or add a folder that holds both", first)
		} else if c.Err == nil && c.PassedOver == "" {
			paths[c.Name] = c.Path
		}
	}
	return candidates
}

// linkName leaves out what may be a credential.
func linkName(link string) string {
	address, err := url.Parse(link)
	if err != nil {
		return "a URL"
	}
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}

// documentName is a path as it was written, if that is below the working folder, and else its last part.
func documentName(place string) string {
	if absolute, err := filepath.Abs(place); err == nil && !filepath.IsLocal(place) {
		return filepath.Base(absolute)
	}
	return filepath.ToSlash(filepath.Clean(place))
}

// add fails only if there is no point in trying the next candidate.
func (a *adder) add(ctx context.Context, c candidate) (addition, error) {
	body, err := c.read()
	if err == nil && c.inFolder && c.PassedOver == "" {
		c.PassedOver = docfolder.Screen(c.Name, body)
	}
	if err != nil {
		return addition{Filename: c.Name, Outcome: outcomeFailed, Reason: err.Error()}, nil
	} else if c.PassedOver != "" {
		return addition{Filename: c.Name, Outcome: outcomePassedOver, Reason: c.PassedOver}, nil
	}
	done, err := a.upload(ctx, c, body)
	refused, _ := errors.AsType[*refusal](err)
	switch {
	case refused == nil:
		return done, err
	case refused.Code == "EXISTS":
		done.Reason = "the agent has another document of this name; rename this one, or use --replace"
	case refused.Code == "UNREADABLE", refused.Code == "INVALID_REQUEST":
		done.Reason = strings.TrimPrefix(refused.Message, c.Name+": ")
	default:
		return done, err
	}
	done.Filename, done.Outcome = c.Name, outcomeFailed
	return done, nil
}

// read returns the body of the candidate's request.
func (c candidate) read() ([]byte, error) {
	switch {
	case errors.Is(c.Err, fs.ErrNotExist):
		return nil, errors.New("there is no such file or folder; correct the path")
	case c.Err != nil, c.PassedOver != "":
		return nil, c.Err
	case c.link != "":
		return json.Marshal(map[string]string{"fileUrl": c.link})
	case c.Info.Size() > api.MaxUploadBytes:
		return nil, fmt.Errorf("it is over the %d MiB that a request holds; split it", api.MaxUploadBytes>>20)
	}
	return os.ReadFile(c.Path)
}

func (a *adder) upload(ctx context.Context, c candidate, body []byte) (addition, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	// A form's own bytes would keep out a file of the largest size, and a form's names have no folders.
	contentType := "application/octet-stream"
	if c.link != "" {
		contentType = "application/json"
	}
	var receipts [1]struct {
		addition
		FragmentCount       int
		Replaced, Unchanged bool
	}
	route := a.route("/documents", url.Values{"filename": {c.Name}, "replace": {strconv.FormatBool(a.replace)}})
	err := a.send(ctx, http.MethodPost, route, contentType, body, &receipts)
	receipt := receipts[0]
	receipt.Fragments, receipt.Outcome = receipt.FragmentCount, "added"
	if receipt.Replaced {
		receipt.Outcome = "replaced"
	} else if receipt.Unchanged {
		receipt.Outcome = "unchanged"
	}
	return receipt.addition, err
}

func (a *adder) tell(cmd *cobra.Command, console *ui.UI, done addition) {
	name, reason := ui.Line(done.Filename), ui.Line(cmp.Or(done.Reason, elizago.Document{Gaps: done.Gaps}.Unread()))
	switch {
	case done.Outcome == outcomePassedOver:
		console.Say("Passed over %s: %s", name, reason)
		return
	case done.Outcome == outcomeFailed:
		console.Fail("%s: %s", name, reason)
		return
	case !a.asJSON:
		fmt.Fprintf(cmd.OutOrStdout(), "%-9s  %s (%s)\n", done.Outcome, name, counted(done.Fragments, "passage"))
	}
	if reason != "" {
		console.Warn("%s was read only in part: %s", name, reason)
	}
}
