"""The layout of a layer of cells."""

import math
from collections.abc import Iterator
from copy import copy
from typing import Self

import numpy as np

from isogl.errors import IsoglError
from isogl.geometry.billboards import Billboards
from isogl.shapes.tile_art import TileArt
from isogl.shapes.tile_layout import Layout, power_of_two, reaching, whole_pixels
from isogl.shapes.tiles import FLIP_SHIFT, GID_MASK, TileLayer
from isogl.space.arrays import Array
from isogl.space.grids import diamond_cells

_SLAB = 2**16
_MANY_CELLS = 2**19
_FINEST_TILE = 2
"""A layer of many cells is thinned out until its tiles are this many screen pixels wide."""


class CellLayout(Layout):
    """Tiles on cells. They are found from the window, so cost follows it and not the map."""

    def __init__(self, layer: TileLayer, art: TileArt, size: tuple[int, int]) -> None:
        super().__init__(layer, art)
        self._width, self._height = size
        self._chunks = np.array(layer.chunks, np.int64).reshape(-1, 2)
        self.count = len(self._chunks) * self._width * self._height
        self._coarsest_step = power_of_two(math.sqrt(self.count / _MANY_CELLS))
        self._most = np.full(5, -np.inf)
        """The greatest of `art.most` among its tiles."""
        self._bounds = np.full(12, -np.inf)
        """The negated least and the greatest of: half steps, world cells and painted pixels."""
        self._is_tight = True
        if self.count:
            keys, within = self._split(*self._chunks.T)
            self._order = np.argsort(keys)
            self._keys = keys[self._order]
            if within.any() or not np.diff(self._keys).all():
                raise IsoglError(f"the chunks of layer {layer.name!r} are not whole chunks apart")

    def filled(self, entries: Array, changed: Array | None = None) -> Self:
        twin = copy(self)
        twin._is_tight = changed is None
        if changed is None:
            twin._most, twin._bounds = np.full(5, -np.inf), np.full(12, -np.inf)
            for places in _used(entries):
                twin._include(entries, places)
        elif len(places := changed[entries[changed] & GID_MASK != 0]):
            twin._include(entries, places)
        twin.hull = twin._extent = None
        if np.isfinite(twin._most).all():
            _, world, painted = twin._bounds.reshape(3, 4) * (-1, -1, 1, 1)
            box = np.array([[*world[:2], 0, *world[2:] + 1, twin._most[4]]])
            twin._raise(box)
            box[0, 2] = 0
            twin.hull, twin._extent = box[0], whole_pixels(painted + np.tile(self._offset, 2))
        return twin

    def _include(self, entries: Array, places: Array) -> None:
        across, down = self._half_steps(places)
        used = entries[places]
        tile = self.art.find(used, f"layer {self.layer.name!r}")
        most = self.art.most.T.take(8 * tile + (used >> FLIP_SHIFT), 1)
        x, y = self._top_corners(across, down)
        bounds = [
            *(
                bound
                for pair in ((across, down), diamond_cells(across, down))
                for bound in _range(*pair)
            ),
            *(np.max(side) for side in (most[0] - x, most[1] - y, most[2] + x, most[3] + y)),
        ]
        self._most = np.maximum(self._most, most.max(1))
        self._bounds = np.maximum(self._bounds, bounds)

    def extent(self, entries: Array) -> Array | None:
        return (self if self._is_tight else self.filled(entries))._extent

    def windows(self, places: Array, used: Array) -> Array:
        filled = used & GID_MASK != 0
        used, (across, down) = used[filled], self._half_steps(places[filled])
        most = self.art.most[8 * self.art.find(used) + (used >> FLIP_SHIFT), :4]
        # Where the layer is thinned out, the tiles that remain are enlarged.
        step = np.gcd(np.gcd(*diamond_cells(across, down)), self._coarsest_step)
        reach = np.maximum(most, most * step[:, None]) * (-1, -1, 1, 1)
        top = np.column_stack(self._top_corners(across, down)) + self._offset
        return (reach + np.tile(top, 2))[np.isfinite(most[:, 0])]

    def boards(self, entries: Array, looks: Array, window: Array, zoom: float) -> Billboards | None:
        if self.hull is None:
            return None
        art = self.art
        step = min(power_of_two(_FINEST_TILE / (zoom * art.cell[0])), self._coarsest_step)
        places, across, down = self._near(entries, window, step)
        if not len(places):
            return None
        used = entries[places]
        form = 8 * looks[art.gids.searchsorted(used & GID_MASK)] + (used >> FLIP_SHIFT)
        top = np.column_stack(self._top_corners(across, down)) + self._offset
        seen = reaching(art.extents.take(form, 0) * step + top[:, [0, 1, 0, 1]], window)
        boards = art.forms.take(form[seen])
        boards.corner[:] = whole_pixels(boards.corner * step + top[seen])
        boards.axes[:] *= step
        boards.box[:, 3:5] = step
        for axis, cell in enumerate(diamond_cells(across[seen], down[seen])):
            boards.box[:, axis::3] += cell[:, None]
        self._raise(boards.box)
        boards.tag[:] = places[seen]
        return boards

    def _near(self, entries: Array, window: Array, step: int) -> tuple[Array, Array, Array]:
        """Places and half steps of the tiles near a window, down the screen and left to right.

        Only every `step`th cell along each of the world's axes counts.
        """
        half, margin = self.art.cell / 2, self._most * step + 2
        low = np.maximum((window[:2] - self._offset - margin[2:4]) / half, -self._bounds[:2])
        high = np.minimum((window[2:] - self._offset + margin[:2]) / half, self._bounds[2:4])
        left, top = (math.ceil(value / step) for value in low.tolist())
        right, bottom = (math.floor(value / step) for value in high.tolist())
        columns, rows = (right - left) // 2 + 1, bottom - top + 1
        if min(columns, rows) <= 0:
            return (np.empty(0, np.int64),) * 3
        if columns * rows > 4 * self.count:  # mostly gaps: the layer's own cells are fewer
            places = np.flatnonzero(entries & GID_MASK)
            across, down = self._half_steps(places)
            x, y = diamond_cells(across, down)
            near = (across >= low[0]) & (across <= high[0]) & (down >= low[1]) & (down <= high[1])
            kept = np.flatnonzero(near & ((x | y) % step == 0))
            kept = kept[np.lexsort((across[kept], down[kept]))]
            return places[kept], across[kept], down[kept]
        down = np.arange(top, bottom + 1)
        across = (left + ((down + left) & 1))[:, None] + np.arange(0, 2 * columns, 2)
        across, down = across.ravel() * step, down.repeat(columns) * step
        places, stored = self.places(*self.art.grid.cells_of(across, down))
        kept = np.flatnonzero(stored & (entries[places] & GID_MASK != 0))
        return places[kept], across[kept], down[kept]

    def places(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The places of the map's cells in a layer that has any, and which cells it stores."""
        keys, within = self._split(x, y)
        slot = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        return self._order[slot] * (self._width * self._height) + within, self._keys[slot] == keys

    def _split(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Cells to the keys of their chunks, and their places in those."""
        x, y = x - self._chunks[0, 0], y - self._chunks[0, 1]
        column, row = x // self._width, y // self._height
        within = (y - row * self._height) * self._width + x - column * self._width
        return (row << 32) + column, within

    def _top_corners(self, across: Array, down: Array) -> tuple[Array, Array]:
        return across * (self.art.cell[0] / 2), down * (self.art.cell[1] / 2)

    def _half_steps(self, places: Array) -> tuple[Array, Array]:
        row = places // self._width
        chunk = row // self._height
        x = self._chunks[:, 0].take(chunk) + (places - row * self._width)
        y = self._chunks[:, 1].take(chunk) + (row - chunk * self._height)
        return self.art.grid.half_steps(x, y)

    def locate(self, place: int, entry: int, point: Array) -> tuple[int, int, int]:
        x, y = diamond_cells(*self._half_steps(np.array([place])))
        tile = self.art.find(np.array([entry])).item()
        return x.item(), y.item(), self._level(self.art.most[8 * tile + (entry >> FLIP_SHIFT), 4])


def _used(entries: Array) -> Iterator[Array]:
    """The places of the entries that are not 0, in portions that fit the processor's cache."""
    for start in range(0, len(entries), _SLAB):
        if len(places := np.flatnonzero(entries[start : start + _SLAB] & GID_MASK != 0)):
            yield start + places


def _range(x: Array, y: Array) -> tuple[int, int, int, int]:
    return -x.min(), -y.min(), x.max(), y.max()
