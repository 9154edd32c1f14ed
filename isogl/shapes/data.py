"""What volumes and heightmaps share: a user's own array, laid out as a picture of it would be."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from isogl.errors import IsoglError
from isogl.shapes.base import Field
from isogl.shapes.colormap import as_colormap, as_interval
from isogl.shapes.grid import Grid
from isogl.shapes.parsers import optional
from isogl.space.arrays import Array, as_array

_CELLS_AT_ONCE = 1 << 18


def as_data(value: Any, name: str) -> Array:
    """A copy of real numbers in C order, exact, and of their own type unless some are masked.

    Masked numbers become NaN.
    """
    given = as_array(value, name)
    if given.dtype.kind not in "biuf":
        raise IsoglError(f"{name} must hold real numbers or bools, not {given.dtype}")
    if not np.ma.is_masked(value):
        return np.array(given, given.dtype.newbyteorder("="), order="C")
    is_long = (
        given.dtype.kind in "iu" and max(int(value.max() or 0), -int(value.min() or 0)) > 2**53
    )
    dtype = np.longdouble if is_long else np.promote_types(given.dtype, np.float32)
    data = np.array(given, dtype, order="C")
    data[np.ma.getmaskarray(value)] = np.nan
    return data


def slabs(array: Array) -> Iterator[Array]:
    """An array in runs of rows, small enough that working on one takes little memory."""
    step = max(_CELLS_AT_ONCE // max(math.prod(array.shape[1:]), 1), 1)
    return (array[start : start + step] for start in range(0, len(array), step) if array.size)


def extremes(array: Array, counts: Callable[[Array], Array]) -> tuple[float, float]:
    """The least and greatest finite value among those that `counts` picks, or inf and -inf."""
    parts = (slab[counts(slab) & np.isfinite(slab)] for slab in slabs(array))
    ends = [float(end) for part in parts if part.size for end in (part.min(), part.max())]
    return min(ends, default=math.inf), max(ends, default=-math.inf)


class DataGrid(Grid):
    """A grid whose rows run along +Y and whose columns run along +X, so that it is not mirrored.

    A field that is None when the shape is checked gets its value from the data, once, so that
    later edits change no other cell's look.
    """

    colormap = Field(optional(as_colormap))
    limits = Field(optional(as_interval))

    def resolve_colormap(self, default: Callable[[], Any]) -> None:
        if self.colormap is None:
            colors = self.stored["colormap"] = as_colormap(default(), "colormap")
            colors.flags.writeable = False

    def resolve_limits(self, data_range: Callable[[], tuple[float, float]]) -> None:
        """Close the open ends of the limits with the data's own, and keep the two apart."""
        low, high = self.limits or (None, None)
        if low is None or high is None:
            least, most = data_range()
            if low is None:
                low = min(least, math.inf if high is None else high)
            low = 0.0 if low == math.inf else low
            high = max(most, low) if high is None else high
        if low == high:
            low, high = sorted((0.0, low or 1.0))
        if (low, high) != self.limits:
            self.stored["limits"] = low, high

    def parse_part(self, name: str, value: Any, index: Any) -> Array | None:
        if name != self.CELLS:
            return None
        cells, part = self.stored[name], as_data(value, f"{type(self).__name__}.{name}")
        if index is ... and part.ndim >= len(self.AXES) and part.shape != cells.shape:
            return None
        return part
