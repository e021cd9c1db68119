from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.base.egress.addresses import why_not_public


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("0.0.0.0", "an unspecified address"),
        ("10.255.255.255", "a private address"),
        ("172.16.0.0", "a private address"),
        ("172.31.255.255", "a private address"),
        ("192.168.1.1", "a private address"),
        ("100.64.0.0", "a carrier-grade NAT address"),
        ("100.127.255.255", "a carrier-grade NAT address"),
        ("127.9.9.9", "a loopback address"),
        ("169.254.1.1", "a link-local address"),
        ("192.0.0.8", "a reserved address"),
        ("198.19.0.1", "a benchmarking address"),
        ("203.0.113.7", "a documentation address"),
        ("224.0.1.1", "a multicast address"),
        ("255.255.255.255", "a reserved address"),
        ("::", "an unspecified address"),
        ("::1", "a loopback address"),
        ("fd12::1", "a private address"),
        ("fe80::1%eth0", "a link-local address"),
        ("fec0::1", "a reserved address"),
        ("ff0e::1", "a multicast address"),
        ("2001:db8::1", "a documentation address"),
        ("2001:0:1234::1", "a reserved address"),
        ("::10.0.0.1", "a reserved address"),
        ("::ffff:0:10.0.0.1", "a reserved address"),
        ("::ffff:127.0.0.1", "a loopback address inside an IPv4-mapped one"),
        ("64:ff9b::10.0.0.1", "a private address inside a NAT64 one"),
        ("64:ff9b:1::1", "a local NAT64 address"),
        ("2002:c0a8:101::1", "a private address inside a 6to4 one"),
        ("example.com", "an unreadable address"),
    ],
)
def test_an_address_that_is_not_public_gets_a_named_reason(address, reason):
    assert why_not_public(address) == reason


@pytest.mark.parametrize(
    "address",
    [
        "9.255.255.255",
        "11.0.0.0",
        "100.63.255.255",
        "100.128.0.0",
        "172.15.255.255",
        "172.32.0.0",
        "223.255.255.255",
        "2001:200::1",
        "2a00::1",
        "64:ff9b::11.0.0.1",
    ],
)
def test_the_neighbours_of_reserved_ranges_are_public(address):
    assert why_not_public(address) is None


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_change_the_verdict(address):
    six_to_four = IPv6Address(b"\x20\x02" + address.packed + bytes(10))
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", str(six_to_four)):
        assert bool(why_not_public(wrapped)) == bool(why_not_public(str(address)))


@given(st.ip_addresses(v=4))
def test_whatever_the_standard_library_calls_private_is_refused(address):
    if not address.is_global or address.is_multicast:
        assert why_not_public(str(address))
