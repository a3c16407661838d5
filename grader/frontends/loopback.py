"""Keeps other sites' pages away from a server that listens on loopback.

Any page in the user's browser can send requests to 127.0.0.1. Such a request is recognised by its
`Origin` header. If the site has pointed a name of its own at that address (DNS rebinding), it is
recognised by its `Host` header.
"""

import ipaddress
import re
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

# ASGI's types. They are not imported from Starlette, which is an optional dependency.
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

# Matches `host` or `host:port`. The groups are an IPv6 address, any other host, and the port.
_AUTHORITY = re.compile(r"(?:\[([0-9a-f.]*:[0-9a-f:.]+)\]|([a-z0-9.-]+))(?::([0-9]{1,5}))?")
_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_REFUSAL = b'{"detail":"Only this machine may use this server: the Host or Origin is foreign."}'


def is_loopback(host: str) -> bool:
    """Say whether a name or an address can only mean this machine. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class LoopbackOnly:
    """ASGI middleware that answers 403 to a foreign `Host` or `Origin`, on HTTP and WebSocket."""

    def __init__(self, app: App) -> None:
        self.app = app

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_local(scope):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before the handshake, this is sent as 403
        else:
            headers = [
                (b"content-type", b"application/json"),
                (b"content-length", b"%d" % len(_REFUSAL)),
            ]
            await send({"type": "http.response.start", "status": 403, "headers": headers})
            await send({"type": "http.response.body", "body": _REFUSAL})


def _is_local(scope: Message) -> bool:
    """Say whether the request has one `Host`, a loopback one, and no `Origin` other than that."""
    hosts = _header(scope, b"host")
    if len(hosts) != 1:
        return False
    target = _host_and_port(scope.get("scheme", "http"), hosts[0])
    if target is None:
        return False
    host, _port = target
    if not is_loopback(host):
        return False
    origins = (origin.partition("://") for origin in _header(scope, b"origin"))
    return all(_host_and_port(scheme, authority) == target for scheme, _, authority in origins)


def _header(scope: Message, name: bytes) -> list[str]:
    """Return every value of the named header, in lower case."""
    return [value.decode("latin-1").lower() for key, value in scope["headers"] if key == name]


def _host_and_port(scheme: str, authority: str) -> tuple[str, int] | None:
    """Parse `host[:port]`. Return None if the text is anything else or the scheme is unknown."""
    match = _AUTHORITY.fullmatch(authority)
    if not match or scheme not in _DEFAULT_PORTS:
        return None
    ipv6_address, name, port = match.groups()
    return ipv6_address or name, int(port or _DEFAULT_PORTS[scheme])
