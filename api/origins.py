"""The other sites whose pages may use the server, and the proxies that stand before it."""

import ipaddress
import re
from collections.abc import Iterable

from starlette.datastructures import Headers

from protlore.errors import InputError

ANY = "*"

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:[a-z0-9._-]+|\[[0-9a-f:]+\])(?::[0-9]+)?")
_USUAL_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


def parse_origins(given: Iterable[str]) -> tuple[str, ...]:
    """Origins as browsers send them."""
    origins = []
    for word in given:
        origin = _USUAL_PORT.sub(r"\1\2", word.lower().removesuffix("/"))
        if origin != ANY and not _ORIGIN.fullmatch(origin):
            raise InputError(f"Not an origin such as https://portal.example.org, or *: {word!r}")
        origins.append(origin)
    return tuple(origins)


def parse_proxies(given: Iterable[str]) -> tuple[str, ...]:
    try:
        return tuple(str(ipaddress.ip_network(word, strict=False)) for word in given)
    except ValueError as error:
        raise InputError(f"A proxy is an address or a network: {error}.") from None


def may_start_jobs(headers: Headers, origins: Iterable[str]) -> bool:
    """Programs, the server's own pages and the sites named may. `*` lets sites only read."""
    origin = headers.get("origin")
    return (
        origin is None
        or headers.get("sec-fetch-site") == "same-origin"
        or origin.partition("://")[2] == headers.get("host")
        or origin in set(origins) - {ANY}
    )
