// Package kernel holds a process, and all that it starts, to a policy. Only Linux has the means.
//
// Landlock does the most, but it can only allow whole folders, and tells nobody what it refuses.
// So a seccomp filter passes the calls that name a file or an address to a supervisor in this
// process. That reports refusals, and itself makes the calls that Landlock has no rule for.
package kernel

import (
	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// Features are the means that a system has.
type Features struct {
	// Landlock is the version of its interface, or 0.
	Landlock int
	// Filter says that seccomp can refuse calls, and Supervisor that it can pass them to us.
	Filter, Supervisor bool
	// Connect says that the supervisor can connect a child's sockets for it.
	Connect bool
	// Usage says that a child's memory can be measured.
	Usage bool
}

// The versions of Landlock that first cover these.
const (
	landlockRefer    = 2
	landlockTruncate = 3
	landlockIoctl    = 5
	landlockScopes   = 6
	landlockSockets  = 9
)

// Files reports whether a child can neither use a file outside its policy nor look into another process.
func (f Features) Files() bool {
	return f.Landlock >= landlockTruncate || f.Landlock > 0 && f.Filter
}

// Signals reports whether a child cannot end a process that is not its own.
func (f Features) Signals() bool {
	return f.Supervisor || f.Landlock >= landlockScopes && f.Filter
}

// Sockets reports whether a child cannot reach a Unix socket outside its policy.
func (f Features) Sockets() bool { return f.Connect || f.Landlock >= landlockSockets }

// Rules are what one child is held to.
type Rules struct {
	Features
	Policy *access.Policy
	// Port is closed to it on this machine, unless it is 0.
	Port uint16
	// Refused is told of a path or an address that the child was refused. The mode is None if no setting can grant it.
	Refused func(target string, mode access.Mode)
	Family  *Family
}
