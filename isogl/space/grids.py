"""Grids of diamonds: conversions among their own cells, the world's cells and screen points.

Both layouts are described in half steps. A cell's top corner lies `across` half tile widths to the
right of cell (0, 0)'s and `down` half tile heights below it; the two are both even or both odd.
"""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from reprlib import repr as brief

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError
from isogl.space.arrays import Array, as_numbers
from isogl.space.projection import Projection


@dataclass(frozen=True)
class DiamondGrid:
    """The world's own cells: x runs right and down the screen, y left and down.

    origin: the screen point of the top corner of cell (0, 0).

    Every method takes one (x, y) or an array of shape (..., 2), and returns the same shape.

    >>> DiamondGrid(64, 32).cell_at((0, -8)).tolist()
    [-1, -1]
    """

    tile_w: float = 64
    tile_h: float = 32
    _: KW_ONLY
    origin: tuple[float, float] = (0, 0)

    def __post_init__(self) -> None:
        checked = Projection(self.origin, self.tile_w, self.tile_h)
        self.__dict__.update(origin=checked.origin, tile_w=checked.tile_w, tile_h=checked.tile_h)

    @cached_property
    def projection(self) -> Projection:
        """The view that puts the world's cells on this grid. A unit of height is a tile's."""
        return Projection(self.origin, self.tile_w, self.tile_h, self.tile_h)

    def to_diamond(self, cells: ArrayLike) -> Array:
        """This grid's cells to the world's."""
        across, down = self.half_steps(*_split(cells))
        return np.stack(diamond_cells(across, down), axis=-1)

    def from_diamond(self, cells: ArrayLike) -> Array:
        """The world's cells to this grid's."""
        x, y = _split(cells)
        return np.stack(self.cells_of(x - y, x + y), axis=-1)

    def to_screen(self, cells: ArrayLike) -> Array:
        """Cells to the screen points of their centres."""
        view = self.projection.view
        return (self.to_diamond(cells) + 0.5) @ view.linear[:, :2].T + view.origin

    def cell_at(self, screen: ArrayLike) -> Array:
        """Screen points to the cells that hold them. A cell has its two upper edges."""
        points = as_numbers(screen, "screen", 2).astype(np.float64) - self.projection.origin
        across, down = points[..., 0] * self.tile_h, points[..., 1] * self.tile_w
        # One division, last, keeps points that lie exactly on an edge exact.
        scaled = np.stack([down + across, down - across], axis=-1)
        return self.from_diamond(scaled // (self.tile_w * self.tile_h))

    def half_steps(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Integer cells to half steps across and down, unchecked."""
        return x - y, x + y

    def cells_of(self, across: Array, down: Array) -> tuple[Array, Array]:
        """The inverse of `half_steps`."""
        return diamond_cells(across, down)


@dataclass(frozen=True)
class StaggeredGrid(DiamondGrid):
    """Diamonds that are numbered in rows and columns of the screen, as in Tiled.

    axis: "y" if every other row is shifted right; "x" if every other column is shifted down.
    index: whether the "odd" or the "even" ones are shifted.
    origin: the screen point of the map's top left corner.

    Its cell (0, 0) is the world's cell (0, 0).

    >>> StaggeredGrid(64, 32, "y", "odd").cell_at((128, 32)).tolist()
    [1, 1]
    """

    axis: str = "y"
    index: str = "odd"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, choices in (("axis", ("x", "y")), ("index", ("odd", "even"))):
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                wanted = " or ".join(map(repr, choices))
                raise IsoglError(f"the stagger {name} must be {wanted}, not {brief(value)}")

    @cached_property
    def projection(self) -> Projection:
        first_is_shifted = self.index == "even"
        across = 1 + (first_is_shifted and self.axis == "y")
        down = first_is_shifted and self.axis == "x"
        x, y = self.origin[0] + across * self.tile_w / 2, self.origin[1] + down * self.tile_h / 2
        return Projection((x, y), self.tile_w, self.tile_h, self.tile_h)

    def half_steps(self, x: Array, y: Array) -> tuple[Array, Array]:
        return (2 * x + self._shift(y), y) if self.axis == "y" else (x, 2 * y + self._shift(x))

    def cells_of(self, across: Array, down: Array) -> tuple[Array, Array]:
        if self.axis == "y":
            return (across - self._shift(down)) >> 1, down
        return across, (down - self._shift(across)) >> 1

    def _shift(self, line: Array) -> Array:
        """The half steps by which rows, or columns, are shifted from the first."""
        return line & 1 if self.index == "odd" else -(line & 1)


def diamond_cells(across: Array, down: Array) -> tuple[Array, Array]:
    """Half steps to the x and y of the world's cells."""
    return (down + across) >> 1, (down - across) >> 1


def _split(cells: ArrayLike) -> tuple[Array, Array]:
    numbers = as_numbers(cells, "cells", 2)
    for stray in numbers[numbers != np.floor(numbers)][:1]:
        raise IsoglError(f"cells must be whole numbers, not {stray:g}")
    whole = numbers.astype(np.int64)
    return whole[..., 0], whole[..., 1]
