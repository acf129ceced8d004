"""Exports over HTTP."""

from starlette.routing import BaseRoute

ROUTES: list[BaseRoute] = []
