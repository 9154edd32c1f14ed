"""Placed models, painted into as few dense grids as their spread allows."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isogl import limits
from isogl.formats.vox.chunks import Model
from isogl.formats.vox.graph import Placement
from isogl.space.arrays import Array, runs
from isogl.space.boxes import enclose, transformed

CELLS = 2**30
"""In the boxes of all placed models, and in all the grids made from them."""
PIECES = 1_000_000
GRIDS = 50_000
_SPARE_CELLS = 2**26
"""The empty cells that a scene may hold for the sake of being one grid, beyond `_SPREAD`."""
_SPREAD = 4
"""A grid may always be this many times the size of what stands in it."""
_SPARSE = 64
"""A model with more cells than this for each voxel is cut into pieces."""
_PIECE_SIDE = 32


class _Piece:
    """Voxels of one model, in a tight box."""

    def __init__(self, voxels: Array) -> None:
        self._voxels = voxels
        self.box = np.array([*map(np.min, voxels.T[:3]), *map(np.max, voxels.T[:3])], int)
        self.box[3:] += 1

    @cached_property
    def grid(self) -> Array:
        grid = np.zeros(self.box[3:] - self.box[:3], np.uint8)
        grid[tuple(self._voxels.T[:3] - self.box[:3, None].astype(np.uint8))] = self._voxels[:, 3]
        return grid

    def turned(self, rotation: Array) -> Array:
        flips = (slice(None, None, sign) for sign in rotation.sum(1).tolist())
        return self.grid.transpose(np.abs(rotation).argmax(1))[tuple(flips)]


class _Region(NamedTuple):
    box: Array
    members: Array
    """The ascending numbers of the boxes that reach into it."""


def flatten(models: list[Model], placements: list[Placement]) -> Iterator[tuple[Array, Array]]:
    """Grids of indices that do not overlap, each with its least corner. Later placements win."""
    pieces = {model: _pieces(models[model]) for model in {placed.model for placed in placements}}
    count = sum(len(pieces[placed.model]) for placed in placements)
    limits.check_limit("placed pieces of models", count, PIECES)
    if not count:
        return
    parts = [(piece, placed) for placed in placements for piece in pieces[placed.model]]
    centres = np.array([models[placed.model].size for _, placed in parts]) // 2
    boxes = transformed(
        np.array([piece.box for piece, _ in parts]) - np.tile(centres, 2),
        np.dstack([np.array(column) for column in zip(*(p.pose for _, p in parts), strict=True)]),
    )
    limits.check_limit("cells in placed models", _volumes(boxes).sum(), CELLS)
    regions = []
    for region in _partition(boxes, np.arange(count), _SPARE_CELLS):
        regions.append(region)
        limits.check_limit("separate clusters of models", len(regions), GRIDS)
    limits.check_limit("cells", _volumes(np.array([box for box, _ in regions])).sum(), CELLS)
    for box, members in regions:
        grid = np.zeros(box[3:] - box[:3], np.uint8)
        for member in members.tolist():
            piece, placed = parts[member]
            source = piece.turned(placed.pose.rotation)[_window(box, boxes[member])]
            np.copyto(grid[_window(boxes[member], box)], source, where=source != 0)
        yield grid, box[:3]


def _pieces(model: Model) -> list[_Piece]:
    voxels = model.voxels if model.voxels[:, 3].all() else model.voxels[model.voxels[:, 3] > 0]
    if not len(voxels):
        return []
    whole = _Piece(voxels)
    if _volumes(whole.box) <= _SPARSE * len(voxels):
        return [whole]
    blocks = np.ravel_multi_index(tuple(voxels.T[:3] // _PIECE_SIDE), (256 // _PIECE_SIDE,) * 3)
    order = np.argsort(blocks, kind="stable")
    return [_Piece(voxels[order[run]]) for run in runs(blocks[order])]


def _volumes(boxes: Array) -> Array:
    return (boxes[..., 3:] - boxes[..., :3]).prod(-1, dtype=float)


def _window(box: Array, frame: Array) -> tuple[slice, ...]:
    """The part of `box` in `frame`, as an index into the frame's cells."""
    corner = frame[:3]
    return tuple(map(slice, np.maximum(box[:3] - corner, 0).tolist(), (box[3:] - corner).tolist()))


def _partition(boxes: Array, members: Array, spare: float) -> Iterator[_Region]:
    """Halve the space around the boxes until each part is full enough."""
    hull = enclose(boxes)
    if _volumes(hull) <= spare + _SPREAD * _volumes(boxes).sum():
        yield _Region(hull, members)
        return
    axis = int(np.argmax(hull[3:] - hull[:3]))
    plane = _dividing_plane(boxes[:, axis], boxes[:, axis + 3])
    halves = (boxes[:, axis] < plane, axis + 3), (boxes[:, axis + 3] > plane, axis)
    share = spare / sum(inside.sum() for inside, _ in halves)
    for (inside, side), clip in zip(halves, (np.minimum, np.maximum), strict=True):
        half = boxes[inside]
        half[:, side] = clip(half[:, side], plane)
        yield from _partition(half, members[inside], share * len(half))


def _dividing_plane(low: Array, high: Array) -> int:
    """A place near the middle of some intervals, in a gap between them if there is one."""
    order = np.argsort(low)
    starts, reach = low[order], np.maximum.accumulate(high[order])
    middle, length = (starts[0] + reach[-1]) // 2, reach[-1] - starts[0]
    planes = np.clip(middle, reach[:-1], starts[1:])[reach[:-1] < starts[1:]]
    planes = planes[np.abs(planes - middle) <= length // 4]
    return int(planes[np.abs(planes - middle).argmin()] if len(planes) else middle)
