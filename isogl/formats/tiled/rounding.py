"""Where Tiled puts tiles when an isometric grid's half steps are not whole pixels.

It starts from the cell under the top left corner of all that a layer may paint, and steps from
there by halves that are rounded down. So each layer lies up to a pixel or two from its true place.
"""

import math

import numpy as np

from isogl.formats.tiled.cells import CHUNK, Cells
from isogl.formats.tiled.tilesets import Library
from isogl.shapes.tiles import GID_MASK
from isogl.space.arrays import Array
from isogl.space.grids import DiamondGrid


def drift(grid: DiamondGrid, cells: Cells, library: Library) -> Array:
    """The offset with which a layer's tiles round to the pixels that Tiled gives them."""
    width, height = grid.tile_w, grid.tile_h
    if not (width % 2 or height % 2):
        return np.zeros(2)
    gids = np.unique(cells.entries & GID_MASK).tolist()
    reaches = [library.habits[gid].reach for gid in gids if gid in library.habits]
    if not reaches:
        return np.zeros(2)
    side, right, down = np.max(reaches, 0).clip(min=0).tolist()
    x, y = width - side - right, -down
    start = grid.cell_at(np.add(grid.origin, (x, y)))
    across, row = grid.half_steps(*start)
    is_above = row * height / 2 + height - y > height // 2
    step = -1 if x < across * width / 2 else 1
    # It takes one step sideways to the row above, or else to the row below; the next undoes it.
    left = grid.origin[0] + (_leftmost(cells) + across - 1) * width / 2
    lag = width % 2 / 2
    lefts = left + lag, left + lag + step * (width // 2)
    errors = math.trunc(lefts[0]) - left, math.trunc(lefts[1]) - (left + step * width / 2)
    return np.array([sum(errors) / 2, is_above * (height % 2) / 2])


def _leftmost(cells: Cells) -> int:
    """Half steps across to the left corner of the whole chunks that a layer's tiles take."""
    used = cells.entries.reshape(-1, *cells.size[::-1]) != 0
    corners = np.array(cells.chunks)
    xs, ys = (
        corners[chunk, axis] + place
        for axis in (0, 1)
        for chunk, place in [np.nonzero(used.any(axis + 1))]
    )
    return int(xs.min() // CHUNK - ys.max() // CHUNK - 1) * CHUNK
