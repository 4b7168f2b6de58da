package fetch

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Setting is the variable in which the operator lists the networks that are allowed besides the public internet.
const Setting = "FETCH_ALLOWED_NETWORKS"

// Policy says which addresses may be dialled. The zero value allows only public ones.
type Policy struct{ also []netip.Prefix }

// ParsePolicy reads the value of [Setting]: addresses and CIDR networks, with commas between them.
func ParsePolicy(text string) (Policy, error) {
	var policy Policy
	for entry := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		network, err := netip.ParsePrefix(entry)
		if address, notBare := netip.ParseAddr(entry); notBare == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return Policy{}, fmt.Errorf("setting %s must list addresses or networks, such as 10.1.0.0/16, and not %q", Setting, entry)
		}
		policy.also = append(policy.also, network)
	}
	return policy, nil
}

// Allows reports whether an address may be dialled.
func (p Policy) Allows(address netip.Addr) bool {
	address = address.Unmap().WithZone("") // No prefix contains the other forms.
	return isPublic(address) || within(p.also, address)
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// nat64 ends in the IPv4 address that a gateway dials.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")

	// special has the blocks set aside by IANA for which netip has no test.
	special = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carriers' NAT, and many VPNs
		netip.MustParsePrefix("168.63.129.16/32"), // not IANA's: Azure's host, as its guests see it
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("240.0.0.0/4"),      // reserved
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, with Teredo's tunnels to IPv4
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4's tunnels to IPv4
		netip.MustParsePrefix("3fff::/20"),        // documentation
	}
)

func isPublic(address netip.Addr) bool {
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !within(special, address) && (address.Is4() || globalIPv6.Contains(address))
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}
