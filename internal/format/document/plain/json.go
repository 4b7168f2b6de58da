package plain

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
)

const (
	// maxJSONDepth bounds the path to a value, since each level scans the text again.
	maxJSONDepth = 32
	maxKeyBytes  = 80
)

// JSON writes a line for each value that fits into a passage. The members of a larger one
// go under a heading, which is its path. Text that is not valid JSON is read as code.
func JSON(w *passage.Writer, text string) {
	j := jsonWriter{w: w}
	switch text = strings.TrimSpace(text); {
	case strings.IndexAny(text, "{[") == 0 && isJSON(text):
		j.members(gjson.Parse(text), "", 0)
	case isJSON(firstLine(text)):
		j.lines(text)
	default:
		Code(w, text)
	}
}

// JSONLines reads a value from each line. A line that is not JSON stays as it is.
func JSONLines(w *passage.Writer, text string) {
	if isJSON(text) {
		JSON(w, text)
		return
	}
	j := jsonWriter{w: w}
	j.lines(text)
}

func (j *jsonWriter) lines(text string) {
	number := 0
	eachLine(j.w, text, func(line string) {
		if strings.TrimSpace(line) == "" {
			return
		}
		if number++; isJSON(line) {
			j.value(gjson.Parse(line), "", "", fmt.Sprint("record ", number), 0)
		} else {
			j.write("", line)
		}
	})
}

// isJSON does not ask gjson, which would follow any depth of nesting on the stack.
func isJSON(text string) bool { return json.Valid([]byte(text)) }

type jsonWriter struct {
	w    *passage.Writer
	path string // of the open passage
}

func (j *jsonWriter) write(path, line string) {
	if path != j.path {
		j.w.At(elizago.Place{Heading: path})
		j.path = path
	}
	j.w.Record(line)
}

func (j *jsonWriter) members(parent gjson.Result, path string, depth int) {
	isList, count := parent.IsArray(), 0
	parent.ForEach(func(key, member gjson.Result) bool {
		if count++; isList {
			j.value(member, "", path, fmt.Sprint("item ", count), depth)
		} else {
			j.value(member, key.Str+": ", path, passage.Shorten(key.Str, maxKeyBytes), depth)
		}
		return j.w.Err() == nil
	})
}

// value writes a member after its label, or else its own members under its name.
func (j *jsonWriter) value(value gjson.Result, label, path, name string, depth int) {
	room := passage.MaxBytes - len(label)
	if depth == maxJSONDepth || value.Type != gjson.JSON {
		room = passage.MaxTextBytes
	}
	line, fits := compact(value.Raw, max(room, len("{}")))
	switch {
	case fits && len(line) <= passage.MaxBytes, depth == maxJSONDepth:
		j.write(path, label+line)
		return
	case value.IsObject() && label == "":
		if title := nameOf(value); title != "" {
			name += " (" + passage.Shorten(title, maxKeyBytes) + ")"
		}
	}
	if path != "" {
		name = path + " > " + name
	}
	if fits {
		j.write(name, label+line)
	} else {
		j.members(value, name, depth+1)
	}
}

// nameOf finds what tells an object in a list from the others.
func nameOf(object gjson.Result) string {
	for _, key := range []string{"name", "title", "id"} {
		if value := object.Get(key); value.Type == gjson.String || value.Type == gjson.Number {
			return value.String()
		}
	}
	return ""
}

// compact writes valid JSON on one line, without escapes or quotes around keys. It gives up beyond room bytes.
func compact(raw string, room int) (string, bool) {
	var line strings.Builder
	for raw != "" && line.Len() <= room {
		c, n := raw[0], 1
		switch c {
		case ' ', '\t', '\n':
		case ',', ':':
			line.WriteString(string(c) + " ")
		case '"':
			text := gjson.Parse(raw)
			n = len(text.Raw)
			if strings.HasPrefix(strings.TrimLeft(raw[n:], " \t\n"), ":") {
				line.WriteString(text.Str)
			} else {
				line.WriteString(`"` + text.Str + `"`)
			}
		default:
			line.WriteByte(c)
		}
		raw = raw[n:]
	}
	return line.String(), line.Len() <= room
}
