package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago/internal/remote/sandbox/access"
	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
)

// Process is a program that runs in a sandbox, with all that it has started.
type Process struct {
	tether    tether
	family    kernel.Family
	temporary string
	// life ends with Kill, or with the limit that the program has passed.
	life    context.Context
	end     context.CancelCauseFunc
	cleanUp sync.Once
}

// Variables names those that say where a program keeps its files. A sandbox sets them unless the command has.
var Variables = []string{"HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"}

// Start starts cmd, which cannot outlive this process. The caller waits for cmd, and must call Kill.
func (s *Sandbox) Start(cmd *exec.Cmd, program Program) (_ *Process, err error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	s.announce.Do(func() { s.Report().log(program.Logger()) })
	p, home := &Process{}, s.Home(program.Home)
	p.life, p.end = context.WithCancelCause(context.Background())
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	// Not beside the home, as the path of a socket has at most 108 bytes.
	if p.temporary, err = os.MkdirTemp("", "elizago-"); err != nil {
		return nil, err
	}
	cmd.Env = append([]string{
		"HOME=" + home, "USERPROFILE=" + home, "TMPDIR=" + p.temporary, "TMP=" + p.temporary, "TEMP=" + p.temporary,
		"PYTHONPYCACHEPREFIX=" + filepath.Join(home, ".cache", "python"), // Python would write beside each file that it imports.
	}, cmd.Env...)

	features, policy := s.features(), s.Policy(wantsOf(cmd, program.Wants, home, p.temporary))
	rules := kernel.Rules{
		Features: features, Policy: policy, Port: uint16(s.port), Family: &p.family,
		Refused: func(target string, mode access.Mode) {
			s.refusals.add(program, target, mode, mode != access.None && policy.IsSecret(target))
		},
	}
	if program.Limit != nil && !features.Files() && !s.isOff {
		cmd.Args = slices.Insert(cmd.Args, 1, program.Limit(policy.RulesByName())...)
	}
	err = kernel.Start(cmd, rules, func() error { return p.tether.start(cmd, &p.family, p.temporary) })
	if err != nil {
		p.Kill()
		if cmd.Process != nil {
			_ = cmd.Wait() // It has been killed.
		}
		return nil, err
	}
	if features.Usage {
		go p.watchMemory(s.memoryMB)
	}
	return p, nil
}

// wantsOf adds what any program needs: itself, those of PATH, its certificates and its folders.
func wantsOf(cmd *exec.Cmd, wants access.Wants, own ...string) access.Wants {
	command := cmd.Path
	if !filepath.IsAbs(command) {
		command = filepath.Join(cmd.Dir, command)
	}
	// The server's PATH, as the command's may be a plugin's own choice.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	wants.Programs = slices.Concat(wants.Programs, path, []string{command})
	wants.Own.Write = slices.Concat(wants.Own.Write, own)
	for name := range strings.FieldsSeq("SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS") {
		wants.Asked.Read = slices.Concat(wants.Asked.Read, filepath.SplitList(os.Getenv(name)))
	}
	return wants
}

// Kill ends the program and all that it has started, and removes its temporary folder. It is safe to call twice.
func (p *Process) Kill() {
	p.cleanUp.Do(func() {
		p.end(nil)
		p.tether.kill()
		_ = os.RemoveAll(p.temporary) // The system clears what is left.
	})
}

// Exceeded returns the limit for which the program was ended, or nil.
func (p *Process) Exceeded() error {
	if cause := context.Cause(p.life); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// The members change seldom, and finding them costs more than weighing them.
const memoryInterval, looksPerCensus = 200 * time.Millisecond, 4

func (p *Process) watchMemory(limitMB int) {
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	var members []int
	for look := 0; ; look++ {
		select {
		case <-p.life.Done():
			return
		case <-ticker.C:
		}
		if look%looksPerCensus == 0 {
			members = p.family.Members()
		}
		if used := int(kernel.Memory(members) >> 20); used > limitMB {
			p.end(fmt.Errorf("it used %d MB of memory, and its limit is %d (%s)", used, limitMB, MemorySetting))
			p.Kill()
		}
	}
}
