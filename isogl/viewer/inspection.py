"""Showing what a pick has found: its outline, and its facts in words."""

import math
from reprlib import repr as brief
from typing import Any

import numpy as np

from isogl.geometry import solids
from isogl.scene.picking import Hit
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.shapes.grid import Grid
from isogl.shapes.tilemap import TileMap
from isogl.shapes.tiles import PlacedTile
from isogl.space.arrays import Array
from isogl.space.boxes import Rect, enclose
from isogl.space.view import View
from isogl.viewer.overlay import loops

_NO_SEGMENTS = np.empty((0, 2, 2))
_FACES = "+x", "+y", "+z", "\N{MINUS SIGN}x", "\N{MINUS SIGN}y", "\N{MINUS SIGN}z"


def outline(scene: Scene, hit: Hit, view: View) -> Array:
    """(n, 2, 2) screen segments along the edges of what was hit; none if it has gone since."""
    entry = scene.entries.get(hit.id)
    if entry is None:
        return _NO_SEGMENTS
    table, kind = scene.table, solids.BRICK
    if isinstance(entry.shape, Grid):
        box = _cell_box(entry.shape, hit.index, view.cut)
    elif isinstance(entry.shape, TileMap):
        box = _tile_box(entry.shape, hit, view)
    else:
        each = entry.shape.rows_each
        first = entry.first + hit.index * each
        box = enclose(table.box[first : first + each])[None]
        if each == 1 and table.kind[first] == Kind.LINE:
            return _around_line(table.detail[first], view)
        if each == 1 and table.kind[first] < Kind.LINE:
            kind = table.kind.item(first)
    return _edges(box[solids.below(box, view.cut)], kind, view)


def _cell_box(grid: Grid, index: tuple[int, ...], cut: float) -> Array:
    """The (1, 6) world box of a voxel or a column; (0, 6) if it is empty or buried."""
    block, place = grid.extent, np.take(index, grid.AXES)
    if (place >= block[3 : 3 + len(place)]).any():
        return np.empty((0, 6))
    block[: len(place)], block[3 : 3 + len(place)] = place, place + 1
    if block[2] >= (height := grid.local_height(cut)):
        return np.empty((0, 6))
    return grid.to_world(grid.exposed(block, solids.ALL_SIDES, height).box)


def _tile_box(tile_map: TileMap, hit: Hit, view: View) -> Array:
    """The (1, 6) box that a tile stands for, which is flat for floor; (0, 6) if it has gone."""
    x, y = map(math.floor, view.project(np.array(hit.point)))
    boards = tile_map.billboards(view, Rect(x, y, x + 1, y + 1).grown(1))
    tag = np.ravel_multi_index(np.atleast_1d(hit.index).tolist(), tile_map.tiles.shape)
    return boards.box[boards.tag == tag][:1]


def _edges(box: Array, kind: int, view: View) -> Array:
    kinds = np.full(len(box), kind)
    faces = solids.tessellate(box, kinds, view.direction)
    corners = faces.corners()
    if len(box) and box[0, 5] > view.cut:
        cap = solids.sections(box, kinds, view.cut)
        above = corners[..., 2] > view.cut
        # A face's corners above the cut slide down its edges to the same corners of the cap.
        corners[above] = solids.Faces(cap[faces.source], faces.code % 6, faces.source).corners()[
            above
        ]
        lid = solids.tessellate(cap, 0 * kinds, view.direction).corners()
        corners = np.concatenate([corners, lid])
    return loops(view.project(corners))


def _around_line(detail: Array, view: View) -> Array:
    start, end = view.project(detail[:6].reshape(2, 3)) @ (1, 1j)
    step = np.exp(1j * np.angle(end - start)) * (detail[6] / 2 + 3)
    corners = np.array([start, end, end, start]) + step * np.array(
        [-1 - 1j, 1 - 1j, 1 + 1j, 1j - 1]
    )
    return loops(np.column_stack([corners.real, corners.imag])[None])


def facts(scene: Scene, hit: Hit) -> tuple[tuple[str, str], ...]:
    """The status line's names and values."""
    shape = scene.entries[hit.id].shape
    found = {type(shape).__name__: f"#{hit.id}", "cell": _text(hit.cell), "face": _face(hit.normal)}
    found["index"] = _text(hit.index)
    if isinstance(tile := hit.value, PlacedTile):
        found |= {"cell": _text(tile.cell), "layer": tile.layer, "tile": str(tile.gid)}
        return (*found.items(), *((name, brief(value)) for name, value in tile.properties.items()))
    if hit.value is not None:
        found["value"] = _text(hit.value)
    return tuple(found.items())


def _face(normal: tuple[float, float, float]) -> str:
    along = solids.SIDES @ normal
    return _FACES[along.argmax()] if along.max() > 1 - 1e-9 else _text(tuple(np.round(normal, 2)))


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    return f"{value:.7g}" if isinstance(value, float) else str(value)
