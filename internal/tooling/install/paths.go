package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// maxAskedPaths keeps a request short enough to be read.
const maxAskedPaths = 20

// allowPaths shows what a plugin asks to reach beyond its sandbox, and pins that if the operator
// agrees. What an earlier version was allowed stays, as long as it is still asked for.
func (c *change) allowPaths(d *draft, agreed bool) (err error) {
	asked := d.manifest.Paths()
	if count := len(asked.Read) + len(asked.Write); count > maxAskedPaths {
		return fmt.Errorf("%s asks for %d paths, and the limit is %d", d.Name, count, maxAskedPaths)
	}
	if secrets := sandbox.Secrets(slices.Concat(asked.Read, asked.Write)); len(secrets) > 0 {
		c.warn("%s asks for %s, which is never granted: it has your secrets", d.Name, ui.Text(fmt.Sprintf("%q", secrets)))
		isSecret := func(path string) bool { return slices.Contains(secrets, path) }
		asked = manifest.Paths{Read: slices.DeleteFunc(slices.Clone(asked.Read), isSecret), Write: slices.DeleteFunc(slices.Clone(asked.Write), isSecret)}
	}
	old, _ := c.locked.Find(d.Name)
	d.Allowed = manifest.Paths{Read: common(asked.Read, old.Allowed.Read), Write: common(asked.Write, old.Allowed.Write)}
	request := DescribePaths(asked)
	if request == DescribePaths(d.Allowed) {
		return nil
	}
	if !agreed && c.Confirm != nil {
		agreed, err = c.Confirm(fmt.Sprintf("%s asks to %s. Allow that?", d.Name, request))
		if err != nil {
			return err
		}
	}
	if agreed {
		d.Allowed = asked
		c.pass("%s may %s", d.Name, request)
	} else {
		c.warn("%[1]s asks to %[2]s; to allow that, run elizago plugins update %[1]s --allow-paths", d.Name, request)
	}
	return nil
}

func common(a, b []string) []string {
	if both := slices.DeleteFunc(slices.Clone(a), func(path string) bool { return !slices.Contains(b, path) }); len(both) > 0 {
		return both
	}
	return nil
}

// DescribePaths puts a request into words, such as: read "notes", and write "~/out". It is "" for none.
func DescribePaths(paths manifest.Paths) string {
	var parts []string
	for i, list := range [][]string{paths.Read, paths.Write} {
		var quoted []string
		for _, path := range list {
			quoted = append(quoted, fmt.Sprintf("%q", path))
		}
		if len(list) > 0 {
			parts = append(parts, []string{"read ", "write "}[i]+ui.Text(strings.Join(quoted, ", ")))
		}
	}
	return strings.Join(parts, ", and ")
}
