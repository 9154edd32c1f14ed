"""A 3-D array of data, drawn as cubes."""

import math
from collections.abc import Collection
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError
from isogl.geometry.cells import OPAQUE, pack_colors
from isogl.geometry.light import Shading
from isogl.limits import GRID_CELLS, check_limit
from isogl.shapes.base import Field
from isogl.shapes.colormap import (
    SHADES,
    Interval,
    Legend,
    as_colormap,
    as_interval,
    gradient,
    levels,
)
from isogl.shapes.colors import Color
from isogl.shapes.data import DataGrid, as_data, extremes, slabs
from isogl.shapes.fields import DEFAULT_SHADING
from isogl.shapes.parsers import optional
from isogl.shapes.voxels import default_palette
from isogl.space.arrays import Array, as_array

MOST_LABELS = 64
"""Integers from 0 to this are taken for labels, unless the caller says otherwise."""


def _scalar_colors() -> Array:
    """Light at the low end, where a thresholded volume's surface lies, so that its shading shows.

    The map's first yellows are left out, because in the shade they turn olive.
    """
    return as_colormap("cmocean:matter", "colormap")[SHADES // 9 :]


def _as_grid(value: Any, name: str) -> Array:
    """An array of a volume's shape, neither copied nor read."""
    given = as_array(value, name)
    shape = given.shape
    if len(shape) < 3 or shape[3:] not in ((), (3,), (4,)):
        raise IsoglError(
            f"{name} must have shape (rows, columns, layers), or that and 3 or 4 colour channels, "
            f"not {shape}"
        )
    check_limit(f"cells in {name}", math.prod(max(side, 1) for side in shape[:3]), GRID_CELLS)
    return given


def _values(value: Any, name: str) -> Array:
    has_channels = _as_grid(value, name).ndim == 4
    if np.ma.is_masked(value) and (has_channels or value.dtype == bool):
        # These stay in their own type, in which zeros are always empty.
        masked = value.mask.any(-1, keepdims=True) if has_channels else value.mask
        value = np.where(masked, np.zeros((), value.dtype), value.data)
    return as_data(value, name)


def _switch(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise IsoglError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def _are_labels(values: Any) -> bool:
    given = _as_grid(values, "Volume.values")
    if given.dtype.kind not in "iu" or given.ndim != 3:
        return given.dtype == bool and given.ndim == 3
    known = values.compressed() if np.ma.is_masked(values) else given
    return bool(known.min(initial=0) >= 0 and known.max(initial=0) <= MOST_LABELS)


class Volume(DataGrid):
    """A cube for each value of an array, whose axes run along +Y, +X and +Z.

    values: [row, column, layer] bools, labels or scalars; or with a last axis of RGB(A).
    colormap: a name or a list of colours. Labels take its colours in turn, from label 1.
    labels: whether the values name classes. By default bools and small integers do, unless a
        colormap or limits are given.
    range: the values that are shown, ends included. By default all but 0. NaN never is.
    limits: the values at the ends of the colormap, or of a colour channel.
    cell: the size of one cube along the world's x, y and z.
    """

    values = Field(_values)
    labels = Field(_switch)
    range = Field(optional(as_interval))
    CELLS = "values"
    PER_CELL = frozenset({"values"})
    AXES = (1, 0, 2)
    _palette: Array | None
    _blends: bool

    def __init__(
        self,
        values: ArrayLike,
        colormap: Color | None = None,
        *,
        labels: bool | None = None,
        range: Interval | None = None,
        limits: Interval | None = None,
        pos: ArrayLike = (0, 0, 0),
        cell: ArrayLike = (1, 1, 1),
        shading: Shading = DEFAULT_SHADING,
    ) -> None:
        if labels is None:
            labels = colormap is None and limits is None and _are_labels(values)
        super().__init__(
            values=values,
            colormap=colormap,
            labels=labels,
            range=range,
            limits=limits,
            pos=pos,
            cell=cell,
            shading=shading,
        )

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        """Also derives the palette, and whether anything is translucent."""
        if self.values.ndim == 4:
            self._check_colors(index)
            return
        if self.labels and self.values.dtype.kind == "f":
            for slab in slabs(np.atleast_1d(self.values[index])):
                for stray in slab[np.isinf(slab) | (slab > np.floor(slab))][:1]:
                    raise IsoglError(f"Volume.values holds {stray}, but labels are whole numbers")
        if index is not ...:
            return
        self.resolve_colormap(lambda: default_palette()[1:] if self.labels else _scalar_colors())
        if self.labels and self.limits is not None:
            raise IsoglError("Volume.limits is for scalars and colours, but these are labels")
        if not self.labels:
            self.resolve_limits(lambda: extremes(self.values, self._is_shown))
        colors = pack_colors(self.colormap if self.labels else gradient(self.colormap))
        self.__dict__.update(_palette=np.insert(colors, 0, 0), _blends=bool(colors.min() < OPAQUE))

    def _check_colors(self, index: Any) -> None:
        if self.labels or self.colormap is not None or self.range is not None:
            raise IsoglError("a Volume of colours takes no colormap, labels, threshold or range")
        self.resolve_limits(self._channel_range)
        blends = index is not ... and self._blends
        if self.values.shape[3] == 4 and not blends:
            # Spread over the channels, the alphas take whatever index the values do.
            alphas = self.values[..., 3:]
            if index is not ...:
                alphas = np.atleast_1d(np.broadcast_to(alphas, self.values.shape)[index])
            blends = any((levels(slab, self.limits, 255) % 255).any() for slab in slabs(alphas))
        self.__dict__.update(_palette=None, _blends=blends)

    def _channel_range(self) -> tuple[float, float]:
        """The customary values of a channel at its darkest and brightest."""
        least, most = extremes(self.values, np.isfinite)
        full = 1.0 if self.values.dtype.kind in "bf" else 255.0
        if self.values.dtype == np.uint16 and most > full:
            full = 65535.0
        if least < -full / 512 or most > full + full / 512:
            raise IsoglError(
                f"Volume.values holds colour channels from {least:g} to {most:g}, not from 0 to "
                f"{full:g}; give both their limits"
            )
        return 0.0, full

    @property
    def blends(self) -> bool:
        return self._blends

    @property
    def legend(self) -> Legend | None:
        """What a colour bar shows, or None for labels and colours."""
        if self.labels or self.colormap is None:
            return None
        return Legend(gradient(self.colormap), *self.limits)

    def _is_shown(self, values: Array) -> Array:
        if self.range is None:
            return (values > 0) | (values < 0)
        low, high = self.range
        with np.errstate(over="ignore"):
            above = values >= (-math.inf if low is None else low)
            return above if high is None else above & (values <= high)

    def colors_at(self, cells: Any) -> tuple[Array, Array | None]:
        values = self.in_world_order("values")[cells]
        if self._palette is None:
            return self._own_colors(values), None
        if not self.labels:
            shades = levels(values, self.limits, SHADES - 1)
            return (shades + 1) * self._is_shown(values), self._palette
        count, shown = len(self.colormap), self._is_shown(values)
        if values.dtype == bool and self.range is None:
            return values.view(np.uint8), self._palette
        codes = np.zeros(values.shape, np.min_scalar_type(count))
        turns = values[shown] % np.min_scalar_type(count).type(count)
        codes[shown] = np.where(turns == 0, count, turns)
        return codes, self._palette

    def _own_colors(self, values: Array) -> Array:
        """Packed colours, and 0 for empty cells."""
        channels = values.shape[-1]
        rgba = np.full((*values.shape[:-1], 4), 255, np.uint8)
        is_plain = values.dtype == np.uint8 and self.limits == (0, 255)
        rgba[..., :channels] = values if is_plain else levels(values, self.limits, 255)
        shown = rgba[..., 3] > 0 if channels == 4 else values.any(-1)
        if values.dtype.kind == "f":
            shown &= ~np.isnan(values).any(-1)
        return pack_colors(rgba) * shown

    def describe(self, cell: list[int]) -> tuple[tuple[int, ...], Any]:
        index, value = super().describe(cell)
        # Masked labels are held as floats.
        return index, int(value) if self.labels and self.values.dtype.kind == "f" else value
