"""Pages and their cursors. A cursor is the position or row id of the last item seen."""

import base64
import contextlib
from typing import Annotated

import strawberry

from protlore import limits
from protlore.errors import InputError, LimitError

First = Annotated[int, strawberry.argument(f"The page's size, {limits.LIST_ITEMS:,} at most.")]
After = Annotated[str | None, strawberry.argument("The `endCursor` of the page before.")]


@strawberry.type(description="Where a page lies in its list.")
class PageInfo:
    has_next_page: bool = strawberry.field(description="Whether more items follow.")
    end_cursor: str | None = strawberry.field(description="Give it as `after` for the next page.")

    @classmethod
    def of(cls, last: int | None, has_next_page: bool) -> "PageInfo":
        cursor = None if last is None else base64.urlsafe_b64encode(b"after:%d" % last).decode()
        return cls(has_next_page=has_next_page, end_cursor=cursor)

    @classmethod
    def at(cls, start: int, count: int, total: int) -> "PageInfo":
        """Of `count` items that follow the first `start`."""
        return cls.of(start + count if count else None, start + count < total)


def page_start(first: int, after: str | None) -> int:
    """Check a page's arguments, and decode its cursor."""
    if first < 0:
        raise InputError("`first` cannot be negative.")
    check_size(first, "`first`")
    if after is None:
        return 0
    with contextlib.suppress(ValueError):
        label, number = base64.urlsafe_b64decode(after).split(b":")
        if label == b"after" and 0 <= int(number) < 2**62:
            return int(number)
    raise InputError("`after` is not a cursor. Give the `endCursor` of the page before.")


def check_size(size: int, what: str) -> None:
    if size > limits.LIST_ITEMS:
        raise LimitError(f"{what} may be {limits.LIST_ITEMS:,} at most, not {size:,}.")
