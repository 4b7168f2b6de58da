package sandbox

import (
	"log/slog"
	"runtime"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/platform/disk"
)

// Report says what a sandbox enforces on this system.
type Report struct {
	Protections []Protection `json:"protections"`
	MemoryMB    int          `json:"memoryMB"`
	// Read and Write are the operator's grants.
	Read  []string `json:"read"`
	Write []string `json:"write"`
}

// Protection is one thing that a program is kept from.
type Protection struct {
	Name     string `json:"name" jsonschema:"files, permissions, signals, sockets, operator or memory"`
	Enforced bool   `json:"enforced"`
	// Detail says what holds, or else what does not and why.
	Detail string `json:"detail"`
}

// Report tries the system's means, once in the life of this process.
func (s *Sandbox) Report() Report {
	f := s.features()
	needs := func(what string) string {
		switch {
		case s.isOff:
			return " (" + SwitchSetting + " is false)"
		case runtime.GOOS != "linux":
			return " (this needs Linux)"
		}
		return " (this needs " + what + ")"
	}
	const supervisor = "Linux 5.19, and a container that allows seccomp's notifications"
	files := "a plugin can read and write all that this user can"
	if !s.isOff {
		files += ", but for Node's own file calls"
	}
	report := Report{MemoryMB: s.memoryMB, Read: append([]string{}, s.granted.Read...), Write: append([]string{}, s.granted.Write...)}
	add := func(name string, enforced bool, holds, lacks string) {
		if !enforced {
			holds = lacks
		}
		report.Protections = append(report.Protections, Protection{name, enforced, holds})
	}
	add("files", f.Files(), "a plugin writes only its own folders, and reads no .env, character, data, home or other process",
		files+needs("Landlock, of Linux 5.13"))
	add("permissions", f.Supervisor, "it changes the permissions of no file that it may not write",
		"it can change the permissions of this user's files"+needs(supervisor))
	add("signals", f.Signals(), "it signals only what it has started",
		"it can end the server"+needs(supervisor))
	add("sockets", f.Sockets(), "it reaches no other program's Unix socket",
		"it can reach this user's Unix sockets, such as Docker's"+needs(supervisor+" and pidfd_getfd"))
	add("operator", f.Connect || s.hasToken, "it cannot call the server without the token",
		"it can call the server as its operator; set ELIZA_SERVER_AUTH_TOKEN"+needs("the token, or "+supervisor+" and pidfd_getfd"))
	add("memory", f.Usage, "it is restarted when it passes "+MemorySetting,
		"only Node's heap is held to "+MemorySetting+needs("/proc"))
	return report
}

// Split returns the names of what is enforced, and what is not.
func (r Report) Split() (enforced []string, lacking []Protection) {
	for _, p := range r.Protections {
		if p.Enforced {
			enforced = append(enforced, p.Name)
		} else {
			lacking = append(lacking, p)
		}
	}
	return enforced, lacking
}

// Absent returns the grants to read that name nothing, and so may be mistyped.
func (r Report) Absent() []string {
	return slices.DeleteFunc(slices.Clone(r.Read), func(path string) bool { return disk.Exists(path) })
}

func (r Report) log(logger *slog.Logger) {
	for _, path := range r.Absent() {
		logger.Warn("a granted path does not exist; it is taken as written, with no wildcards", "path", path, "setting", ReadSetting)
	}
	enforced, lacking := r.Split()
	logger.Info("plugins run in a sandbox", "enforced", strings.Join(enforced, ","), "memoryMB", r.MemoryMB)
	for _, p := range lacking {
		logger.Warn("the sandbox does not enforce this here", "what", p.Name, "so", p.Detail)
	}
}
