"""Where the tiles of each kind of layer lie: on the screen, and in the world.

Art space is the map's own pixels, right and down from the world's origin. A window is the left,
top, right and bottom of a part of it. A layout holds no entries: `entries` is its layer's share.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from isogl.errors import IsoglError
from isogl.geometry.billboards import Billboards
from isogl.shapes.tile_art import TileArt
from isogl.shapes.tiles import FLIP_SHIFT, GID_MASK, ImageLayer, Layer, ObjectLayer, TileLayer
from isogl.space.arrays import Array
from isogl.space.boxes import enclose
from isogl.space.grids import diamond_cells

_SLAB = 2**16
_MANY_CELLS = 2**19
_FINEST_TILE = 2
"""A layer of many cells is thinned out until its tiles are this many screen pixels wide."""
_FINEST_REPEAT = 1 / 16
"""Zoomed out further than this, a repeating image is enlarged."""


class Layout(ABC):
    """A layer, made ready to draw."""

    count: int
    """The entries that it takes."""
    hull: Array | None = None
    """A world box that holds its tiles, if it has any."""
    _extent: Array | None = None

    def __init__(self, layer: Layer, art: TileArt) -> None:
        self.layer, self.art = layer, art
        self._offset = np.array(layer.offset)

    @abstractmethod
    def filled(self, entries: Array, changed: Array | None = None) -> Self:
        """A copy for these entries, of which only those at the `changed` places may be new."""

    @abstractmethod
    def boards(self, entries: Array, looks: Array, window: Array, zoom: float) -> Billboards | None:
        """What reaches a window, in the order of painting, tagged with places in `entries`."""

    @abstractmethod
    def locate(self, place: int, entry: int, point: Array) -> tuple[int, int, int]:
        """The world's cell for a hit at `point` on the entry at a place."""

    def extent(self, entries: Array) -> Array | None:
        """The window that holds all that it ever paints, if that is anything."""
        return self._extent

    def _raise(self, box: Array) -> None:
        """Move standing boxes up or down with the layer. Floor stays floor, and none sinks."""
        if lift := -self._offset[1] / self.art.cell[1]:
            standing = box[:, 5:] > 0
            box[:, 2::3] = np.maximum(box[:, 2::3] + lift * standing, 0)

    def _level(self, height: float) -> int:
        """The z of the cell just inside a tile of that height."""
        box = np.array([[0, 0, 0, 1, 1, height]], float)
        self._raise(box)
        return math.floor(box[0, 2]) if box[0, 5] else -1


class CellLayout(Layout):
    """Tiles on cells. They are found from the window, so cost follows it and not the map."""

    def __init__(self, layer: TileLayer, art: TileArt, size: tuple[int, int]) -> None:
        super().__init__(layer, art)
        self._width, self._height = size
        self._chunks = np.array(layer.chunks, np.int64).reshape(-1, 2)
        self.count = len(self._chunks) * self._width * self._height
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
            twin.hull, twin._extent = box[0], _whole(painted + np.tile(self._offset, 2))
        return twin

    def _include(self, entries: Array, places: Array) -> None:
        across, down = self._half_steps(places)
        used = entries[places]
        tile = self.art.find(used, f"layer {self.layer.name!r}")
        most = self.art.most.T.take(8 * tile + (used >> FLIP_SHIFT), 1)
        x, y = across * (self.art.cell[0] / 2), down * (self.art.cell[1] / 2)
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

    def boards(self, entries: Array, looks: Array, window: Array, zoom: float) -> Billboards | None:
        if self.hull is None:
            return None
        art = self.art
        needed = min(_FINEST_TILE / (zoom * art.cell[0]), math.sqrt(self.count / _MANY_CELLS))
        step = _power_of_two(needed)
        places, across, down = self._near(entries, window, step)
        if not len(places):
            return None
        used = entries[places]
        form = 8 * looks[art.gids.searchsorted(used & GID_MASK)] + (used >> FLIP_SHIFT)
        top = np.column_stack([across, down]) * (art.cell / 2) + self._offset
        seen = _reaches(art.extents.take(form, 0) * step + top[:, [0, 1, 0, 1]], window)
        boards = art.forms.take(form[seen])
        boards.corner[:] = _whole(boards.corner * step + top[seen])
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
        half, margin = self.art.cell / 2, self._most * step + 1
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


