//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// connect checks a copy of the address, and connects the child's socket to that copy.
func (c *call) connect() answer {
	size := c.int(2)
	if size < 2 || size > unix.SizeofSockaddrAny {
		return done(unix.EINVAL)
	}
	address, err := c.read(c.args[1], size)
	if err == nil {
		address, err = c.vet(address)
	}
	switch {
	case err != nil:
		return done(err)
	case !c.Connect:
		return proceed
	}
	socket, err := c.borrow(c.int(0))
	if err != nil {
		return done(err)
	}
	c.held = append(c.held, socket)
	return answer{later: func() error {
		for {
			_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address)))
			if errno == 0 {
				return nil
			} else if !errors.Is(errno, unix.EINTR) {
				return errno
			}
		}
	}}
}

// Where the kernel's forms of an address have their parts.
const (
	offsetPath, offsetPort = 2, 2
	offsetIPv4, offsetIPv6 = 4, 8
)

// vet returns the address to connect to in place of the child's, or why it may not.
func (c *call) vet(address []byte) ([]byte, error) {
	padded := make([]byte, unix.SizeofSockaddrAny+1)
	copy(padded, address)
	var host netip.Addr
	switch binary.NativeEndian.Uint16(padded) {
	case unix.AF_INET:
		host = netip.AddrFrom4([4]byte(padded[offsetIPv4:]))
	case unix.AF_INET6:
		host = netip.AddrFrom16([16]byte(padded[offsetIPv6:]))
	case unix.AF_UNIX:
		path, _, _ := bytes.Cut(padded[offsetPath:], []byte{0})
		if len(path) == 0 { // An abstract name has no file to tell whose it is.
			return nil, unix.EACCES
		}
		found, err := c.find(c.from(unix.AT_FDCWD, string(path)), true)
		if err != nil {
			return nil, err
		} else if !c.may(access.Write, found.path) {
			return nil, unix.EACCES
		}
		return append(padded[:offsetPath], found.ours()+"\x00"...), nil
	}
	if target := netip.AddrPortFrom(host, binary.BigEndian.Uint16(padded[offsetPort:])); c.closes(target) {
		c.Refused(target.String(), access.None)
		return nil, unix.EACCES
	}
	return address, nil
}
