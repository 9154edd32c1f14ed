"""Where the tiles of each kind of layer lie: on the screen, and in the world.

Art space is the map's own pixels, right and down from the world's origin. A window is the left,
top, right and bottom of a part of it. A layout holds no entries: `entries` is its layer's share.
"""

import math
from abc import ABC, abstractmethod
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from isogl.geometry.billboards import Billboards
from isogl.shapes.tile_art import TileArt, leaning
from isogl.shapes.tiles import FLIP_SHIFT, GID_MASK, ImageLayer, Layer, ObjectLayer
from isogl.space.arrays import Array
from isogl.space.boxes import enclose
from isogl.space.grids import DiamondGrid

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

    def windows(self, places: Array, used: Array) -> Array | None:
        """(n, 4) windows that hold all that the entries `used` at places ever paint, if any do."""
        return None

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


class ObjectLayout(Layout):
    """Tiles that are placed freely. Each stands on a footprint at the foot of its paint."""

    _boards: Billboards
    """One for each look of each object that is drawn. The arrays below run beside it."""
    _extents: Array
    _tile: Array
    _look: Array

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
        lean = leaning(axes)
        corner[unscaled] = whole_pixels((corner + lean)[unscaled])
        twin._boards = replace(upright, corner=corner, axes=axes, tag=places)
        twin._extents = twin._boards.extents()
        twin._boards.corner[~unscaled] += lean[~unscaled]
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
        seen = reaching(self._extents, window)
        return self._boards.take(seen[self._look[seen] == looks[self._tile[seen]]])

    def windows(self, places: Array, used: Array) -> Array:
        return self._extents[np.isin(self._boards.tag, places)]

    def locate(self, place: int, entry: int, point: Array) -> tuple[int, int, int]:
        box = self._boards.box[self._boards.tag.searchsorted(place)]
        x, y = np.floor((box[:2] + box[3:5]) / 2).astype(int).tolist()
        return x, y, math.floor(box[2]) if box[5] else -1


class ImageLayout(Layout):
    """One flat image, which may repeat."""

    layer: ImageLayer
    count = 1
    _tile: Array
    _size: Array

    def filled(self, entries: Array, changed: Array | None = None) -> Self:
        twin = copy(self)
        twin.hull = twin._extent = None
        if entries[0] & GID_MASK:
            twin._tile = self.art.find(entries, f"layer {self.layer.name!r}")
            twin._size = self.art.size[twin._tile[0]]
            corner = whole_pixels(self._offset)
            window = np.concatenate([corner, corner + twin._size])
            if self.layer.area:
                window = np.where(self.layer.repeat * 2, self.layer.area, window)
            # The diamond round the image would be twice its size, and spoil a fitted view.
            middle = (window[0] + window[2]) / 2
            to_ground = self.art.grid.projection.view.to_ground
            far, near = (to_ground @ (middle, y) for y in sorted(window[1::2]))
            twin.hull, twin._extent = np.array([*far, 0, *near, 0]), window
        return twin

    def boards(self, entries: Array, looks: Array, window: Array, zoom: float) -> Billboards | None:
        if self.hull is None:
            return None
        repeats = np.array(self.layer.repeat)
        size = self._size * np.where(repeats, power_of_two(_FINEST_REPEAT / zoom), 1)
        corner = whole_pixels(self._offset)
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


def reaching(extents: Array, window: Array) -> Array:
    """Which of (n, 4) extents, before they are rounded, may reach a window."""
    left, top, right, bottom = window.tolist()
    across = (extents[:, 0] < right + 1) & (extents[:, 2] > left - 1)
    return np.flatnonzero(across & (extents[:, 1] < bottom + 1) & (extents[:, 3] > top - 1))


def ground_boxes(windows: Array, grid: DiamondGrid) -> Array:
    """(n, 6) flat world squares whose extents hold (n, 4) windows, however those are rounded."""
    low, high = windows[:, :2] - 1, windows[:, 2:] + 1
    middle = (low + high) / 2 @ grid.projection.view.to_ground.T
    half = ((high - low) / (grid.tile_w, grid.tile_h)).max(1, keepdims=True) / 2
    return np.column_stack([middle - half, 0 * half, middle + half, 0 * half])


def whole_pixels(pixels: Array) -> Array:
    """Rounded as Tiled does it, so that neighbours are whole pixels apart."""
    return np.floor(pixels + 0.5)


def power_of_two(least: float) -> int:
    return 1 << math.ceil(math.log2(least)) if least > 1 else 1
