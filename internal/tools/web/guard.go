package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

const maxRedirects = 10

// ErrNotPublic is the error for an address that is neither public nor allowed.
var ErrNotPublic = errors.New("not a public address")

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	translated = netip.MustParsePrefix("64:ff9b::/96") // NAT64, which ends in an IPv4 address

	// reserved are the ranges that netip takes for global, but that are not the internet's.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // inside carriers, VPNs and clouds
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's own services
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("192.0.2.0/24"),
		netip.MustParsePrefix("192.88.99.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("198.51.100.0/24"),
		netip.MustParsePrefix("203.0.113.0/24"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/23"), // Teredo among others
		netip.MustParsePrefix("2001:db8::/32"),
		netip.MustParsePrefix("2002::/16"), // 6to4, which can wrap any IPv4 address
		netip.MustParsePrefix("3fff::/20"),
	}
)

// isPublic reports whether an address belongs to the internet at large.
func isPublic(addr netip.Addr) bool {
	if addr = addr.Unmap(); translated.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// guarded gives a client that connects only to public addresses, and to each allowed host:port. It
// checks the address that a socket is about to connect to, so neither a redirect nor a name that
// resolves anew gets round it. It uses no proxy, which would connect in its place.
func guarded(allow []string) *http.Client {
	dial := func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		var dialer net.Dialer
		if !slices.ContainsFunc(allow, func(allowed string) bool { return strings.EqualFold(allowed, hostPort) }) {
			dialer.Control = func(_, address string, _ syscall.RawConn) error {
				if to, err := netip.ParseAddrPort(address); err == nil && isPublic(to.Addr()) {
					return nil
				}
				return refusal{hostPort}
			}
		}
		return dialer.DialContext(ctx, network, hostPort)
	}
	return &http.Client{
		Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 256 << 10},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return fmt.Errorf("it redirects more than %d times", maxRedirects)
			}
			return nil
		},
	}
}

// refusal names the host that was asked for, and not what it resolved to.
type refusal struct{ hostPort string }

func (r refusal) Error() string {
	return fmt.Sprintf("%s is %v; the server's owner can list it under web.allow", r.hostPort, ErrNotPublic)
}

func (refusal) Unwrap() error { return ErrNotPublic }
