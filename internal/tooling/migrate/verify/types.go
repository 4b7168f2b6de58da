package verify

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/project"
)

// diagnostic matches one of tsc's errors. Those about options have no place.
var diagnostic = regexp.MustCompile(`(?m)^(?:(\S.*?)\((\d+),\d+\): )?error (TS\d+: [^\r\n]*)`)

func (v *verification) checkTypes(ctx context.Context) []code.Finding {
	config := project.BuildConfig
	if _, err := os.Stat(filepath.Join(v.dir, config)); err != nil {
		config = "tsconfig.json"
	}
	output, err := run(ctx, v.dir, "node", "node_modules/typescript/bin/tsc", "--project", config, "--noEmit", "--emitDeclarationOnly", "false", "--pretty", "false")
	if err == nil {
		return nil
	}
	if findings := typeErrors(config, output); len(findings) > 0 {
		return findings
	}
	return v.failure(explain("tsc failed", err, output), "see that typescript is among the devDependencies", "devDependencies")
}

// typeErrors has a finding for each error in the plugin, and for the first of those in its dependencies.
func typeErrors(config, output string) []code.Finding {
	var findings []code.Finding
	inDependency := false
	for _, match := range diagnostic.FindAllStringSubmatch(output, -1) {
		finding := code.Finding{File: match[1], Blocking: true, Problem: match[3], Remedy: "change the code to fit the types"}
		finding.Line, _ = strconv.Atoi(match[2])
		switch {
		case finding.File == "" || strings.HasSuffix(finding.File, ".json"):
			finding.Remedy = "correct the compiler's options; until then it may not report other errors"
			if finding.File == "" {
				finding.File, finding.Line = config, 1
			}
		case strings.Contains(finding.File, "node_modules/"):
			if inDependency {
				continue
			}
			inDependency, finding.Remedy = true, "update that package, or set skipLibCheck; further errors in dependencies are not listed"
		case strings.HasPrefix(finding.Problem, "TS2307"):
			finding.Remedy = "correct the import, or add the package to package.json"
		}
		findings = append(findings, finding)
	}
	return findings
}
