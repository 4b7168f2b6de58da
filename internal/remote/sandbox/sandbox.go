// Package sandbox starts programs that nobody has vouched for. Package access says what they
// may reach, package kernel holds them to it, and this one sets them up and watches them.
package sandbox

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
)

// The settings, which only the operator can give.
const (
	ReadSetting   = "PLUGIN_ALLOW_READ"
	WriteSetting  = "PLUGIN_ALLOW_WRITE"
	MemorySetting = "PLUGIN_MEMORY_MB"
	SwitchSetting = "PLUGIN_SANDBOX"
)

// Settings lists them.
var Settings = []string{ReadSetting, WriteSetting, MemorySetting, SwitchSetting}

var settingFor = map[access.Mode]string{access.Read: ReadSetting, access.Write: WriteSetting}

// Server is what the sandboxes of one process keep their programs from.
type Server struct {
	DataDir string
	// Characters has the files that the command line named.
	Characters []string
	// Plugins has the files and folders that the agent loads.
	Plugins []string
	// Env has grants for every agent, which add to an agent's own.
	Env settings.Environment
	// Port is where the API takes any caller for the operator, or 0.
	Port int
}

// Sandbox starts the programs of one agent. It is safe for concurrent use.
type Sandbox struct {
	site     access.Site
	folder   string
	port     int
	granted  access.Paths
	memoryMB int
	features func() kernel.Features
	isOff    bool
	hasToken bool

	announce sync.Once
	refusals refusals
}

// New reads an agent's settings. It touches nothing until a program starts.
func New(server Server, agent elizago.ID, operators func(name string) elizago.Setting) (*Sandbox, error) {
	s := &Sandbox{
		site: access.Site{Project: ".", Home: usersHome(), Data: server.DataDir, Characters: server.Characters, Plugins: server.Plugins},
		port: server.Port, features: kernel.Probe, hasToken: operators("ELIZA_SERVER_AUTH_TOKEN").IsSet(),
		refusals: refusals{counts: map[string]int{}},
	}
	var err error
	s.folder, err = filepath.Abs(filepath.Join(server.DataDir, "plugins", string(agent)))
	r, isOn := settings.Reader{Get: operators}, true
	s.memoryMB = r.AtLeast(16, MemorySetting, 2048)
	read, badRead := pathsIn(operators(ReadSetting), server.Env.Get(ReadSetting))
	write, badWrite := pathsIn(operators(WriteSetting), server.Env.Get(WriteSetting))
	badSwitch := operators(SwitchSetting).Decode(&isOn)
	s.granted, s.isOff = access.Paths{Read: read, Write: write}, !isOn
	if s.isOff {
		s.features = func() kernel.Features { return kernel.Features{Usage: kernel.Probe().Usage} }
	}
	return s, r.Err(err, badRead, badWrite, badSwitch)
}

// usersHome is "" if there is none. A service or an image that points HOME at its project has not made that a home.
func usersHome() string {
	home, _ := os.UserHomeDir()
	if home != "" && access.Real(home) != access.Real(".") {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return home
}

// pathsIn takes JSON arrays, or text with commas or PATH's separator between the paths.
func pathsIn(given ...elizago.Setting) (all []string, err error) {
	for _, setting := range given {
		var paths []string
		if text := strings.TrimSpace(setting.String()); !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
			paths = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == filepath.ListSeparator || r == '\n' })
		} else if setting.Decode(&paths) != nil {
			return nil, fmt.Errorf(`setting %s must list paths, such as "notes,~/shared" or ["notes", "~/shared"]`, setting.Name)
		}
		all = append(all, slices.DeleteFunc(expand(paths), func(path string) bool { return slices.Contains(all, path) })...)
	}
	return all, nil
}

// expand drops the empty paths, which would mean the working folder, and reads a leading ~.
func expand(paths []string) (expanded []string) {
	home, _ := os.UserHomeDir()
	for _, path := range paths {
		path = strings.TrimSpace(path)
		if rest, found := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); found && home != "" {
			path = filepath.Join(home, rest)
		}
		if path != "" {
			expanded = append(expanded, path)
		}
	}
	return expanded
}

// Secrets returns those of a plugin's requests that are never granted.
func Secrets(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !slices.ContainsFunc(expand([]string{path}), access.IsOperators) })
}

// Lacking returns the requests that a program with these wants would be refused, by the setting that grants them.
func (s *Sandbox) Lacking(wants access.Wants, requests access.Paths) map[string][]string {
	lacking, policy := map[string][]string{}, sync.OnceValue(func() *access.Policy { return s.Policy(wants) })
	for mode, paths := range map[access.Mode][]string{access.Read: requests.Read, access.Write: requests.Write} {
		for _, path := range expand(paths) {
			if target := access.Real(path); policy().Mode(target) < mode && !policy().IsSecret(target) {
				lacking[settingFor[mode]] = append(lacking[settingFor[mode]], path)
			}
		}
	}
	return lacking
}

// Folder is where the agent's programs are built, and where they keep their data.
func (s *Sandbox) Folder() string { return s.folder }

// MemoryMB is the limit of each program, with all that it starts.
func (s *Sandbox) MemoryMB() int { return s.memoryMB }

// Home returns the folder of the program with this name.
func (s *Sandbox) Home(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, name)
	if plain = strings.Trim(plain, ". "); plain != name || len(plain) > 100 { // Two names must not come to one folder.
		plain = fmt.Sprintf("%.50s-%.8s", plain, elizago.DeriveID(name))
	}
	return filepath.Join(s.folder, "homes", cmp.Or(plain, "program"))
}

// Program says what one program needs.
type Program struct {
	// Name labels it in the log, and Home is the name of its folder.
	Name, Home string
	// Wants need not have its command, its home or the operator's grants.
	Wants access.Wants
	// Limit, if set, returns the arguments with which the program holds itself to the
	// rules. They go first, and only where the system cannot.
	Limit func(rules []access.Rule) []string
	// Logger is asked anew for each line.
	Logger func() *slog.Logger
}

// Policy returns what a program may reach, apart from its own folders.
func (s *Sandbox) Policy(wants access.Wants) *access.Policy {
	wants.Granted, wants.Asked = s.granted, access.Paths{Read: expand(wants.Asked.Read), Write: expand(wants.Asked.Write)}
	if s.isOff {
		wants.Own.Write = []string{string(filepath.Separator)}
	}
	return s.site.Policy(wants)
}
