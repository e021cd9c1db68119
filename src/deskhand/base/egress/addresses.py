"""Tells public addresses from the rest.

The flags of `ipaddress` will not do: `is_private` misses carrier-grade NAT, `is_global` accepts
multicast and a private address inside NAT64, and both change between Python releases.
"""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network

_RESERVED = [
    (ip_network(network), reason)
    for network, reason in [
        ("0.0.0.0/8", "an unspecified address"),  # RFC 1122
        ("10.0.0.0/8", "a private address"),  # RFC 1918
        ("100.64.0.0/10", "a carrier-grade NAT address"),  # RFC 6598
        ("127.0.0.0/8", "a loopback address"),  # RFC 1122
        ("169.254.0.0/16", "a link-local address"),  # RFC 3927
        ("172.16.0.0/12", "a private address"),  # RFC 1918
        ("192.0.0.0/24", "a reserved address"),  # RFC 6890
        ("192.0.2.0/24", "a documentation address"),  # RFC 5737
        ("192.88.99.0/24", "a 6to4 relay address"),  # RFC 7526
        ("192.168.0.0/16", "a private address"),  # RFC 1918
        ("198.18.0.0/15", "a benchmarking address"),  # RFC 2544
        ("198.51.100.0/24", "a documentation address"),  # RFC 5737
        ("203.0.113.0/24", "a documentation address"),  # RFC 5737
        ("224.0.0.0/4", "a multicast address"),  # RFC 5771
        ("240.0.0.0/4", "a reserved address"),  # RFC 1112; includes broadcast
        # Azure serves each machine's own configuration from this otherwise public address.
        ("168.63.129.16/32", "a cloud platform address"),
        ("::/128", "an unspecified address"),  # RFC 4291
        ("::1/128", "a loopback address"),  # RFC 4291
        ("64:ff9b:1::/48", "a local NAT64 address"),  # RFC 8215
        ("2001::/23", "a reserved address"),  # RFC 2928; includes Teredo, RFC 4380
        ("2001:db8::/32", "a documentation address"),  # RFC 3849
        ("3fff::/20", "a documentation address"),  # RFC 9637
        ("fc00::/7", "a private address"),  # RFC 4193
        ("fe80::/10", "a link-local address"),  # RFC 4291
        ("ff00::/8", "a multicast address"),  # RFC 4291
    ]
]
_NAT64 = IPv6Network("64:ff9b::/96")  # RFC 6052
_GLOBAL_UNICAST = IPv6Network("2000::/3")  # RFC 3587


def why_not_public(text: str) -> str | None:
    """Return a reason such as "a loopback address", or None for a public address."""
    try:
        address = ip_address(text)
    except ValueError:
        return "an unreadable address"
    if isinstance(address, IPv6Address) and (wrapped := _unwrap(address)):
        inner, wrapping = wrapped
        reason = why_not_public(str(inner))
        return reason and f"{reason} inside {wrapping}"
    for network, reason in _RESERVED:
        if address in network:
            return reason
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return "a reserved address"
    return None


def _unwrap(address: IPv6Address) -> tuple[IPv4Address, str] | None:
    """Return the IPv4 address inside an IPv6 one, where its packets would end up."""
    if address.ipv4_mapped is not None:  # RFC 4291
        return address.ipv4_mapped, "an IPv4-mapped one"
    if address.sixtofour is not None:  # RFC 3056
        return address.sixtofour, "a 6to4 one"
    if address in _NAT64:
        return IPv4Address(address.packed[-4:]), "a NAT64 one"
    return None
