// Package program builds this module's programs for the tests that run them.
package program

import (
	"fmt"
	"os/exec"
	"slices"
)

const module = "github.com/elizago/elizago/"

// Build writes the program in a folder of the module, such as cmd/elizago, to output.
//
// It is linked once for all tests of all packages, until its source changes: go run
// keeps what it links in the build cache, whereas go build links anew for each output.
func Build(output, folder string, flags ...string) error {
	args := slices.Concat([]string{"run", "-exec", "cp"}, flags, []string{module + folder, output})
	if said, err := exec.Command("go", args...).CombinedOutput(); err != nil { //nolint:gosec // The arguments are a test's.
		return fmt.Errorf("building %s: %w\n%s", folder, err, said)
	}
	return nil
}
