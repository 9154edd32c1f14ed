"""Guessing what a part of a picture will cost to draw, and cutting it into slices that fit."""

import math
import time
from collections.abc import Callable, Iterator

import numpy as np

from isogl.gl.tiles import TILE
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.shapes.grid import Grid
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View
from isogl.style import Style

# Seconds on two cores with no GPU. Only their proportions matter, as `Pace` learns the scale.
_CALL, _SOLID, _PIXEL = 1.5e-3, 0.35e-6, 4e-9
_SLICE_SECONDS = 0.005
"""Short, so that a slice that takes thrice its guess does not yet spoil a frame."""
_MEMORY = 0.25
"""The seconds of painting from which the pace of a whole picture is judged."""
_SAMPLES = 4096
_MOST_SPREAD = 64
_SOLIDS_IN_A_PICTURE = 4


class Census:
    """A sample of the places of a scene's solids, each weighted by how many it stands for."""

    def __init__(self, scene: Scene) -> None:
        table, random = scene.table, np.random.default_rng(0)
        self._scene, self._count = scene, len(table)
        kind = table.kind[: len(table)]
        # A grid or a map is one row of many solids, and gets a sample of its own.
        spread = np.flatnonzero((kind == Kind.GRID) | (kind == Kind.MAP))
        spread = spread if len(spread) <= _MOST_SPREAD else spread[:0]
        rows = np.arange(len(table))
        rows = random.choice(rows, _SAMPLES) if len(rows) > _SAMPLES else rows
        share = len(table) / max(len(rows), 1)
        rows = rows[~np.isin(rows, spread)]
        each = _SAMPLES // max(len(spread), 1)
        boxes = table.box[np.concatenate([rows, spread.repeat(each)])]
        self._points = random.uniform(boxes[:, :3], boxes[:, 3:])
        self._weights = np.concatenate(
            [_solids_in(scene, rows) * share, (_solids_in(scene, spread) / each).repeat(each)]
        )

    def is_of(self, scene: Scene) -> bool:
        """Whether it still describes a scene well enough."""
        return scene is self._scene and abs(len(scene.table) - self._count) <= self._count // 8

    @property
    def total(self) -> float:
        return float(self._weights.sum())

    @property
    def somewhere(self) -> Array:
        """A point in one of the solids, of which there must be some."""
        return self._points[self._weights.argmax()]

    def costs(self, view: View, shape: tuple[int, ...], style: Style) -> Array:
        """The nominal seconds for each of (rows, columns) tiles from the view's top left."""
        rows, columns = shape
        x, y = np.floor(view.project(self._points) / TILE).T
        seen = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        tile = (y[seen] * columns + x[seen]).astype(int)
        solids = np.bincount(tile, self._weights[seen], rows * columns).reshape(shape)
        passes = 2 if style.shadows else 1
        effort = (4 if style.is_lit else 1) * (4 if style.antialias else 1)
        return solids * _SOLID * passes + TILE**2 * _PIXEL * effort


def _solids_in(scene: Scene, rows: Array) -> Array:
    """Roughly the work of each row, in plain solids."""
    table = scene.table
    kind = table.kind[rows]
    counts = np.where(kind < Kind.LINE, 1.0, _SOLIDS_IN_A_PICTURE * (kind != Kind.NOTHING))
    slots = np.where(kind == Kind.PLACED, table.asset[rows], -1)
    for slot in np.unique(slots[slots >= 0]).tolist():
        model = table.assets[slot].scene
        counts[slots == slot] = _solids_in(model, np.arange(len(model.table))).sum()
    for place in np.flatnonzero((kind == Kind.GRID) | (kind == Kind.MAP)).tolist():
        shape, box = scene.entries[table.owner[rows[place]]].shape, table.box[rows[place]]
        if isinstance(shape, Grid):
            x, y, z = shape.extent[3:]
            counts[place] = x * y + (x + y) * z * shape.IS_LATTICE
        else:
            counts[place] *= np.prod(box[3:5] - box[:2])
    return counts


