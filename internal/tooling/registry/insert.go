package registry

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/elizago/elizago/internal/format/manifest"
)

// ErrTaken means that an index has the name already, for another source.
var ErrTaken = errors.New("the name is taken")

// Insert adds one line to an index.json, in alphabetical order, and leaves the
// rest as it is. An entry that is there already is no change. An empty index is a new one.
func Insert(index []byte, name, source string) ([]byte, error) {
	if !manifest.ValidName.MatchString(name) {
		return nil, fmt.Errorf("%.100q cannot be a name in a registry; use one that npm would accept", name)
	}
	text, hasMark := bytes.CutPrefix(index, byteOrderMark)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	tree, err := parseTree(text)
	if err != nil {
		return nil, err
	}
	object := tree.Value.(*hujson.Object)
	at := 0
	for i, member := range object.Members {
		listed, isText := member.Value.Value.(hujson.Literal)
		if !isText {
			return nil, errors.New("this is not an index.json, which has a line of text for each name; a generated registry is not edited")
		}
		switch order := strings.Compare(fold(member.Name.Value.(hujson.Literal).String()), fold(name)); {
		case order == 0 && listed.String() == source:
			return index, nil
		case order == 0:
			return nil, fmt.Errorf("%w: the registry has %s from %.200q; choose another name", ErrTaken, name, listed.String())
		case order < 0:
			at = i + 1
		}
	}
	insertMember(object, at, name, source, bytes.Contains(text, []byte("\r\n")))
	if hasMark {
		return slices.Concat(byteOrderMark, tree.Pack()), nil
	}
	return tree.Pack(), nil
}

func insertMember(object *hujson.Object, at int, name, source string, crlf bool) {
	newline := "\n"
	if crlf {
		newline = "\r\n"
	}
	indent := "  "
	if len(object.Members) == 0 {
		object.AfterExtra = append(bytes.TrimRight(object.AfterExtra, " \r\n"), newline...)
	} else {
		before := object.Members[0].Name.BeforeExtra
		indent = string(before[len(bytes.TrimRight(before, " \t")):])
	}
	object.Members = slices.Insert(object.Members, at, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: []byte(newline + indent), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: hujson.String(source)},
	})
}
