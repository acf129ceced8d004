"""What an operation is likely to cost, in objects, before any of it runs.

A field's `metadata` may give `items`, the usual length of its list, and `cost`, a call's work.
"""

from protlore import limits
from protlore.api.execution.plans import Bound, Plan, Step

_USUAL_ITEMS = 20
_SCALARS_PER_OBJECT = 10
_LISTS_ANSWERED_IN_ORDER = "ids", "digests"
_SIZES = "first", *_LISTS_ANSWERED_IN_ORDER


def cost_of(plan: Plan, bound: Bound) -> float:
    """It is worked out once, unless a variable may set a size."""
    if plan.cost is None:
        if any(name in step.field.definition.args for step in bound for name in _SIZES):
            return estimate(plan.steps, bound)
        plan.cost = estimate(plan.steps, {})
    return plan.cost


def estimate(steps: list[Step], bound: Bound, page: int | None = None) -> float:
    """Of one object's fields. If it is a page, `page` is the size asked for."""
    cost = 0.0
    for step in steps:
        field = step.field
        cost += field.metadata.get("cost", 0)
        if step.below is None:
            cost += 1 / _SCALARS_PER_OBJECT
            continue
        arguments = bound.get(step, step.arguments)
        if isinstance(arguments, Exception):
            continue
        # A size out of range is the resolver's to refuse, with a better message.
        size = arguments.get("first")
        size = size if size is None or 0 <= size <= limits.LIST_ITEMS else 0
        if len(field.required) == 1:
            cost += 1 + estimate(step.below, bound, size)
            continue
        for name in _LISTS_ANSWERED_IN_ORDER:
            if size is None and arguments.get(name) is not None:
                size = min(len(arguments[name]), limits.LIST_ITEMS)
        if size is None and field.name.endswith(".nodes"):
            size = page
        if size is None:
            size = field.metadata.get("items", _USUAL_ITEMS)
        cost += size * (1 + estimate(step.below, bound))
    return cost