class ObjectLayout(Layout):
    """Tiles that are placed freely. Each stands on a footprint at the foot of its paint."""

    def __init__(self, layer: ObjectLayer, art: TileArt) -> None:
        super().__init__(layer, art)
        self.count = len(layer.objects)
        numbers = [
            (*item.pos, *(item.size or (0, 0)), *item.anchor, item.rotation, item.visible)
            for item in layer.objects
        ]
        self._numbers = np.array(numbers, float).reshape(-1, 8)

    def filled(self, entries: Array, changed: Array | None = None) -> Self:
        art, twin = self.art, copy(self)
        used = np.flatnonzero(entries & GID_MASK)
        art.find(entries[used], f"layer {self.layer.name!r}")
        which, tile, look, flips = art.every_look(entries[used])
        kept = (self._numbers[used[which], 7] > 0) & ~art.is_blank[look]
        places, twin._tile, twin._look = used[which[kept]], tile[kept], look[kept]
        pos, size, anchor, degrees, _ = np.split(self._numbers[places], [2, 4, 6, 7], axis=1)
        size = np.where(size > 0, size, art.size[twin._tile])
        upright = art.place(twin._look, flips[kept], size)
        cos, sin = np.cos(np.radians(degrees)).round(15), np.sin(np.radians(degrees)).round(15)
        turn = np.concatenate([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2)
        corner = (turn @ (upright.corner + size * ((0, 1) - anchor))[..., None])[..., 0]
        corner += pos @ art.grid.projection.view.linear[:, :2].T + self._offset
        axes = turn @ upright.axes
        unscaled = (np.abs(axes).max(1) == 1).all(1) & (degrees[:, 0] % 90 == 0)
        corner[unscaled] = _whole(corner[unscaled])
        twin._boards = replace(upright, corner=corner, axes=axes, tag=places)
        twin._extents = twin._boards.extents()
        twin._boards.box[:] = self._boxes(twin._extents - np.tile(self._offset, 2), size)
        twin.hull = enclose(twin._boards.box) if len(places) else None
        twin._extent = enclose(twin._extents) if len(places) else None
        return twin

    def _boxes(self, extents: Array, size: Array) -> Array:
        left, top, right, bottom = extents.T
        tile_w, tile_h = self.art.cell
        side = np.minimum((right - left) / tile_w, 1)
        foot = np.column_stack([(left + right) / 2, bottom])
        nearest = foot @ self.art.grid.projection.view.to_ground.T
        height = self.art.heights(size[:, 1], bottom - top - side * tile_h)
        box = np.column_stack([nearest - side[:, None], 0 * side, nearest, height])
        self._raise(box)
        return box

    def boards(self, entries: Array, looks: Array, window: Array, zoom: float) -> Billboards | None:
        seen = _reaches(self._extents, window)
        return self._boards.take(seen[self._look[seen] == looks[self._tile[seen]]])

    def locate(self, place: int, entry: int, point: Array) -> tuple[int, int, int]:
        box = self._boards.box[self._boards.tag.searchsorted(place)]
        x, y = np.floor((box[:2] + box[3:5]) / 2).astype(int).tolist()
        return x, y, math.floor(box[2]) if box[5] else -1


class ImageLayout(Layout):
    """One flat image, which may repeat."""

    layer: ImageLayer
    count = 1

    def filled(self, entries: Array, changed: Array | None = None) -> Self:
        twin = copy(self)
        twin.hull = twin._extent = None
        if entries[0] & GID_MASK:
            twin._tile = self.art.find(entries, f"layer {self.layer.name!r}")
            twin._size = self.art.size[twin._tile[0]]
            window = np.concatenate([_whole(self._offset), _whole(self._offset) + twin._size])
            if self.layer.area:
                window = np.where(self.layer.repeat * 2, self.layer.area, window)
            corners = window[[[0, 1], [2, 1], [0, 3], [2, 3]]]
            ground = corners @ self.art.grid.projection.view.to_ground.T
            twin.hull, twin._extent = np.array([*ground.min(0), 0, *ground.max(0), 0]), window
        return twin

    def boards(self, entries: Array, looks: Array, window: Array, zoom: float) -> Billboards | None:
        if self.hull is None:
            return None
        repeats = np.array(self.layer.repeat)
        size = self._size * np.where(repeats, _power_of_two(_FINEST_REPEAT / zoom), 1)
        corner = _whole(self._offset)
        first, last = np.floor((window.reshape(2, 2) - corner) / size)
        first, last = (
            np.where(repeats, first, first.clip(min=0)),
            np.where(repeats, last, last.clip(max=0)),
        )
        columns, rows = (last - first + 1).clip(min=0).astype(int).tolist()
        copies = first + np.indices((columns, rows)).reshape(2, -1).T
        one = self.art.place(looks[self._tile], entries >> FLIP_SHIFT, size[None])
        boards = one.take(np.zeros(len(copies), int))
        boards.corner[:] += corner + (copies + np.array([0, 1])) * size
        boards.box[:], boards.tag[:] = self.hull, 0
        return boards

    def locate(self, place: int, entry: int, point: Array) -> tuple[int, int, int]:
        return math.floor(point[0]), math.floor(point[1]), -1


def _used(entries: Array) -> Iterator[Array]:
    """The places of the entries that are not 0, in portions that fit the processor's cache."""
    for start in range(0, len(entries), _SLAB):
        if len(places := np.flatnonzero(entries[start : start + _SLAB] & GID_MASK != 0)):
            yield start + places


def _range(x: Array, y: Array) -> tuple[int, int, int, int]:
    return -x.min(), -y.min(), x.max(), y.max()


def _reaches(extents: Array, window: Array) -> Array:
    """Which of (n, 4) extents come within a pixel of a window, since corners are yet to be rounded."""
    left, top, right, bottom = window.tolist()
    across = (extents[:, 0] < right + 1) & (extents[:, 2] > left - 1)
    return np.flatnonzero(across & (extents[:, 1] < bottom + 1) & (extents[:, 3] > top - 1))


def _whole(pixels: Array) -> Array:
    """Rounded as Tiled does it, so that neighbours are whole pixels apart."""
    return np.floor(pixels + 0.5)


def _power_of_two(least: float) -> int:
    return 1 << math.ceil(math.log2(least)) if least > 1 else 1
