// Package migrate turns an ElizaOS 0.x plugin, or a character file, into one for 1.x.
//
// Package project plans the changes, with rules for the code and buntest for the
// tests. This package writes them, has verify check the result, and reports.
package migrate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/project"
	"github.com/elizago/elizago/internal/tooling/migrate/verify"
)

// A Request says what to migrate, and how.
type Request struct {
	// Path is a plugin's folder or a character file.
	Path string
	// Branch is the git branch to make for a plugin. If it is empty, the current one is used.
	Branch string
	DryRun bool
	// Force allows changes that are not committed.
	Force bool
	// Verifier checks a migrated plugin, unless it is nil.
	Verifier *verify.Verifier
}

// Run migrates. If it returns an error, it has written nothing.
func Run(ctx context.Context, request Request) (*Report, error) {
	info, err := os.Stat(request.Path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a plugin's folder, or a character file", err)
	}
	// A character that is a link is changed where it lies.
	target, err := filepath.EvalSymlinks(request.Path)
	if err != nil {
		return nil, err
	}
	target, err = filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return request.plugin(ctx, target)
	}
	return request.character(ctx, target)
}

func (r Request) plugin(ctx context.Context, dir string) (*Report, error) {
	plan, err := project.Migrate(dir)
	if err != nil {
		return nil, err
	}
	report, err := r.carryOut(ctx, workTree{dir: dir, scope: "."}, plan)
	if err != nil {
		return nil, err
	}
	if r.Verifier != nil && !r.DryRun {
		result := r.Verifier.Verify(ctx, dir)
		report.Checks, report.Verified = append(report.Checks, result.Checks...), result.Passed()
		report.Findings = append(report.Findings, result.Findings...)
	}
	report.Findings = code.Sorted(report.Findings)
	return report, nil
}

func (r Request) carryOut(ctx context.Context, tree workTree, plan project.Plan) (*Report, error) {
	changes, err := changesOf(tree.dir, plan)
	if err != nil {
		return nil, err
	}
	report := &Report{Path: r.Path, Changes: changes, Findings: append([]code.Finding{}, plan.Findings...), Checks: []verify.Check{}}
	switch {
	case len(changes) == 0:
		report.Status = Unchanged
	case r.DryRun:
		report.Status, report.Diff = Planned, unifiedDiff(changes)
	default:
		report.Status = Migrated
		err = r.write(ctx, tree, report)
	}
	return report, err
}

func (r Request) write(ctx context.Context, tree workTree, report *Report) error {
	state, err := tree.inspect(ctx)
	if err != nil {
		return err
	}
	if len(state.uncommitted) > 0 && !r.Force {
		return fmt.Errorf("%s has changes that are not committed, such as %s; commit or stash them, or add --force", r.Path, state.uncommitted[0])
	}
	switchBranch := func() error { return nil }
	if len(state.tracked) > 0 && r.Branch != "" {
		switchBranch, err = tree.prepareBranch(ctx, r.Branch)
		if err != nil {
			return err
		}
		report.Branch = r.Branch
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	inGit := !slices.ContainsFunc(report.Changes, func(c Change) bool { return c.Action != created && !state.holds(c.File) })
	report.Backup, err = writeAll(tree.dir, report.Changes, !inGit, switchBranch)
	return err
}
