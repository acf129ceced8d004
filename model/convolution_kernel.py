"""The CPU kernels of the network's convolutions, on one tile of 32 filters of one width.

The input is one-hot, so a convolution is a sum of table rows. The rows are int16, which doubles
the filters per instruction, and each filter is scaled so that no window's sum can overflow.
"""

import numpy as np
from numpy.typing import NDArray

from protlore.model.alphabet import CHANNELS, Codes
from protlore.model.simd import (
    VECTOR_BYTES,
    add,
    aligned,
    load,
    maximum,
    splat,
    store,
    where_greater,
)
from protlore.model.threads import kernel

LANES = VECTOR_BYTES // 2
TAPS = 8
"""Taps summed in one pass. Their 21 x 8 rows stay in the first-level cache."""

Floats = NDArray[np.float32]
Shorts = NDArray[np.int16]

_STRETCH = 256  # Windows summed at a time, so that their sums fit that cache too.
_ROW = TAPS * LANES
_PASS = CHANNELS * _ROW


@kernel
def quantise(weight: Floats, first: int) -> tuple[Shorts, Floats, Floats]:
    """Pack the filters from `first` of a [tap, channel, filter] weight for `forward`.

    Returns the table, and each filter's unit and offset: value = sum * unit + offset.
    """
    width = len(weight)
    # A copy of the tile: in `weight` its rows lie a power of two apart, and evict each other.
    rows = np.empty((width, CHANNELS, LANES), np.float32)
    for tap in range(width):
        for channel in range(CHANNELS):
            for lane in range(LANES):
                rows[tap, channel, lane] = weight[tap, channel, np.uint64(first + lane)]
    middle = np.empty((width, LANES), np.float32)
    unit, offset = np.zeros(LANES, np.float32), np.zeros(LANES, np.float32)
    for tap in range(width):
        for lane in range(LANES):
            low = high = rows[tap, 0, lane]
            for channel in range(1, CHANNELS):
                low, high = min(low, rows[tap, channel, lane]), max(high, rows[tap, channel, lane])
            # Every tap adds exactly one row, so centring its rows only shifts the sum.
            middle[tap, lane] = (low + high) / 2
            offset[lane] += middle[tap, lane]
            unit[lane] += (high - low) / 2
    for lane in range(LANES):
        unit[lane] = max(unit[lane], 1e-20) / (32767 - width)  # Leaves room for the rounding.
    table = aligned(np.zeros((width + TAPS - 1) // TAPS * _PASS + LANES, np.int16))
    for tap in range(width):
        for channel in range(CHANNELS):
            start = tap // TAPS * _PASS + channel * _ROW + tap % TAPS * LANES
            for lane in range(LANES):
                units = (rows[tap, channel, lane] - middle[tap, lane]) / unit[lane]
                table[np.uint64(start + lane)] = np.int32(np.rint(units))
    return table, unit, offset


@kernel
def _add_taps(table: Shorts, residues: Codes, scratch: Shorts) -> None:
    """A conveyor of open windows: each residue is one tap further into each of them."""
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = splat(np.int16(0))
    for at in range(len(residues)):
        rows = residues[at] * _ROW
        store(scratch, at * LANES, add(s6, load(table, rows + 7 * LANES)))
        s6 = add(s5, load(table, rows + 6 * LANES))
        s5 = add(s4, load(table, rows + 5 * LANES))
        s4 = add(s3, load(table, rows + 4 * LANES))
        s3 = add(s2, load(table, rows + 3 * LANES))
        s2 = add(s1, load(table, rows + 2 * LANES))
        s1 = add(s0, load(table, rows + LANES))
        s0 = add(load(scratch, (at + TAPS - 1) * LANES), load(table, rows))


@kernel
def forward(table: Shorts, codes: Codes, windows: NDArray[np.int64]) -> tuple[Shorts, Shorts]:
    """Each sequence's highest sum per filter over its first `windows`, and where that first is.

    Rows of `codes` must reach TAPS past the end of their last window.
    """
    highest = np.empty((len(codes), LANES), np.int16)
    position = np.empty((len(codes), LANES), np.int16)
    # The sum of a stretch's window w is at scratch[(w + TAPS - 1) * LANES].
    scratch = aligned(np.empty((_STRETCH + 2 * TAPS + 1) * LANES, np.int16))
    zero, one = splat(np.int16(0)), splat(np.int16(1))
    for row in range(len(codes)):
        best, where, here = splat(np.int16(-32768)), zero, zero
        for start in range(0, windows[row], _STRETCH):
            count = min(_STRETCH, windows[row] - start)
            for at in range(count + 2 * TAPS):
                store(scratch, at * LANES, zero)
            for taps in range(len(table) // _PASS):
                first = start + taps * TAPS
                _add_taps(
                    table[taps * _PASS :], codes[row, first : first + count + TAPS - 1], scratch
                )
            for window in range(count):
                value = load(scratch, (window + TAPS - 1) * LANES)
                where = where_greater(value, best, here, where)
                best = maximum(value, best)
                here = add(here, one)
        store(highest, row * LANES, best)
        store(position, row * LANES, where)
    return highest, position


@kernel
def backward(
    codes: Codes, position: Shorts, upstream: Floats, gradient: Floats, first: int
) -> None:
    """Write a tile of a [tap, channel, filter] gradient. A maximum passes it to one window only."""
    width = len(gradient)
    sums = np.zeros((LANES, width, CHANNELS), np.float32)
    for lane in range(LANES):
        own = sums[lane]
        for row in range(len(codes)):
            window, amount = codes[row, position[row, lane] :], upstream[row, first + lane]
            for tap in range(width):
                own[tap, window[tap]] += amount
    for tap in range(width):
        for channel in range(CHANNELS):
            out = gradient[tap, channel, first : first + LANES]
            for lane in range(LANES):
                out[lane] = sums[lane, tap, channel]
