package trust

import (
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/sandbox"
)

// maxDepth bounds the work on JSON in strings, which no reader has bounded.
const maxDepth = 64

// leaf is one value of a character's settings or secrets, however deep it lies.
type leaf struct {
	path  []string
	value any
	// filed marks one of the character's secrets.
	filed bool
}

func (l leaf) name() string { return strings.Join(l.path, ".") }
func (l leaf) text() string { return elizago.Setting{Value: l.value}.String() }

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// words splits dataDir, DATA_DIR and data.dir alike.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToUpper(wordStart.ReplaceAllString(name, "${1}_$2")), func(r rune) bool { return r < 'A' || r > 'Z' })
}

// leavesOf includes the settings that a secret hides, since a plugin can read them all the same.
func leavesOf(c elizago.Character) []leaf {
	var leaves []leaf
	for name, value := range c.Settings {
		leaves = leaf{path: strings.Split(name, "."), value: value}.flatten(leaves)
	}
	for name, value := range c.Secrets {
		leaves = leaf{path: strings.Split(name, "."), value: value, filed: true}.flatten(leaves)
	}
	return leaves
}

func (l leaf) flatten(into []leaf) []leaf {
	if len(l.path) > maxDepth {
		return append(into, leaf{l.path[:maxDepth+1], l.value, l.filed})
	}
	switch value := l.value.(type) {
	case nil:
	case map[string]any:
		// Any change to a command's arguments or environment, a removal too, makes it another command.
		if value["command"] != nil {
			into = append(into, leaf{append(slices.Clip(l.path), "command"), value, false})
		}
		for name, inner := range value {
			into = leaf{slices.Concat(l.path, strings.Split(name, ".")), inner, l.filed}.flatten(into)
		}
	case []any:
		for _, inner := range value {
			into = leaf{l.path, inner, l.filed}.flatten(into)
		}
	case string:
		// Plugins take JSON in a string for the object itself.
		text := strings.TrimSpace(value)
		if (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Unmarshal([]byte(text), &l.value) == nil {
			return l.flatten(into)
		}
		if value != "" {
			into = append(into, l)
		}
	default:
		into = append(into, l)
	}
	return into
}

// added returns the leaves of c that before does not have.
func added(c, before elizago.Character) []leaf {
	known := map[[2]string]bool{}
	for _, l := range leavesOf(before) {
		known[[2]string{l.name(), l.text()}] = true
	}
	return slices.DeleteFunc(leavesOf(c), func(l leaf) bool { return known[[2]string{l.name(), l.text()}] })
}

// Plugins do not declare what their settings mean, so these go by the names that are usual.
var (
	// systemName matches the variables that steer a loader, a shell, a runtime or a common tool.
	systemName = regexp.MustCompile(`(?i)^((NODE|BUN|NPM|YARN|PNPM|ESBUILD|DENO|LD|DYLD|BASH|GIT|SSH|SSL|OPENSSL|GLIBC|XDG|PIP|UV|JAVA|_JAVA|JDK|ELIZAGO)_|PYTHON|PERL|RUBY)` +
		`|^(COMSPEC|PATHEXT|SYSTEMROOT|USERPROFILE|(LOCAL)?APPDATA|TMP|TEMP|IFS|PS4|SHELLOPTS|EDITOR|VISUAL|PAGER|BROWSER|GOFLAGS)$`)
	programWord = regexp.MustCompile(`^(COMMANDS?|CMD|ARGS|ARGV|ENV|SHELL|EXEC|EXECUTABLE|PROGRAM|BIN|BINARY|SCRIPTS?|RUNTIME|PROXY)$`)
	fileWord    = regexp.MustCompile(`(PATHS?|DIRS?|DIRECTORY|DIRECTORIES|FOLDERS?|FILENAME)$|^(FILES?|KEYFILE|LOGFILE|HOME|CWD|WORKSPACE)$`)
	localPath   = regexp.MustCompile(`(?i)^(~[/\\]|\.[/\\]|\.\w+$|[a-z]:[/\\]|\\|(file|sqlite|pglite|unix):)|(^|[/\\])\.\.([/\\]|$)`)
)

const (
	namesProgram = "chooses or steers a program"
	namesFile    = "names a file or a folder"
)

// danger says what a setting could make the server do, or is empty.
func (l leaf) danger() string {
	if len(l.path) > maxDepth {
		return "is nested too deep to be checked"
	}
	if slices.Contains(sandbox.Settings, l.path[0]) {
		return "would change the sandbox"
	}
	if systemName.MatchString(l.path[0]) {
		return namesProgram
	}
	for _, part := range l.path {
		switch words := words(part); {
		case len(words) == 0:
		case programWord.MatchString(words[len(words)-1]):
			return namesProgram
		case fileWord.MatchString(words[len(words)-1]):
			return namesFile
		}
	}
	switch l.name() {
	case "avatar": // A path here is one of a URL.
		return ""
	case "GOOGLE_APPLICATION_CREDENTIALS":
		return namesFile
	case "LOAD_DOCS_ON_STARTUP":
		if (elizago.Setting{Value: l.value}).Bool() {
			return namesFile
		}
	}
	if isPath(strings.TrimSpace(l.text())) {
		return namesFile
	}
	return ""
}

// isPath tells /etc/passwd from /help, and from a key in Base64, by the folders at the root.
func isPath(text string) bool {
	if localPath.MatchString(text) {
		return true
	}
	parts := strings.Split(path.Clean(text), "/")
	if len(parts) < 2 || parts[0] != "" {
		return false
	}
	top, _ := os.ReadDir("/") // Without it only the root itself counts.
	return parts[1] == "" || slices.ContainsFunc(top, func(entry os.DirEntry) bool { return strings.EqualFold(entry.Name(), parts[1]) })
}
