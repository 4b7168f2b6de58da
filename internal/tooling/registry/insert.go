package registry

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/elizago/elizago/internal/format/jsonedit"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// ErrTaken means that an index has the name already, for another source.
var ErrTaken = errors.New("the name is taken")

// Insert adds one line to an index.json, in alphabetical order, and leaves the
// rest as it is. An entry that is there already is no change. An empty index is a new one.
func Insert(index []byte, name, source string) ([]byte, error) {
	if !manifest.ValidName.MatchString(name) {
		return nil, fmt.Errorf("%.100q cannot be a name in a registry; use one that npm would accept", name)
	}
	file := jsonedit.New()
	if len(bytes.Trim(index, "\uFEFF \t\r\n")) > 0 {
		var err error
		file, err = jsonedit.Parse(string(index))
		if err != nil {
			return nil, fmt.Errorf("the index is not JSON with an object of names: %.200s", ui.Line(err.Error()))
		}
	}
	at := 0
	for i, other := range file.Keys() {
		switch listed, order := file.Get(other), strings.Compare(fold(other), fold(name)); {
		case listed.IsObject() || listed.IsList():
			return nil, errors.New("this is not an index.json, which has a line of text for each name; a generated registry is not edited")
		case order == 0 && listed.Text() == source:
			return index, nil
		case order == 0:
			return nil, fmt.Errorf("%w: the registry has %s from %.200q; choose another name", ErrTaken, name, listed.Text())
		case order < 0:
			at = i + 1
		}
	}
	file.Insert(at, name, source)
	return []byte(file.String()), nil
}
