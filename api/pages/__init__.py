"""The web pages: one document for every view, and the modules that draw it from the GraphQL API."""

from functools import cache
from pathlib import Path
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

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
    "Cache-Control": "no-cache",  # An upgrade must not leave old modules among new ones.
}


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


@cache
def _document() -> str:
    """It names every module, so that a browser fetches them at once and not import by import."""
    modules = sorted(path.relative_to(_FOLDER) for path in _FOLDER.glob("static/**/*.js"))
    preloads = "\n".join(f'<link rel="modulepreload" href="/{module}">' for module in modules)
    template = Template((_FOLDER / "document.html").read_text(encoding="utf-8"))
    return template.substitute(preloads=preloads, body_bytes=limits.BODY_BYTES)


async def _view(request: Request) -> Response:
    return HTMLResponse(_document(), headers=_HEADERS)


ROUTES: list[BaseRoute] = [
    *(Route(f"/{view}", _view) for view in _VIEWS),
    Mount("/static", _Static(directory=_FOLDER / "static")),
]
