package envfile

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/platform/disk"
)

var updating sync.Mutex

// Update sets variables, and removes those whose value is nil. It makes all of
// the changes or none, and leaves the other lines as they are.
func Update(path string, changes map[string]*string) error {
	updating.Lock()
	defer updating.Unlock()
	text, err := readText(path)
	if err != nil {
		return err
	}
	wanted := unexpanded(text)
	assignments := map[string]string{} // An empty one removes the variable.
	for name, value := range changes {
		if old, exists := wanted[name]; value == nil {
			assignments[name] = ""
			delete(wanted, name)
		} else if !exists || old != *value || strings.Contains(old, "$") { // The old $ may be a reference.
			assignments[name], err = assignment(name, *value)
			if err != nil {
				return err
			}
			wanted[name] = *value
		}
	}
	text = rewrite(text, assignments)
	if len(text) > MaxBytes {
		return errorf("%s would be over the limit of %d bytes", path, MaxBytes)
	}
	if !maps.Equal(unexpanded(text), wanted) {
		return errorf("%s cannot be edited safely, since one line would run on into the next; close its quotes, and write each variable as NAME=value", path)
	}
	return disk.Replace(path, []byte(text), 0o600)
}

// unexpanded returns the variables with their references as they are written.
func unexpanded(text string) map[string]string {
	variables := map[string]string{}
	for s := range statements(text) {
		if s.name != "" {
			variables[s.name] = s.value
		}
	}
	return variables
}

func rewrite(text string, assignments map[string]string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	var out strings.Builder
	missing := maps.Clone(assignments)
	for s := range statements(text) {
		delete(missing, s.name)
		if line, changed := assignments[s.name]; !changed || s.name == "" {
			out.WriteString(s.text)
		} else if line != "" {
			if s.exported {
				line = "export " + line
			}
			comment := strings.TrimPrefix(s.comment, afterBackslash)
			if strings.HasPrefix(comment, "#") {
				comment = " " + comment
			}
			out.WriteString(line + comment + newline)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		if missing[name] == "" {
			continue
		}
		if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
			out.WriteString(newline)
		}
		out.WriteString(missing[name] + newline)
	}
	return out.String()
}

// afterBackslash follows a value that ends in \'. Its first quote ends the search
// for a later closing one, which could otherwise be found on another line.
const afterBackslash = ` # the last '\' is part of the value`

// assignment returns a line that reads back as the value.
func assignment(name, value string) (string, error) {
	needsQuotes := func(r rune) bool { return !isInName(r) && !strings.ContainsRune("/:@,+=", r) }
	switch {
	case name == "" || strings.TrimLeftFunc(name, isInName) != "":
		return "", errorf("%.64q is not a variable's name; use A to Z, digits, _, - and .", name)
	case strings.ContainsRune(value, 0) || !utf8.ValidString(value):
		return "", errorf("the value of %s is not text; encode it, as base64 for example", name)
	case !strings.ContainsFunc(value, needsQuotes):
		return name + "=" + value, nil
	case needsEscapes(value):
		return name + `="` + escapes.Replace(value) + `"`, nil
	case strings.HasSuffix(value, `\`):
		return name + "='" + value + "'" + afterBackslash, nil
	}
	return name + "='" + value + "'", nil
}
