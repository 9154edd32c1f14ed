"""A 2-D array of heights, drawn as columns."""

import math
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError
from isogl.geometry.cells import NO_CELLS, OPAQUE, Cells, pack_colors
from isogl.geometry.columns import cast_columns, exposed_columns
from isogl.geometry.light import Shading
from isogl.limits import COORDINATE, check_limit
from isogl.shapes.base import Field
from isogl.shapes.colormap import SHADES, Interval, Legend, gradient, levels
from isogl.shapes.colors import Color, as_colors
from isogl.shapes.data import DataGrid, as_data, extremes, slabs
from isogl.shapes.fields import DEFAULT_SHADING
from isogl.shapes.images import as_pixels
from isogl.shapes.parsers import optional
from isogl.space.arrays import Array, as_array, as_float

MOST_COLUMNS = 300_000_000
"""Enough for 16,385 a side."""
TERRAIN = ("#2f6f5e", "#5c9a5a", "#a3bd6c", "#e0cf8c", "#c99a62", "#a8806c", "#f7f4f0")
VOIDS = (-32768, -9999)
"""The customary marks for a missing height, beside NaN and the ends of float32's range."""
_HUGE = np.float64(3.4e38)
_RELIEF = 1 / 6
"""The rise from the lowest height to the highest, as a share of the longer side."""
_PLINTH = 1 / 8
"""The lowest column, as a share of that rise, where columns do not stand on height 0."""


def _heights(value: Any, name: str) -> Array:
    shape = as_array(value, name).shape
    if len(shape) != 2:
        raise IsoglError(f"{name} must have shape (rows, columns), not {shape}")
    check_limit(f"cells in {name}", math.prod(max(side, 1) for side in shape), MOST_COLUMNS)
    return as_data(value, name)


def _nodata(value: Any, name: str) -> float | None:
    is_hole_anyway = isinstance(value, float | np.floating) and not np.isfinite(value)
    return None if is_hole_anyway else as_float(value, name)


def _stretched(pixels: Array, rows: int, columns: int) -> Array:
    from PIL import Image

    picture = Image.fromarray(pixels).convert("RGB").resize((columns, rows), Image.Resampling.BOX)
    stretched = as_pixels(picture)
    stretched.flags.writeable = False
    return stretched


