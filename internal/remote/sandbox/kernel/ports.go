package kernel

import (
	"fmt"
	"net"
	"net/netip"
	"runtime"
)

// mark is an abstract socket: like a port it is known to the whole machine, and goes with its process.
func mark(port int) string { return fmt.Sprintf("@elizago/no-token/%d", port) }

// ClosePort tells the supervisors of all other processes to keep their children from a port, until release is called.
func ClosePort(port int) (release func()) {
	if runtime.GOOS == "linux" {
		if socket, err := net.ListenPacket("unixgram", mark(port)); err == nil { // Or else it is marked already.
			return func() { _ = socket.Close() }
		}
	}
	return func() {}
}

func (r Rules) closes(address netip.AddrPort) bool {
	if host := address.Addr().Unmap(); !host.IsLoopback() && !host.IsUnspecified() {
		return false
	}
	if r.Port != 0 && address.Port() == r.Port {
		return true
	}
	socket, err := net.Dial("unixgram", mark(int(address.Port())))
	return err == nil && socket.Close() == nil
}
