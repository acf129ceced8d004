"""64-byte vectors for numba kernels. LLVM splits them to fit the registers that the CPU has.

numba's own vectoriser reloads its operands from memory at every step. A kernel written with
these keeps them in registers. Nothing here checks bounds, and all of it works in kernels only.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from protlore.model.threads import kernel

VECTOR_BYTES = 64


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        self.lanes = VECTOR_BYTES * 8 // element.bitwidth
        self.is_float = isinstance(element, types.Float)
        super().__init__(f"Vector({element})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    vector = context.get_value_type(_Vector(signature.args[0].dtype))
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def _greater(builder: Any, vector: _Vector, left: Any, right: Any) -> Any:
    return (builder.fcmp_ordered if vector.is_float else builder.icmp_signed)(">", left, right)


@kernel
def aligned(array: NDArray[Any]) -> NDArray[Any]:
    """The array, one vector shorter, from a cache line on. A load across two lines costs two."""
    start = -np.int64(array.ctypes.data) % VECTOR_BYTES // array.itemsize
    return array[start : start + len(array) - VECTOR_BYTES // array.itemsize]


@_intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """load(array, index): the vector that starts at this element of a flat array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return _Vector(array.dtype)(array, types.intp), emit


@_intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """store(array, index, vector)"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.void(array, types.intp, _Vector(array.dtype)), emit


@_intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """prefetch(array, index): start to bring this element into the cache, without waiting."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, word = _address(context, builder, signature, arguments), ir.IntType(32)
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # Read, keep close, data.

    return types.void(array, types.intp), emit


@_intrinsic
def splat(typing: Any, scalar: Any) -> Any:
    """splat(scalar): the scalar in every lane."""
    vector = _Vector(scalar)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blank = ir.Constant(context.get_value_type(vector), None)
        first = builder.insert_element(blank, arguments[0], ir.IntType(32)(0))
        zeros = ir.Constant(ir.VectorType(ir.IntType(32), vector.lanes), None)
        return builder.shuffle_vector(first, blank, zeros)

    return vector(scalar), emit


@_intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    """add(left, right). Integers wrap around."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return (builder.fadd if left.is_float else builder.add)(*arguments)

    return left(left, left), emit


@_intrinsic
def maximum(typing: Any, left: Any, right: Any) -> Any:
    """maximum(left, right)"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(_greater(builder, left, *arguments), *arguments)

    return left(left, left), emit


@_intrinsic
def where_greater(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """where_greater(left, right, then, otherwise): `then` in the lanes where left > right."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(_greater(builder, left, *arguments[:2]), *arguments[2:])

    return left(left, left, left, left), emit
