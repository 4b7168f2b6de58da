//go:build !(linux && (amd64 || arm64))

package kernel

import "os/exec"

// Probe finds no means here.
func Probe() Features { return Features{} }

// Start only calls start.
func Start(_ *exec.Cmd, _ Rules, start func() error) error { return start() }

// Members cannot be found here.
func (*Family) Members() []int { return nil }

// Memory cannot be measured here.
func Memory([]int) int64 { return 0 }
