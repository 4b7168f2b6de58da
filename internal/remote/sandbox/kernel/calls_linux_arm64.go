package kernel

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

func legacyVerdicts() []verdict       { return nil }
func legacyHandlers() map[int]handler { return map[int]handler{} }
