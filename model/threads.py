"""One thread budget for torch and the kernels.

The kernels release the GIL and run on plain threads. numba's own threading layers are not used,
because they abort on a fork or on calls from two threads at once.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar
from functools import cache, cached_property
from typing import Any, TypeVar, cast

import numba
import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_is_urgent = ContextVar("is_urgent", default=False)


def kernel(function: Function) -> Function:
    """Compile with numba on first use, and keep the machine code on disk."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map on as many threads as torch may use. Results are in input order."""
    threads = torch.get_num_threads()
    if threads == 1 or len(items) < 2:
        return [work(item) for item in items]
    return list(_pool(threads, _is_urgent.get()).map(work, items))


def skip_the_line() -> None:
    """From now on, the calling thread's kernels do not queue behind those of other threads."""
    _is_urgent.set(True)


class unshared_property(cached_property[Result]):
    """For objects that one thread uses. Python 3.11 would lock all instances to compute one."""

    def __init__(self, function: Callable[[Any], Result]) -> None:
        super().__init__(function)
        self.lock = nullcontext()


@cache
def _pool(threads: int, is_urgent: bool) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "kernel")
