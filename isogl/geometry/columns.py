"""Grids of columns that stand on z = 0: their exposed parts and ray test."""

from collections.abc import Callable

import numpy as np

from isogl.geometry.cells import Cells
from isogl.geometry.lattice import walk
from isogl.geometry.solids import SIDES, WALLS, box_crossings
from isogl.space.arrays import Array


def exposed_columns(heights: Array, colors: Array, corner: Array, sides: int) -> Cells:
    """The columns of a block, each without the foot that its neighbours on `sides` hide.

    heights: [x, y], the block and a border of one cell; NaN is a hole.
    colors: [x, y] packed colours of the block alone.
    """
    own = heights[1:-1, 1:-1]
    neighbours = heights[2:, 1:-1], heights[1:-1, 2:], heights[:-2, 1:-1], heights[1:-1, :-2]
    foot = np.zeros_like(own) if sides >> 5 else own
    exposed = np.full(own.shape, sides & 0b100100, np.uint8)
    for side, neighbour in zip(WALLS, neighbours, strict=True):
        if sides >> side & 1:
            covered = np.fmax(neighbour, 0)
            foot = np.minimum(foot, covered)
            exposed |= (covered < own).view(np.uint8) << side
    cells = Cells(np.empty((own.size, 8), np.float32))
    box = cells.records.reshape(*own.shape, 8)
    x, y = np.arange(own.shape[0])[:, None] + corner[0], np.arange(own.shape[1]) + corner[1]
    for column, values in enumerate((x, y, foot, x + 1, y + 1, own)):
        box[..., column] = values
    cells.color[:], cells.sides[:] = colors.ravel(), exposed.ravel()
    holes = np.isnan(own).ravel()
    return Cells(cells.records[~holes]) if holes.any() else cells


def cast_columns(
    box: Array, heights: Callable[[Array], Array], origins: Array, direction: Array, start: float
) -> tuple[Array, Array, Array]:
    """As `lattice.cast_cubes`, on columns within `box` whose heights `heights` looks up."""
    near, far = box_crossings((box + np.array([0, 0, -1, 0, 0, 1]))[None], origins, direction)
    enter = np.minimum(near.min(1), start)
    span = enter, np.minimum(far.max(1), enter)
    # Counting t from where each line crosses z = 0 makes a column's span the same for all.
    shift = origins[:, 2] / direction[2]

    def meet(cells: Array, near: Array, far: Array) -> Array:
        top = heights(cells) / direction[2]
        entry = np.minimum(near, np.maximum(top, 0))
        return np.where(entry >= np.maximum(far, np.minimum(top, 0)), entry, -np.inf)

    grounded = origins[:, :2] - shift[:, None] * direction[:2]
    t, cell, axis = walk(
        box[3:5].astype(int), grounded, direction[:2], (span[0] + shift, span[1] + shift), meet
    )
    normals = (SIDES[:3] * np.sign(direction))[axis]
    capped = t >= start + shift
    normals[capped] = 0
    return np.where(capped, start, t - shift), normals, np.column_stack([cell, 0 * axis])
