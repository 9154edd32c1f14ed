"""Voxels, indexed by the world's own x, y and z."""

import colorsys
import math
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl import limits
from isogl.errors import IsoglError
from isogl.geometry.cells import CLEAR, OPAQUE, pack_colors
from isogl.geometry.light import Shading
from isogl.shapes.base import Field
from isogl.shapes.colors import Color, as_colors
from isogl.shapes.fields import DEFAULT_SHADING
from isogl.shapes.grid import Grid
from isogl.shapes.indexing import is_piecemeal, parse_each, splits_last_axis
from isogl.shapes.loans import unowned
from isogl.space.arrays import Array, as_array

_LARGEST_INDEX = 2**24


@cache
def default_palette(count: int = 256) -> Array:
    """(count, 4) colours that are easy to tell from their neighbours; the first is clear."""
    golden = (5**0.5 - 1) / 2
    cycle = [
        colorsys.hsv_to_rgb((0.58 + i * golden) % 1, 0.62 - i % 3 * 0.1, 0.92 - i % 4 * 0.06)
        for i in range(255)
    ]
    palette = as_colors(np.array(cycle))[(np.arange(count) - 1) % 255]
    palette[0] = 0
    palette.flags.writeable = False
    return palette


def _indices(value: Any, name: str) -> Array:
    """Palette indices in the smallest type that holds them."""
    given = as_array(value, name)
    if given.dtype in (np.bool_, np.uint8):
        return np.array(given, order="C")
    whole = given.dtype.kind in "iu" or (given.dtype.kind == "f" and (given == given.round()).all())
    if not whole:
        raise IsoglError(
            f"{name} must hold bools, palette indices or colours, but holds other {given.dtype} "
            "values; load() draws numbers through a colormap"
        )
    least, most = given.min(initial=0), given.max(initial=0)
    if least < 0 or most >= _LARGEST_INDEX:
        raise IsoglError(
            f"{name} holds the palette index {least if least < 0 else most}, out of range"
        )
    return given.astype(np.min_scalar_type(int(most)), order="C")


def _grid(value: Any, name: str) -> Array:
    given = as_array(value, name)
    limits.check_limit(f"cells in {name}", math.prod(given.shape[:3]), limits.GRID_CELLS)
    if given.ndim not in (3, 4):
        raise IsoglError(
            f"{name} must have shape (x, y, z) or (x, y, z, 3 or 4), not {given.shape}"
        )
    cells = _indices(given, name) if given.ndim == 3 else as_colors(given, name)
    if np.any(getattr(value, "mask", False)):
        cells[value.mask if given.ndim == 3 else value.mask.any(-1)] = 0
    return unowned(cells)


def _palette(value: Any, name: str) -> Array | None:
    if value is None:
        return None
    colors = as_colors(value, name)
    if colors.ndim > 2:
        raise IsoglError(f"{name} must be a list of colours, but has shape {colors.shape[:-1]}")
    return colors if colors.ndim == 2 else np.stack([0 * colors, colors])


def _color_part(value: Any, name: str, index: Any, ndim: int) -> Array:
    if is_piecemeal(value, index, ndim):
        return parse_each(as_colors, value, name, 4)
    return as_colors(value, name)


def _is_translucent(packed: Array) -> bool:
    return bool(((packed > CLEAR) & (packed < OPAQUE)).any())


class Voxels(Grid):
    """Cubes on a grid.

    grid: [x, y, z] bools or indices into `palette`, where 0 is empty; or [x, y, z, 3 or 4] colours,
        where alpha 0 is empty.
    palette: colours, of which the first is never shown; or one colour, for index 1.
    cell: the size of one voxel.
    """

    grid = Field(_grid)
    palette = Field(_palette)
    CELLS = "grid"
    PER_CELL = frozenset({"grid"})
    _packed: Array | None
    _blends: bool

    def __init__(
        self,
        grid: ArrayLike,
        palette: Color | None = None,
        pos: ArrayLike = (0, 0, 0),
        shading: Shading = DEFAULT_SHADING,
        *,
        cell: ArrayLike = (1, 1, 1),
    ) -> None:
        super().__init__(grid=grid, palette=palette, pos=pos, shading=shading, cell=cell)

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        """Also derives the packed palette, and whether anything is translucent."""
        partial = index is not ...
        part = self.grid[index] if not partial or "grid" in assigned else self.grid[:0]
        if self.grid.ndim == 4:
            # Where an index picks channels, any of its values may be an alpha.
            alpha = part if splits_last_axis(index, 4) else part[..., -1:]
            soft = bool(((alpha > 0) & (alpha < 255)).any())
            self.__dict__.update(_packed=None, _blends=soft or (partial and self._blends))
            return
        most = int(np.max(part, initial=0))
        if partial and "palette" not in assigned and most < len(np.asarray(self._packed)) - 1:
            return
        palette = (
            default_palette(max(256, 1 << most.bit_length()))
            if self.palette is None
            else self.palette
        )
        if most >= max(len(palette), 1):
            raise IsoglError(
                f"Voxels.grid holds the index {most}, but the palette has {len(palette)} colours; "
                "index 0 is empty"
            )
        # The spare last entry keeps a palette that has only the empty index from being empty.
        packed = np.concatenate([[0], pack_colors(palette)[1:], [OPAQUE]]).astype(np.uint32)
        self.__dict__.update(_packed=packed, _blends=_is_translucent(packed))

    @property
    def blends(self) -> bool:
        return self._blends

    def colors_at(self, cells: Any) -> tuple[Array, Array | None]:
        if self._packed is None:
            return self.grid.view("<u4")[..., 0][cells], None
        codes = self.grid[cells]
        return codes.view(np.uint8) if codes.dtype == bool else codes, self._packed

    def parse_part(self, name: str, value: Any, index: Any) -> Array | None:
        label = f"Voxels.{name}"
        if name == "palette" and index is not ... and self.palette is not None:
            return _color_part(value, label, index, 2)
        if name != "grid" or (index is ... and self._is_other_grid(as_array(value, label).shape)):
            return None
        return (
            _indices(value, label) if self.grid.ndim == 3 else _color_part(value, label, index, 4)
        )

    def _is_other_grid(self, shape: tuple[int, ...]) -> bool:
        """Whether a value is a grid that does not broadcast to this one, and so replaces it."""
        fits = all(new in (1, old) for new, old in zip(shape[:3], self.grid.shape, strict=False))
        return len(shape) >= 3 and not (fits and len(shape) == self.grid.ndim)