class Pace:
    """Paints tiles against the clock, and learns how real seconds compare with nominal ones.

    `wanted` and `costs` have an entry for each tile. `paint` takes a rectangle of pixels, and
    returns once it is drawn.
    """

    def __init__(self) -> None:
        self._slowness = 1.0
        self._real = self._nominal = _CALL
        """Seconds of painting, of which the older count ever less."""

    @property
    def _wary_slowness(self) -> float:
        # A picture's last slices are its empty corners, and say little about the next one's first.
        return max(self._slowness, self._real / self._nominal)

    def can_paint(self, wanted: Array, costs: Array, seconds: float) -> bool:
        """Whether painting some tiles in one go is likely to take no longer than that."""
        calls = (seconds / self._wary_slowness - float(costs[wanted].sum())) / _CALL
        return all(number <= calls for number, _ in enumerate(slices(wanted, costs), 1))

    def paint_all(self, wanted: Array, costs: Array, paint: Callable[[Rect], None]) -> None:
        """Paint and clear every flag of `wanted`."""
        for tiles in slices(wanted, costs):
            self._paint(tiles, wanted, costs, paint)

    def paint_until(
        self, deadline: float, wanted: Array, costs: Array, paint: Callable[[Rect], None]
    ) -> None:
        """Paint and clear flags from the middle outward: some, however late it is."""
        while wanted.any():
            seconds = min(_SLICE_SECONDS, max(deadline - time.perf_counter(), _SLICE_SECONDS / 2))
            allowance = max(seconds / self._wary_slowness - _CALL, _CALL)
            self._paint(_next_slice(wanted, costs, allowance), wanted, costs, paint)
            if time.perf_counter() > deadline - _SLICE_SECONDS / 2:
                return

    def _paint(
        self, tiles: Rect, wanted: Array, costs: Array, paint: Callable[[Rect], None]
    ) -> None:
        start = time.perf_counter()
        paint(Rect(*(side * TILE for side in tiles)))
        real, nominal = time.perf_counter() - start, _CALL + float(_part(costs, tiles).sum())
        surprise = min(max(real / nominal / self._slowness, 1 / 4), 4)
        fading = math.exp(-nominal / _MEMORY)
        self._real = self._real * fading + surprise * self._slowness * nominal
        self._nominal = self._nominal * fading + nominal
        # Quick to grow wary and slow to relax. A tiny slice says little about large ones.
        trust = (0.5 if surprise > 1 else 0.25) * min(nominal / (3 * _CALL), 1)
        self._slowness *= surprise**trust
        _part(wanted, tiles)[:] = False


def slices(wanted: Array, costs: Array) -> Iterator[Rect]:
    """Few rectangles that hold every wanted tile."""
    left = wanted.copy()
    while left.any():
        tiles = _next_slice(left, costs, math.inf)
        _part(left, tiles)[:] = False
        yield tiles


def _next_slice(wanted: Array, costs: Array, allowance: float) -> Rect:
    """Tiles around the wanted one nearest the middle: within the allowance, and few unwanted."""
    ys, xs = wanted.nonzero()
    rows, columns = wanted.shape
    nearest = np.argmin((2 * ys + 1 - rows) ** 2 + (2 * xs + 1 - columns) ** 2)
    x, y = int(xs[nearest]), int(ys[nearest])
    tiles = Rect(0, 0, columns, rows)
    while True:
        tiles = _trimmed(wanted, tiles)
        cost = _part(costs, tiles)
        is_wasteful = cost[~_part(wanted, tiles)].sum() > _CALL
        if tiles.area == 1 or (cost.sum() <= allowance and not is_wasteful):
            return tiles
        width, height = tiles.size
        half = (-(-width // 2), height) if width > height else (width, -(-height // 2))
        tiles = next(part for part in tiles.split(*half) if x < part.right and y < part.bottom)


def _part(array: Array, tiles: Rect) -> Array:
    return array[tiles.top : tiles.bottom, tiles.left : tiles.right]


def _trimmed(wanted: Array, tiles: Rect) -> Rect:
    xs, ys = (np.flatnonzero(_part(wanted, tiles).any(axis)).tolist() for axis in (0, 1))
    return Rect(xs[0], ys[0], xs[-1] + 1, ys[-1] + 1).moved(*tiles[:2])
