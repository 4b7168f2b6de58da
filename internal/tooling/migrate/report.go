package migrate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/verify"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Status says what became of the files.
type Status string

// The statuses. Planned is that of a dry run.
const (
	Migrated  Status = "migrated"
	Planned   Status = "planned"
	Unchanged Status = "unchanged"
)

// A Report is the outcome of a migration. The paths of its changes and findings start at the plugin's folder.
type Report struct {
	Path   string `json:"path"`
	Status Status `json:"status"`
	Branch string `json:"branch,omitempty"`
	// Backup is the folder with the originals, if git does not have them.
	Backup   string         `json:"backup,omitempty"`
	Changes  []Change       `json:"changes"`
	Findings []code.Finding `json:"findings"`
	Checks   []verify.Check `json:"checks"`
	Verified bool           `json:"verified"`
	Diff     string         `json:"diff,omitempty"`
}

// NeedsWork reports whether a finding blocks, or a check did not pass.
func (r *Report) NeedsWork() bool {
	return len(r.findings(true)) > 0 || len(r.Checks) > 0 && !r.Verified
}

func (r *Report) findings(blocking bool) []code.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f code.Finding) bool { return f.Blocking != blocking })
}

// String returns all of the report but the diff, for a person.
func (r *Report) String() string {
	var text strings.Builder
	for _, c := range r.Changes {
		fmt.Fprintf(&text, "%-8s %s\n", c.Action, ui.Line(c.File))
	}
	blocking, advice := r.findings(true), r.findings(false)
	writeFindings(&text, "To check", advice)
	writeFindings(&text, "To fix by hand", blocking)
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "%s\n%d to fix by hand, %d to check.\n%s\n", r.outcome(), len(blocking), len(advice), r.verdict())
	return text.String()
}

func writeFindings(text *strings.Builder, heading string, findings []code.Finding) {
	if len(findings) == 0 {
		return
	}
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	text.WriteString(heading + ":\n")
	for _, f := range findings {
		problem := strings.ReplaceAll(ui.Text(f.Problem), "\n", "\n    ")
		fmt.Fprintf(text, "  %s:%d: %s\n", ui.Line(f.File), f.Line, problem)
		if f.Remedy != "" {
			fmt.Fprintf(text, "    → %s\n", ui.Line(f.Remedy))
		}
	}
}

func (r *Report) outcome() string {
	files := fmt.Sprintf("%d files", len(r.Changes))
	if len(r.Changes) == 1 {
		files = "1 file"
	}
	switch r.Status {
	case Unchanged:
		return "Nothing to change: this is 1.x already."
	case Planned:
		return "Dry run: " + files + " would change. Nothing was written."
	}
	outcome := "Migrated: " + files + " changed"
	if r.Branch != "" {
		outcome += ", on the branch " + r.Branch + ", not yet committed"
	}
	if r.Backup != "" {
		outcome += ". The originals are in " + filepath.Clean(r.Backup)
	}
	return outcome + "."
}

func (r *Report) verdict() string {
	var checks []string
	for _, check := range r.Checks {
		checks = append(checks, check.Name+" "+string(check.Outcome))
	}
	switch {
	case r.Verified:
		return "Verified: " + strings.Join(checks, ", ") + "."
	case len(checks) > 0:
		return "Not verified: " + strings.Join(checks, ", ") + "."
	}
	return "Not verified: no check was run."
}
