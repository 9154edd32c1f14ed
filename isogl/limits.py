"""The limits past which input is refused, so that no file can exhaust time or memory."""

from isogl.errors import IsoglError

COORDINATE = 1e12
"""The largest magnitude of a position or size; float64 still resolves 1/8000 of a tile there."""

ELEMENTS = 100_000_000
"""Solids, lines, sprites and placed parts in one scene."""

GRID_CELLS = 2**31
"""Cells in one voxel grid or array."""

FILE_BYTES = 2**32
"""One input file, and what it may decompress to."""

NESTING = 64
"""Levels of groups, includes or models within models."""

IMAGE_SIDE = 1_000_000
"""Pixels along one side of an exported picture."""

IMAGE_PIXELS = 2**29
"""Pixels of a picture that is held in memory whole."""


def check_limit(what: str, amount: float, limit: float) -> None:
    """Refuse an amount past its limit. `what` is a plural noun, such as "cells"."""
    if amount > limit:
        raise IsoglError(f"{amount:,.0f} {what} are more than the limit of {limit:,.0f}")
