"""Depth, normal and id images: each pixel is marked with what is in front, and then decoded."""

import numpy as np

from isogl.gl.batches import Parts, Shot
from isogl.gl.device import Device
from isogl.gl.director import Director, hull_of
from isogl.gl.map_tiles import MapTiles
from isogl.gl.painter import Painter
from isogl.gl.target import MARKED, Scratch
from isogl.scene.layers import Layers, blend_order
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.space.arrays import Array, distinct, numbered
from isogl.space.boxes import Rect
from isogl.space.view import NUDGE, View

_ROW_BITS = 0x7FFFFFFF
"""Of an order; see LOOSE in emit.glsl."""


class Marker:
    """Draws marks in a device's context, which must be current."""

    def __init__(self, device: Device) -> None:
        self._painter, self._scratch = Painter(device), Scratch(device.context)
        self._director = Director()

    def close(self) -> None:
        self._painter.release()
        self._scratch.release()

    def marks(self, scene: Scene, view: View, rect: Rect) -> tuple[Array, Array]:
        """The (h, w) orders and (h, w, 2) surfaces of what is in front, translucent or not."""
        painter, table = self._painter, scene.table
        view, rect = view.moved(-rect.left, -rect.top), Rect(0, 0, *rect.size)
        target, layers = self._scratch.at_least(rect.size), Layers.in_view(table, view, rect)
        rows = distinct(np.concatenate(layers[:3]))
        line, sprite = table.kind[rows] == Kind.LINE, table.kind[rows] == Kind.SPRITE
        layers = layers._replace(lines=rows[line], solid=rows[~line & ~sprite])
        sprites = blend_order(table, rows[sprite], view).sequence
        tiles = MapTiles(painter, scene, view, rect)
        for number, stage in enumerate(self._director.stages(scene, view, target.size, rect, rows)):
            shot = Shot(scene, stage, target, rect)
            painter.clear(target, rect, *(() if number else MARKED), "depth")
            tiles.draw_marks(shot)
            painter.opaque(shot, layers, MARKED, parts=Parts.ALL)
            painter.stamp(shot, sprites, MARKED)
        return target.read("order", rect)[..., 0] & _ROW_BITS, target.read("surface", rect)


def decode_marks(
    scene: Scene, view: View, rect: Rect, order: Array, surface: Array
) -> tuple[Array, Array, Array, Array]:
    """The depth, normal, id and index images that `offscreen.Passes` describes."""
    table, drawn = scene.table, order > 0
    rows, (height_bits, normal_bits) = order[drawn].astype(np.int64) - 1, surface[drawn].T
    heights = height_bits.view(np.float32) + hull_of(scene)[2]
    normals = ((normal_bits[:, None] >> np.array([0, 10, 20], np.uint32) & 1023) - 511.0) / 511
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    ids = table.owner[rows]
    used, which = numbered(ids)
    entries = [scene.entries[id] for id in used.tolist()]
    first = np.array([entry.first for entry in entries], int)[which]
    each = np.array([entry.shape.rows_each for entry in entries], int)[which]
    indices = np.where(table.kind[rows] == Kind.MAP, -1, (rows - first) // each)
    if any(entry.surface for entry in entries):
        screen = np.argwhere(drawn)[:, ::-1] + rect[:2] + 0.5
        for number, entry in enumerate(entries):
            if entry.surface:
                own = which == number
                indices[own] = _cells(
                    scene, view, entry.first, screen[own], heights[own], normals[own]
                )
    images = []
    for values, empty in ((heights, np.nan), (normals, 0.0), (ids, -1), (indices, -1)):
        image = np.full(order.shape + values.shape[1:], empty)
        image[drawn] = values
        images.append(image)
    return images[0], images[1], images[2], images[3]


def _cells(
    scene: Scene, view: View, row: int, screen: Array, heights: Array, normals: Array
) -> Array:
    """The flat index of the cell of a grid at each pixel."""
    grid = scene.surface_of(row).grid
    points = (
        view.ground(screen + NUDGE) + heights[:, None] * view.direction - grid.pos
    ) / grid.cell
    # A face lies between two cells, and its normal says which is its own. A cap may lie within one.
    depth = np.where(np.abs(points - points.round()) < 0.01, 0.5, 0) * normals
    cells = np.floor(points - depth).astype(np.int64).clip(0, None)
    cells = np.minimum(cells, np.ceil(grid.extent[3:]).astype(np.int64) - 1)
    axes = np.argsort(grid.AXES)
    return np.ravel_multi_index(cells.T[axes], grid.stored[grid.CELLS].shape[: len(axes)])
