"""The web pages: one document for every view, and the modules that draw it from the GraphQL API."""

import hashlib
from functools import cache
from pathlib import Path
from string import Template

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from protlore import limits

_FOLDER = Path(__file__).parent
_VIEWS = "", "architecture", "job", "protein", "proteome", "search", "sequence", "term"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",  # A job's URL is its only key.
    "X-Content-Type-Options": "nosniff",
}
_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}


@cache
def _files() -> tuple[str, dict[str, bytes]]:
    """A root URL, and each file by its URL. The root holds their digest, so they never go stale."""
    folder = _FOLDER / "static"
    paths = sorted(path for path in folder.rglob("*") if path.suffix in _MEDIA_TYPES)
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    root = f"/static/{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
    return root, {f"{root}/{name}": content for name, content in files.items()}


@cache
def _document() -> str:
    """It names every module, so that a browser fetches them at once and not import by import."""
    root, files = _files()
    preloads = (f'<link rel="modulepreload" href="{url}">' for url in files if url.endswith(".js"))
    template = Template((_FOLDER / "document.html").read_text(encoding="utf-8"))
    values = {"static": root, "preloads": "\n".join(preloads), "body_bytes": limits.BODY_BYTES}
    return template.substitute(values)


async def _view(request: Request) -> Response:
    return HTMLResponse(_document(), headers=_HEADERS | {"Cache-Control": "no-cache"})


async def _file(request: Request) -> Response:
    url = f"/static/{request.path_params['path']}"
    content = _files()[1].get(url)
    if content is None:
        raise HTTPException(404)
    headers = _HEADERS | {"Cache-Control": "max-age=31536000, immutable"}
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[Path(url).suffix])


ROUTES: list[BaseRoute] = [
    *(Route(f"/{view}", _view) for view in _VIEWS),
    Route("/static/{path:path}", _file),
]
