// Package envfile reads and edits .env files.
//
// It reads them as Node's dotenv package does, for which ElizaOS's users wrote
// theirs, with two additions: references to variables, and the escaped form in
// which [Update] writes what dotenv has no safe quotes for.
package envfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Name is that of the file in the working folder.
const Name = ".env"

// MaxBytes is the size of the largest file that Update writes, and the most that references add to one.
const MaxBytes = 1 << 20

// Error is a fault in a file or in a change to it. It never quotes a value.
type Error string

func (e Error) Error() string { return string(e) }

func errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

// File is what a file sets.
type File struct {
	Variables map[string]string
	// Warnings name the lines that probably do not mean what their author thinks. They quote no value.
	Warnings []string
}

// Read returns a file's variables. One that is missing has none.
func Read(path string) (File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return File{Variables: map[string]string{}}, nil // Python's virtual environments often have this name.
	}
	text, err := readText(path)
	if err != nil {
		return File{}, err
	}
	return evaluate(path, text, os.LookupEnv)
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	return text, err
}

// reference matches \$, $NAME and ${NAME}. A name has a letter, since every shell defines $_.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\$|\$_*[A-Za-z]\w*|\$\{\w+\}`)
})

// evaluate replaces references with the variables of earlier lines, or else with those outside.
func evaluate(path, text string, outside func(name string) (string, bool)) (File, error) {
	file, line, added := File{Variables: map[string]string{}}, 1, 0
	for s := range statements(text) {
		expand := func(written string) string {
			if written == `\$` {
				return "$"
			}
			name := strings.Trim(written, "${}")
			value, defined := file.Variables[name]
			if !defined {
				value, defined = outside(name)
			}
			if !defined && written[1] == '{' {
				s.doubt = "a ${NAME} is kept as it is written, since no earlier line and no environment variable defines it"
			}
			added += len(value)
			if !defined || added > MaxBytes {
				return written
			}
			return value
		}
		if !s.literal && strings.Contains(s.value, "$") {
			s.value = reference().ReplaceAllStringFunc(s.value, expand)
		}
		if added > MaxBytes {
			return File{}, errorf("%s:%d: references add more than %d bytes; put the values that have a $ in single quotes", path, line, MaxBytes)
		}
		if s.name != "" {
			file.Variables[s.name] = s.value
		}
		if s.doubt != "" {
			file.Warnings = append(file.Warnings, fmt.Sprintf("%s:%d: %s", path, line, s.doubt))
		}
		line += strings.Count(lineBreaks.Replace(s.text), "\n")
	}
	return file, nil
}
