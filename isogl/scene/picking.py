"""Picking: from what a ray meets, rows or tiles, to the Hit that describes it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from isogl.geometry import solids
from isogl.scene.casting import UP, Found, first_met
from isogl.shapes.base import Kind
from isogl.shapes.line import line_strokes
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import NUDGE, View

if TYPE_CHECKING:
    from isogl.scene.scene import Scene

_RAYS_AT_ONCE = 4096
_NUDGE_X, _NUDGE_Y = NUDGE.tolist()


@dataclass(frozen=True, slots=True)
class Hit:
    """What a pick found."""

    id: int
    """The shape's id."""
    index: Any
    """The element's number, or a grid's index. `Scene.update` takes it."""
    point: tuple[float, float, float]
    normal: tuple[float, float, float]
    """The face's outward unit normal."""
    cell: tuple[int, int, int]
    """The world's unit cell just inside the face."""
    value: Any = None
    """The array's value, or the tile, where there is one."""


def _on_backdrops(scene: "Scene", point: Array, view: View) -> tuple[float, Hit | None]:
    """The tile painted last at a screen point, and the height that a shape must have to hide it."""
    x, y = np.floor(point).astype(int).tolist()
    highest, hit = -math.inf, None
    for id, backdrop in scene.backdrops.items():
        boards = backdrop.billboards(view, Rect(x, y, x + 1, y + 1))
        boards = boards.take(boards.covers(point + NUDGE) & solids.below(boards.box, view.cut))
        if len(boards):
            heights, on_front = boards.heights(point, view)
            highest = max(highest, float(heights.max()))
            ground = view.ground(point)
            _, normal = solids.cast(
                boards.box[-1:], np.zeros(1, int), ground, view.direction, math.inf
            )
            place = ground + heights[-1] * view.direction
            index, cell, value = backdrop.describe(int(boards.tag[-1]), place)
            up = normal[0] if on_front[-1] else UP
            hit = Hit(id, index, _triple(place), _triple(up), cell, value)
    return highest, hit


def _triple(values: Array) -> tuple[Any, Any, Any]:
    x, y, z = (values + 0).tolist()  # adding 0 turns -0.0 into 0.0
    return x, y, z


def _describe(scene: "Scene", row: int, inner: list[int]) -> tuple[int, Any, Any]:
    """A row's id, index and value."""
    table = scene.table
    id = table.owner.item(row)
    entry = scene.entries[id]
    if entry.surface:
        return id, *entry.surface.grid.describe(inner[:3])
    value = None
    if table.kind[row] == Kind.PLACED:
        _, _, value = _describe(table.assets[table.asset[row]].scene, inner[3], inner)
    return id, (row - entry.first) // entry.shape.rows_each, value


def _hits(scene: "Scene", found: Found, screen: Array, view: View) -> Iterator[tuple[int, Hit]]:
    """Each ray's number and hit. For one ray, numpy would take longer than this arithmetic."""
    table, offsets = scene.table, (screen - view.origin).tolist()
    (dx, dy, _), ((a, b), (c, d)) = view.direction.tolist(), view.to_ground.tolist()
    nudge_x, nudge_y = a * _NUDGE_X + b * _NUDGE_Y, c * _NUDGE_X + d * _NUDGE_Y
    # Rounding far below a pixel turns 1.5000000000000002 into 1.5.
    fineness = 10.0 ** (10 + round(math.log10(view.tile_w)))
    for ray, row, height, normal, inner in zip(*map(np.ndarray.tolist, found), strict=True):
        kind, (right, down) = table.kind.item(row), offsets[ray]
        x, y = a * right + b * down, c * right + d * down
        nx, ny, nz = normal if any(normal) else UP.tolist()
        met = [x + nudge_x + height * dx, y + nudge_y + height * dy, height]
        # Back from the nudged ray to the one asked for, within the face's plane.
        z = height + (nx * nudge_x + ny * nudge_y) / (nx * dx + ny * dy + nz)
        point = [x + z * dx, y + z * dy, z]
        if kind == Kind.LINE:
            (nearest,), _ = line_strokes(table.detail[[row]], view).cast(screen[[ray]])
            met = point = (view.ground(nearest[:2]) + nearest[2] * view.direction).tolist()
        elif kind == Kind.SPRITE:
            met = np.clip(met, table.box[row, :3] + 2e-6, table.box[row, 3:] - 2e-6).tolist()
        x, y, z = [round(at * fineness) / fineness for at in point]
        depth = max(max(map(abs, met)) * 1e-15, 1e-7)
        i, j, k = map(math.floor, (met[0] - nx * depth, met[1] - ny * depth, met[2] - nz * depth))
        id, index, value = _describe(scene, row, inner)
        yield ray, Hit(id, index, (x, y, z), (nx + 0, ny + 0, nz + 0), (i, j, k), value)


def pick_all(scene: "Scene", screen: Array, view: View) -> list[Hit | None]:
    """A hit or None for each of (m, 2) screen points."""
    hits: list[Hit | None] = [None] * len(screen)
    for start in range(0, len(screen), _RAYS_AT_ONCE):
        part = screen[start : start + _RAYS_AT_ONCE]
        for ray, shape_hit in _hits(scene, first_met(scene, part, view), part, view):
            hits[start + ray] = shape_hit
    for ray, hit in enumerate(hits if scene.backdrops else ()):
        height, tile = _on_backdrops(scene, screen[ray], view)
        if tile and (hit is None or hit.point[2] < height - 0.01 / view.scale[2]):
            hits[ray] = tile
    return hits
