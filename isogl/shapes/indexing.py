"""Assigning to arrays whose last axis holds one thing, such as a point or a colour."""

from collections.abc import Callable
from typing import Any

import numpy as np

from isogl.space.arrays import Array, as_array

_NUMBERS = int, float, np.number


def splits_last_axis(index: Any, ndim: int) -> bool:
    """Whether an index chooses within the last of at least two axes, as in `pos[7, 2]`."""
    if index is ... or isinstance(index, int):
        return False
    parts = [part for part in (index if isinstance(index, tuple) else [index]) if part is not None]
    if not parts or parts[-1] is ... or (isinstance(parts[-1], slice) and parts[-1] == slice(None)):
        return False
    if any(part is ... for part in parts):
        return True
    arrays = (as_array(part, "index") for part in parts)
    return sum(array.ndim if array.dtype == bool else 1 for array in arrays) >= ndim


def is_piecemeal(value: Any, index: Any, ndim: int) -> bool:
    """Whether `array[index] = value` gives single numbers, and not whole points or colours."""
    return isinstance(value, _NUMBERS) or splits_last_axis(index, ndim)


def parse_each(parse: Callable[[Any, str], Array], value: Any, name: str, width: int) -> Array:
    """Numbers, each checked and converted alone by a parser of `width` at a time."""
    return parse(as_array(value, name)[..., None].repeat(width, -1), name)[..., 0]
