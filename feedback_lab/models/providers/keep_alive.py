"""TCP keep-alive for the SDKs' aiohttp transport, which has none. Without it, a NAT drops slow calls."""

import socket
from functools import partial
from typing import TYPE_CHECKING, Any

import httpx2

if TYPE_CHECKING:
    from aiohttp import AddrInfoType, ClientSession

# The values of the SDKs' own transport. macOS calls the idle time TCP_KEEPALIVE.
_TCP_OPTIONS = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 60, "TCP_KEEPCNT": 5}


def keep_alive(client: httpx2.AsyncClient) -> None:
    # The client makes a transport for each proxy in the environment too, and has no option that reaches them.
    transports: list[Any] = [client._transport, *client._mounts.values()]
    for transport in filter(None, transports):
        transport.client = partial(_session, transport)


def _session(transport: Any) -> "ClientSession":
    from aiohttp import ClientSession, TCPConnector

    connector = TCPConnector(
        ssl=transport.ssl_context,
        limit=transport.limits.max_connections,
        keepalive_timeout=transport.limits.keepalive_expiry,
        socket_factory=_socket,
    )
    return ClientSession(connector=connector)


def _socket(address: "AddrInfoType") -> socket.socket:
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _TCP_OPTIONS.items():
        if hasattr(socket, name):
            made.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return made
