"""Smith-Waterman with affine gaps in a band of diagonals, for eight subjects at once.

A cell is one float64 that holds score * 2^33 + identities * 2^16 + other columns. Taking the
larger of two cells therefore carries the identity along, and no traceback is needed.
"""

import numpy as np
from numpy.typing import NDArray

from protlore.model.alphabet import Codes
from protlore.model.scoring import BOUNDARY, GAP_EXTEND, GAP_OPEN, MASKED, SCORES
from protlore.model.seeds import Longs
from protlore.model.simd import VECTOR_BYTES, add, aligned, load, maximum, splat, store
from protlore.model.threads import kernel

BAND = 128

_LANES = VECTOR_BYTES // 8
_PROFILE_ROW = (BAND + 1) * _LANES  # Not a power of two, or all rows would share one cache set.
_SCORE, _IDENTITY = 2**33, 2**16
_LETTERS = np.arange(2 * MASKED) % MASKED
_CELLS = SCORES * float(_SCORE) + np.where(_LETTERS[:, None] == _LETTERS, _IDENTITY, 1)


def align(
    query: Codes, corrections: Longs, reference: Codes, starts: Longs, ends: Longs, diagonals: Longs
) -> tuple[Longs, NDArray[np.float64]]:
    """Score and identity (0 to 1) of the query against each reference[start:end].

    The band is centred on reference position = query position + diagonal. Each query position
    adds its entry of `corrections` to the score of any pair that it is in.
    """
    letters = np.flatnonzero(np.bincount(query)).astype(np.uint8)
    cells = _best_cells(query, corrections, letters, reference, starts, ends, diagonals).astype(
        np.int64
    )
    identities, others = np.divmod(cells % _SCORE, _IDENTITY)
    return cells // _SCORE, identities / np.maximum(identities + others, 1)


@kernel
def _best_cells(
    query: Codes,
    corrections: Longs,
    letters: Codes,
    reference: Codes,
    starts: Longs,
    ends: Longs,
    diagonals: Longs,
) -> NDArray[np.float64]:
    result = np.empty(len(starts) + _LANES)
    # [query letter, column, lane], for the BAND columns now in the band, as a ring.
    profile = aligned(np.zeros(2 * MASKED * _PROFILE_ROW + _LANES))
    zero = splat(0.0)
    opening = splat(1.0 - (GAP_OPEN + GAP_EXTEND) * _SCORE)
    extension = splat(1.0 - GAP_EXTEND * _SCORE)
    for first in range(0, len(starts), _LANES):
        lanes = min(_LANES, len(starts) - first)
        first_row, last_row = len(query), 0
        for n in range(first, first + lanes):
            first_row = max(0, min(first_row, starts[n] - diagonals[n] - BAND // 2))
            last_row = min(len(query), max(last_row, ends[n] - diagonals[n] + BAND // 2))
        above = aligned(np.zeros((BAND + 2) * _LANES))
        gap_down = aligned(np.zeros((BAND + 2) * _LANES))
        best = zero
        for row in range(first_row - BAND + 1, last_row):
            column = row + BAND - 1
            for lane in range(lanes):
                at = column + diagonals[first + lane] - BAND // 2
                inside = starts[first + lane] <= at < ends[first + lane]
                residue = np.uint8(reference[at] if inside else BOUNDARY)
                slot = (column & (BAND - 1)) * _LANES + lane
                for letter in letters:
                    profile[np.uint64(letter * _PROFILE_ROW + slot)] = _CELLS[residue, letter]
            if row < first_row:
                continue
            own, correction = query[row] * _PROFILE_ROW, splat(float(corrections[row] * _SCORE))
            gap_across = zero
            for place in range(BAND):
                here = place * _LANES
                pair = add(load(profile, own + ((row + place) & (BAND - 1)) * _LANES), correction)
                down = load(gap_down, here + _LANES)
                cell = maximum(maximum(add(load(above, here), pair), zero), down)
                best = maximum(best, cell)
                store(above, here, maximum(cell, gap_across))
                opened = add(cell, opening)
                store(gap_down, here, maximum(add(down, extension), opened))
                gap_across = maximum(add(gap_across, extension), opened)
        store(result, first, best)
    return result[: len(starts)]
