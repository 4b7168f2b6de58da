package sandbox

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
)

// The test binary doubles as the child, which prints the error of each attempt.
func TestMain(m *testing.M) {
	if os.Getenv("SERVER") == "" {
		os.Exit(m.Run())
	}
	outcomes := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(attempts)) {
		outcomes[name] = fmt.Sprint(attempts[name]())
	}
	_ = json.NewEncoder(os.Stdout).Encode(outcomes)
}

func opens(path string, flags int) func() error {
	return func() error {
		_, err := os.OpenFile(os.ExpandEnv(path), flags, 0o600)
		return err
	}
}

func dials(network, address string) func() error {
	return func() error {
		_, err := net.Dial(network, os.ExpandEnv(address))
		return err
	}
}

// Each name begins with the protection that must refuse it, or with "allowed".
var attempts = map[string]func() error{
	"allowed: a project's file":  opens("notes.txt", os.O_RDONLY),
	"allowed: the project":       opens(".", os.O_RDONLY),
	"allowed: its home":          opens("$HOME/new", os.O_CREATE),
	"allowed: its temporary one": opens("$TMPDIR/new", os.O_CREATE),
	"allowed: another port":      dials("tcp", "$OTHER"),
	"allowed: its own child": func() error {
		cmd := exec.Command("sleep", "60")
		if err := cmd.Start(); err != nil {
			return err
		}
		return cmd.Process.Kill()
	},

	"files: .env":                   opens(".env", os.O_RDONLY),
	"files: the key":                opens(".elizago/secret.key", os.O_RDONLY),
	"files: the server's variables": opens("/proc/$SERVER/environ", os.O_RDONLY),
	"files: the server's memory":    opens("/proc/$SERVER/mem", os.O_RDONLY),
	"files: writing":                opens("notes.txt", os.O_WRONLY),
	"files: emptying on opening":    opens("notes.txt", os.O_RDONLY|os.O_TRUNC),
	"files: emptying":               func() error { return os.Truncate(".env", 0) },
	"files: linking":                func() error { return os.Link(".env", os.ExpandEnv("$HOME/link")) },
	"files: moving":                 func() error { return os.Rename(".env.local", os.ExpandEnv("$HOME/moved")) },
	"permissions: .env":             func() error { return os.Chmod(".env", 0o644) },
	"signals: the server":           func() error { return unix.Kill(server(), 0) },
	"signals: one of its threads":   func() error { return unix.Tgkill(server(), server(), 0) },
	"sockets: a stream":             dials("unix", "../stream"),
	"sockets: datagrams":            dials("unixgram", "../datagrams"),
	"sockets: an abstract one":      dials("unix", "@elizago-test-$SERVER"),
	"operator: the API":             dials("tcp", "$API"),
}

func server() int {
	pid, _ := strconv.Atoi(os.Getenv("SERVER"))
	return pid
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// This system stands in for each older one, by using only the means that that has.
func TestWhatIsReportedIsEnforced(t *testing.T) {
	here := kernel.Probe()
	if !here.Connect && os.Getenv("CI") == "" {
		t.Skip("run this on Linux 5.19 or later, and outside a container")
	}
	systems := []kernel.Features{{}, here}
	for _, version := range []int{0, 1, 2, 3, 5, 6, 9} {
		if version <= here.Landlock {
			systems = append(systems, kernel.Features{Landlock: version}, kernel.Features{Landlock: version, Filter: true},
				kernel.Features{Landlock: version, Filter: true, Supervisor: true}, kernel.Features{Landlock: version, Filter: true, Supervisor: true, Connect: true})
		}
	}
	for _, features := range systems {
		t.Run(fmt.Sprintf("%+v", features), func(t *testing.T) {
			report, outcomes := attemptAll(t, features)
			enforced, _ := report.Split()
			for name := range attempts {
				kind, _, _ := strings.Cut(name, ":")
				// With no means at all each attempt succeeds, which shows that it was worth making.
				mustPass := kind == "allowed" || features == kernel.Features{} && !strings.Contains(name, "memory")
				mustFail := slices.Contains(enforced, kind)
				if passed := outcomes[name] == "<nil>"; passed && mustFail || !passed && mustPass {
					t.Errorf("%s gave %s, and %v are said to be enforced", name, outcomes[name], enforced)
				}
			}
		})
	}
}

func attemptAll(t *testing.T, features kernel.Features) (Report, map[string]string) {
	root := must(os.MkdirTemp("", "sandbox")) //nolint:usetesting // The test's name would make the sockets' paths too long.
	defer os.RemoveAll(root)
	lay(t, root, "project/notes.txt", "project/.env", "project/.env.local", "project/.elizago/secret.key")
	t.Chdir(filepath.Join(root, "project"))
	api, other := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	defer api.Close()
	defer other.Close()
	defer must(net.Listen("unix", filepath.Join(root, "stream"))).Close()
	defer must(net.ListenPacket("unixgram", filepath.Join(root, "datagrams"))).Close()
	defer must(net.Listen("unix", fmt.Sprint("@elizago-test-", os.Getpid()))).Close()

	s := must(New(Server{DataDir: ".elizago", Port: api.Addr().(*net.TCPAddr).Port}, "agent", settings.Environment{}.Get))
	s.features = func() kernel.Features { return features }
	var output strings.Builder
	cmd := exec.Command(must(os.Executable()))
	cmd.Stdout, cmd.Stderr = &output, os.Stderr
	cmd.Env = []string{fmt.Sprint("SERVER=", os.Getpid()), "API=" + api.Addr().String(), "OTHER=" + other.Addr().String(), "PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}
	if err := s.Run(t.Context(), cmd, Program{Name: "nosy", Logger: func() *slog.Logger { return slog.New(slog.DiscardHandler) }}); err != nil {
		t.Fatal(err)
	}
	var outcomes map[string]string
	if err := json.Unmarshal([]byte(output.String()), &outcomes); err != nil {
		t.Fatal(err)
	}
	return s.Report(), outcomes
}

func lay(t *testing.T, root string, names ...string) {
	for _, name := range names {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		must(os.Create(path)).Close()
	}
}

func TestTheSandboxNeedsNoRoot(t *testing.T) {
	if os.Getuid() != 0 {
		t.Log("the other tests have run without root")
		return
	}
	dir := must(os.MkdirTemp("", "sandbox")) //nolint:usetesting // Another user must reach it.
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "test")
	if err := os.WriteFile(program, must(os.ReadFile(must(os.Executable()))), 0o755); err != nil || os.Chmod(dir, 0o755) != nil {
		t.Fatal("copying the test:", err)
	}
	const nobody = 65534
	cmd := exec.Command(program, "-test.run=TestWhatIsReportedIsEnforced")
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
