"""Decides which URLs and addresses may be connected to."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from urllib3.util import Url, parse_url

from citescout.core.errors import WebError

PORTS = {"http": 80, "https": 443}

_NAT64 = ip_network("64:ff9b::/96")
_UNICAST = ip_network("2000::/3")


def parsed(url: str) -> Url:
    """The URL in one spelling, without its fragment. Checks and connections use this parser."""
    try:
        parts = parse_url(url.strip())
    except ValueError as error:
        raise WebError("not a valid URL") from error
    if parts.scheme not in PORTS or not parts.host:
        raise WebError("not an http:// or https:// URL")
    if parts.auth:  # it would be written into files and citations, and can disguise the host
        raise WebError("a URL may not hold a name or password")
    port = None if parts.port == PORTS[parts.scheme] else parts.port
    return parts._replace(port=port, path=parts.path or "/", fragment=None)


def addresses_of(host: str, *, allow_private: bool) -> list[str]:
    """Where to connect. One private address condemns a host, since any of them may be tried."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise WebError(f"the host {host} was not found") from error
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not allow_private and not all(map(is_public, addresses)):
        raise WebError(f"{host} has a private address, which needs --allow-private")
    return addresses


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # Several kinds of IPv6 address are an IPv4 one in disguise.
        inner = (
            IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        )
        return is_public(str(inner)) if inner else ip in _UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast
