package character

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// SamePlugin reports whether a character would take two names for one plugin.
func SamePlugin(a, b string) bool {
	short := func(name string) string {
		name = pluginPackage.ReplaceAllString(strings.TrimPrefix(strings.TrimSpace(name), "npm:"), "")
		return clientPackage.ReplaceAllString(name, "")
	}
	return short(a) == short(b)
}

// AddPlugin returns a character file that lists the plugin. All else in it stays as it is.
func AddPlugin(data []byte, name string) ([]byte, error) {
	return edit(data, func(d draft) (string, error) {
		quoted := string(hujson.String(name))
		if d.plugins == nil {
			return d.append(d.root, `"plugins": [`+quoted+"]"), nil
		}
		if literal, ok := d.plugins.Value.(hujson.Literal); ok && literal.Kind() == 'n' {
			return d.text[:d.plugins.StartOffset] + "[" + quoted + "]" + d.text[d.plugins.EndOffset:], nil
		} else if d.plugins.Value.Kind() != '[' {
			return "", errors.New(`plugins is not a list; write it as "plugins": ["NAME"]`)
		}
		items, at := d.find(name)
		switch {
		case at < 0:
			return d.append(*d.plugins, quoted), nil
		case strings.HasPrefix(name, "npm:"): // It would be lost on a name that the binary has too.
			return d.text[:items[at].StartOffset] + quoted + d.text[items[at].EndOffset:], nil
		}
		return d.text, nil
	})
}

// RemovePlugin returns a character file that does not list the plugin. All else in it stays as it is.
func RemovePlugin(data []byte, name string) ([]byte, error) {
	return edit(data, func(d draft) (text string, err error) {
		for items, at := d.find(name); at >= 0; items, at = d.find(name) {
			d, err = newDraft(d.remove(items, at))
			if err != nil {
				return "", err
			}
		}
		return d.text, nil
	})
}

func edit(data []byte, change func(draft) (string, error)) ([]byte, error) {
	if _, _, err := Parse(data); err != nil {
		return nil, err
	}
	codec := encoding.Nop
	for mark, marked := range map[string]encoding.Encoding{
		"\uFEFF": unicode.UTF8BOM, "\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(data, []byte(mark)) {
			codec = marked
		}
	}
	text, err := codec.NewDecoder().String(string(data))
	if err != nil {
		return nil, err
	}
	d, err := newDraft(text)
	if err != nil {
		return nil, err
	}
	text, err = change(d)
	if err != nil {
		return nil, err
	}
	return codec.NewEncoder().Bytes([]byte(text))
}

// A draft is a file's text, and where things are in it.
type draft struct {
	text    string
	root    hujson.Value
	plugins *hujson.Value
}

func newDraft(text string) (draft, error) {
	// To hujson, only \n ends a comment. The offsets stay the same.
	root, err := hujson.Parse([]byte(strings.ReplaceAll(text, "\r", "\n") + "\n"))
	if err != nil {
		return draft{}, err
	}
	d := draft{text: text, root: root}
	if object, ok := root.Value.(*hujson.Object); ok {
		for _, member := range object.Members {
			if member.Name.Value.(hujson.Literal).String() == "plugins" {
				d.plugins = &member.Value
			}
		}
	}
	return d, nil
}

func (d draft) find(name string) (items []hujson.Value, at int) {
	if d.plugins != nil && d.plugins.Value.Kind() == '[' {
		items = d.plugins.Value.(*hujson.Array).Elements
	}
	return items, slices.IndexFunc(items, func(item hujson.Value) bool {
		return item.Value.Kind() == '"' && SamePlugin(item.Value.(hujson.Literal).String(), name)
	})
}

var (
	lineStart = regexp.MustCompile(`(\r\n|\n|\r)[ \t]*$`)
	lineEnd   = regexp.MustCompile(`^[ \t]*[\r\n]`)
	// restOfLine takes in the comments that belong to the item before them.
	restOfLine = regexp.MustCompile(`^([ \t]*/\*(?s:.*?)\*/)*([ \t]*//[^\r\n]*)?`)
)

// comma returns the offset of the comma after an item, or -1.
func (d draft) comma(item hujson.Value) int {
	if at := item.EndOffset + len(item.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

// append adds a last item to a list or an object, laid out as the one before it.
func (d draft) append(container hujson.Value, item string) string {
	var first, last hujson.Value // The two ends of the last item.
	if object, ok := container.Value.(*hujson.Object); ok {
		first, last = object.Members[len(object.Members)-1].Name, object.Members[len(object.Members)-1].Value
	} else if items := container.Value.(*hujson.Array).Elements; len(items) > 0 {
		first, last = items[len(items)-1], items[len(items)-1]
	} else {
		return d.text[:container.StartOffset+1] + item + d.text[container.StartOffset+1:]
	}
	end, separator := last.EndOffset, ","
	if comma := d.comma(last); comma >= 0 {
		end, separator, item = comma+1, "", item+","
	}
	indent, comments := lineStart.FindString(d.text[:first.StartOffset]), restOfLine.FindString(d.text[end:])
	if indent == "" {
		indent, comments = " ", ""
	}
	return d.text[:end] + separator + comments + indent + item + d.text[end+len(comments):]
}

// remove cuts out an item and one comma, and its line if nothing else is on that.
func (d draft) remove(items []hujson.Value, at int) string {
	before, after := d.text[:items[at].StartOffset], d.text[items[at].EndOffset:]
	comma := d.comma(items[at])
	if comma >= 0 {
		after = d.text[items[at].EndOffset:comma] + d.text[comma+1:]
	} else if at > 0 {
		earlier := d.comma(items[at-1])
		before = before[:earlier] + before[earlier+1:]
	}
	switch indent := lineStart.FindString(before); {
	case indent != "" && lineEnd.MatchString(after):
		return strings.TrimSuffix(before, indent) + strings.TrimLeft(after, " \t")
	case indent == "" && at > 0:
		return strings.TrimRight(before, " ") + after
	}
	return before + strings.TrimLeft(after, " ")
}
