package character

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/jsonedit"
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
	return edit(data, func(file *jsonedit.Document) {
		plugins := file.List("plugins")
		switch at := slices.IndexFunc(plugins.Texts(), func(listed string) bool { return SamePlugin(listed, name) }); {
		case at < 0:
			plugins.Append(name)
		case strings.HasPrefix(name, "npm:"): // It would be lost on a name that the binary has too.
			plugins.SetItem(at, name)
		}
	})
}

// RemovePlugin returns a character file that does not list the plugin. All else in it stays as it is.
func RemovePlugin(data []byte, name string) ([]byte, error) {
	return edit(data, func(file *jsonedit.Document) {
		for i, listed := range slices.Backward(file.Get("plugins").Texts()) {
			if SamePlugin(listed, name) {
				file.List("plugins").DeleteItem(i)
			}
		}
	})
}

func edit(data []byte, change func(*jsonedit.Document)) ([]byte, error) {
	if _, _, err := Parse(data); err != nil {
		return nil, err
	}
	file, err := jsonedit.Parse(string(data))
	if err != nil {
		return nil, err
	}
	change(file)
	return []byte(file.String()), nil
}