class Heightmap(DataGrid):
    """An opaque column for each height of an array, whose axes run along +Y and +X.

    A column stands on `pos` and is `(height - base) * scale` cells tall; none is less than flat.

    heights: [row, column]. NaN, masked values, `nodata` and the customary voids are holes.
    colors: a picture to stretch over the map. Without one, `colormap` colours it by height.
    limits: the heights at the ends of the colormap.
    scale, base: by default they suit the data.
    cell: the size of one cell along the world's x, y and z.
    """

    heights = Field(_heights)
    colors = Field(optional(as_pixels))
    scale = Field(optional(partial(as_float, positive=True)))
    base = Field(optional(as_float))
    nodata = Field(optional(_nodata))
    CELLS = "heights"
    PER_CELL = frozenset({"heights", "colors"})
    AXES = (1, 0)
    BLOCK = (64, 64, math.inf)
    IS_LATTICE = False
    _palette: Array
    _ceiling: float
    """No column is taller."""

    def __init__(
        self,
        heights: ArrayLike,
        colors: Any = None,
        *,
        colormap: Color | None = None,
        limits: Interval | None = None,
        scale: float | None = None,
        base: float | None = None,
        nodata: float | None = None,
        pos: ArrayLike = (0, 0, 0),
        cell: ArrayLike = (1, 1, 1),
        shading: Shading = DEFAULT_SHADING,
    ) -> None:
        super().__init__(
            heights=heights,
            colors=colors,
            colormap=colormap,
            limits=limits,
            scale=scale,
            base=base,
            nodata=nodata,
            pos=pos,
            cell=cell,
            shading=shading,
        )

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        """Also derives the palette and the ceiling."""
        part = np.atleast_1d(self.heights[index] if index is ... or "heights" in assigned else [])
        least, most = extremes(part, self._is_known)
        if index is ...:
            self._resolve(*((least, most) if least <= most else (0.0, 0.0)))
        tallest = (most - self.base) * self.scale
        if not tallest <= COORDINATE:
            raise IsoglError(
                f"Heightmap.heights holds {most:g}, which at the scale {self.scale:g} is taller "
                f"than the limit of {COORDINATE:g}"
            )
        if index is ...:
            self.__dict__["_ceiling"] = float(math.floor(max(tallest, 0) * (1 + 1e-6)) + 1)
        elif tallest * (1 + 1e-6) > self._ceiling:
            # A new ceiling redraws everything, so it leaves room for more edits.
            self.__dict__["_ceiling"] = float(math.ceil(2 * tallest))

    def _resolve(self, least: float, most: float) -> None:
        self.resolve_colormap(lambda: TERRAIN)
        self.resolve_limits(lambda: (least, most))
        self.__dict__["_palette"] = pack_colors(gradient(self.colormap)) | OPAQUE
        shape = self.heights.shape
        if self.colors is not None and self.colors.shape[:2] != shape and self.heights.size:
            self.stored["colors"] = _stretched(self.colors, *shape)
        side = float(max(*(shape[::-1] * self.cell[:2]), *self.cell[:2]) / self.cell[2])
        rise = most - least or abs(most) or 1.0
        if self.base is None:
            # Height 0 is the natural foot, unless the columns would be mostly foot.
            near = rise / 2 if self.scale is None else max(rise / 2, max(side, 16) / self.scale)
            self.stored["base"] = 0.0 if 0 <= least <= near else least - rise * _PLINTH
        if self.scale is None:
            rise = max(rise, (most - self.base) / 2)
            self.stored["scale"] = side * _RELIEF / max(rise, 1e-200)

    def parse_part(self, name: str, value: Any, index: Any) -> Array | None:
        if name == "colors" and index is not ...:
            if self.colors is None:
                raise IsoglError("this Heightmap is coloured by height; give it `colors` first")
            return as_colors(value, "Heightmap.colors")
        return super().parse_part(name, value, index)

    @property
    def blends(self) -> bool:
        return False

    @property
    def legend(self) -> Legend | None:
        """What a colour bar shows, or None if a picture gives the colours."""
        return Legend(gradient(self.colormap), *self.limits) if self.colors is None else None

    @property
    def extent(self) -> Array:
        rows, columns = self.heights.shape
        return np.array([0, 0, 0, columns, rows, self._ceiling], float)

    def _is_known(self, heights: Array) -> Array:
        known = (heights > -_HUGE) & (heights < _HUGE)
        for void in VOIDS:
            known &= heights != np.float32(void)
        if self.nodata is not None:
            with np.errstate(over="ignore"):
                known &= heights != self.nodata
        return known

    def _tops(self, heights: Array) -> Array:
        """The columns' heights in cells, as the GPU holds them; NaN for holes."""
        known = np.where(self._is_known(heights), heights, np.float64("nan"))
        return np.maximum((known - self.base) * self.scale, 0).astype(np.float32)

    def exposed(self, block: Array, sides: int, cut: float) -> Cells:
        heights = self.in_world_order("heights")
        if cut <= 0 or not heights.size:
            return NO_CELLS
        low, high = block[:2].astype(int), block[3:5].astype(int)
        start, stop = np.maximum(low - 1, 0), np.minimum(high + 1, heights.shape)
        tops = np.full(high - low + 2, np.nan, np.float32)
        tops[_window(start - low + 1, stop - low + 1)] = self._tops(heights[_window(start, stop)])
        own = _window(low, high)
        if self.colors is None:
            colors = self._palette[levels(heights[own], self.limits, SHADES - 1)]
        else:
            colors = pack_colors(self.in_world_order("colors")[own]) | OPAQUE
        return exposed_columns(np.minimum(tops, min(cut, self._ceiling)), colors, low, sides)

    def occupied(self) -> Array | None:
        rows, columns, most = [], np.zeros(self.heights.shape[1], bool), -math.inf
        for slab in slabs(self.heights):
            known = self._is_known(slab)
            rows.append(known.any(1))
            columns |= known.any(0)
            if rows[-1].any():
                most = max(most, float(slab[known].max()))
        if not columns.any():
            return None
        x, y = np.flatnonzero(columns), np.flatnonzero(np.concatenate(rows))
        top = np.float32(max((most - self.base) * self.scale, 0))
        return np.array([x[0], y[0], 0, x[-1] + 1, y[-1] + 1, top], float)

    def cast(self, origins: Array, direction: Array, start: float) -> tuple[Array, Array, Array]:
        def tops(cells: Array) -> Array:
            return self._tops(self.heights[cells[1], cells[0]]).astype(np.float64)

        return cast_columns(self.extent, tops, origins, direction, start)


def _window(low: Array, high: Array) -> tuple[slice, ...]:
    return tuple(map(slice, low.tolist(), high.tolist()))
