"""A scene's faces, lines and pictures as the sheets that cover them."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from isogl import limits
from isogl.geometry import solids
from isogl.geometry.billboards import Billboards
from isogl.geometry.order import far_to_near
from isogl.geometry.polygons import Polygons
from isogl.geometry.sheets import Sheets
from isogl.geometry.strokes import Strokes
from isogl.scene.layers import billboards_of
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.shapes.line import line_strokes
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import SAME_PLANE, View
from isogl.writers.svg.faces import WorldFaces, world_faces

MOST_MARKS = 5_000_000
"""Faces, lines and pictures within an SVG's frame, hidden ones included."""

_ONE = np.array([0.0, 0.0, 1.0])
_TILES, _SPRITES, _FIRST_GRID = 1, 2, 3  # families
_TILE_DROP = 0.01
"""Pixels by which a map's tiles lie under the faces in their planes."""


class Lines(NamedTuple):
    strokes: Strokes
    color: Array
    """(n,) packed"""


class Marks:
    """All that a frame shows, labels aside. Faces are numbered first, then lines, then pictures."""

    def __init__(self, scene: Scene, rows: Array, view: View, frame: Rect) -> None:
        self._view, self._frame = view, frame.grown(2)
        self._sheets: list[Sheets] = []
        self._families: list[Array] = []
        self._count = 0
        table = scene.table
        faces = world_faces(scene, rows, view, view.beam_of(frame, 1))
        self.colors = np.concatenate([np.empty((0, 4), np.uint8), *map(self._add_faces, faces)])
        """Those of the faces."""
        self.lines = self._add_lines(scene, rows[table.kind[rows] == Kind.LINE])
        self.boards: list[Billboards] = []
        for backdrop in scene.backdrops.values():
            tiles = backdrop.billboards(view, frame)
            self._add_pictures(tiles.take(solids.below(tiles.box, view.cut)), _TILES)
        if len(sprites := rows[table.kind[rows] == Kind.SPRITE]):
            boards = billboards_of(table, sprites, view)
            order = far_to_near(boards.box, view, boards.extents())
            self._add_pictures(boards.take(order), _SPRITES)
        sheets = Sheets.joined(self._sheets)
        self.sheets = sheets.take(np.argsort(sheets.mark, kind="stable"))
        self.family = np.concatenate(self._families)
        """As `painting.plan` takes it."""
        self._sheets.clear()

    def _add(self, sheets: Sheets, family: Array) -> None:
        """Add a mark for each entry of `family`. Their sheets count them from 0."""
        self._sheets.append(sheets._replace(mark=sheets.mark + self._count))
        self._families.append(family)
        self._count += len(family)
        limits.check_limit("faces, lines and pictures in an SVG", self._count, MOST_MARKS)

    def _framed(self, sheets: Sheets, *half_planes: Array) -> Sheets:
        left, top, right, bottom = self._frame
        frame = np.array([(1, 0, -left), (0, 1, -top), (-1, 0, right), (0, -1, bottom)], float)
        return sheets.within(*half_planes, *frame)

    def _uncut(self, height: Array) -> Array:
        """The half-planes in which sheets are not above the cutaway."""
        if self._view.cut == np.inf:
            return _ONE
        return _ONE * (self._view.cut * self._view.scale[2] + SAME_PLANE) - height

    def _heights(self, normal: Array, point: Array) -> Array:
        """Linear functions for the planes with (..., 3) normals through (..., 3) world points."""
        view = self._view
        slope = -(normal[..., :2] @ view.to_ground) / (normal @ view.direction)[..., None]
        level = point[..., 2] - (slope * view.project(point)).sum(-1)
        slope = np.broadcast_to(slope, (*level.shape, 2))
        return np.concatenate([slope, level[..., None]], axis=-1) * view.scale[2]

    def _add_faces(self, faces: WorldFaces) -> Array:
        """Returns the colours of those that are in the frame."""
        facing = faces.normal @ self._view.direction > 1e-8
        corners, normal, color, row = (column[facing] for column in faces[:4])
        height = self._heights(normal, corners[:, 0])
        sheets = _sheets(self._view.project(corners), height, np.arange(len(row)), row)
        sheets = self._framed(sheets._replace(opaque=color[:, 3] == 255), self._uncut(height))
        kept = sheets.mark
        family = (row[kept] + _FIRST_GRID) * faces.in_order
        self._add(sheets._replace(mark=np.arange(len(kept))), family)
        return color[kept]

    def _add_lines(self, scene: Scene, rows: Array) -> Lines:
        """A line is three rectangles: its length, and a level one for each cap."""
        detail = scene.table.detail[rows] if len(rows) else np.empty((0, 7))
        strokes, kept = line_strokes(detail, self._view).clipped(self._frame)
        rows, scale = rows[kept], self._view.scale[2]
        start, end = strokes.start[:, :2], strokes.end[:, :2]
        length = np.hypot(*(end - start).T)[:, None]
        along = np.where(length > 1e-3, (end - start) / length.clip(min=1e-3), (1, 0))
        reach = along * strokes.radius[:, None]
        across = reach[:, ::-1] * (-1, 1)
        top, bottom = strokes.start[:, 2:] * scale, strokes.end[:, 2:] * scale
        slope = along * (bottom - top) / length.clip(min=1e-3)
        sloping = np.column_stack([slope, top[:, 0] - (slope * start).sum(1)])
        parts = []
        for first, last, height in (
            (start - reach, start, top * _ONE),
            (start, end, sloping),
            (end, end + reach, np.where(length > 1e-3, bottom, top) * _ONE),
        ):
            corners = np.stack([first - across, last - across, last + across, first + across], 1)
            sheets = _sheets(corners, height, np.arange(len(rows)), rows)
            sheets = sheets._replace(lift=strokes.lift * scale)
            parts.append(self._framed(sheets, self._uncut(height)))
        self._add(Sheets.joined(parts), np.zeros(len(rows), int))
        return Lines(strokes, scene.table.color[rows])

    def _add_pictures(self, boards: Billboards, family: int) -> None:
        if not len(boards):
            return
        outlines, box = boards.outlines(), boards.box
        parts = []
        for marks, height, half_planes, on_front in self._picture_planes(box):
            raised = -_TILE_DROP if family == _TILES else SAME_PLANE * (-4 if on_front else 4)
            sheets = _sheets(outlines[marks], height + raised * _ONE, marks, 0 * marks)
            parts.append(self._framed(sheets, *half_planes))
        self._add(Sheets.joined(parts), np.full(len(boards), family))
        self.boards.append(boards)

    def _picture_planes(self, box: Array) -> Iterator[tuple[Array, Array, list[Array], bool]]:
        """`Billboards.heights` piece by piece: which boxes, their heights, where on the screen
        those hold, and whether they are on the boxes' fronts."""
        is_flat = box[:, 5] == box[:, 2]
        flat, tall = np.flatnonzero(is_flat), np.flatnonzero(~is_flat)
        yield flat, box[flat, 2:3] * self._view.scale[2] * _ONE, [], False
        toward = self._view.direction > 0
        low, high = box[tall, :3], box[tall, 3:]
        axes = np.flatnonzero(np.abs(self._view.direction) > 1e-8).tolist()
        near, far = (
            {axis: self._heights(solids.SIDES[axis], corner) for axis in axes}
            for corner in (np.where(toward, high, low), np.where(toward, low, high))
        )
        entered = {i: [near[other] - near[i] for other in axes] for i in axes}
        for i in axes:
            yield tall, near[i], [*entered[i], *(near[i] - far[j] for j in axes)], True
        for i, j in permutations(axes, 2):
            leaves = [far[j] - far[other] for other in axes]
            yield tall, far[j], [*entered[i], *leaves, far[j] - near[i]], False


def _sheets(corners: Array, height: Array, mark: Array, row: Array) -> Sheets:
    """Four-sided sheets that hide nothing wholly, and are not lifted."""
    count = len(mark)
    return Sheets(Polygons.of(corners), height, mark, row, np.zeros(count, bool), np.zeros(count))
