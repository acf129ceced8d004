"""Finds things on a page the way that its user would."""

from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

NOTICE = "trained on the starter data"


def title(page):
    return page.get_by_role("heading", level=1)


def button(page, name):
    return page.get_by_role("button", name=name)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def tab(page, name):
    return page.get_by_role("tab", name=name)


def terms(page, kind):
    return page.get_by_role("list", name=f"{kind} terms").locator(".name > :first-child")


def rows(page, table):
    return page.get_by_role("group", name=table, exact=True).locator("tbody tr")


def nodes(page):
    return page.locator(".graph .node")


def parameters(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def finish(page, site):
    """See that the page waits, and let the worker work."""
    expect(page.get_by_role("status").filter(has_text="Waiting for a model worker")).to_be_visible()
    site.work()
