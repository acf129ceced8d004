"""GraphiQL, served from this folder. tools/bundle_graphiql.sh makes its two compressed files."""

import gzip
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

_FOLDER = Path(__file__).parent
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'"
)


def page() -> Response:
    headers = {"Content-Security-Policy": _POLICY, "Vary": "Accept"}
    return HTMLResponse((_FOLDER / "index.html").read_bytes(), headers=headers)


def _file(name: str, media_type: str, request: Request) -> Response:
    packed = (_FOLDER / f"{name}.gz").read_bytes()
    headers = {"Cache-Control": "max-age=86400"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(gzip.decompress(packed), 200, headers, media_type)
    headers |= {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return Response(packed, 200, headers, media_type)


ROUTES = [
    Route(f"/graphiql/{name}", partial(_file, name, media_type))
    for name, media_type in {"graphiql.js": "text/javascript", "graphiql.css": "text/css"}.items()
]
