"""The web pages."""

from starlette.routing import BaseRoute

ROUTES: list[BaseRoute] = []
