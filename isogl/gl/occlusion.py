"""Finding the rows of a crowded picture that nearer ones hide.

The nearest rows are drawn into the depth buffer, which is read back. A software rasteriser gains
by that. A GPU would stall for longer than it takes to draw the hidden rows.
"""

from collections.abc import Callable

import numpy as np

from isogl.gl.batches import Shot
from isogl.space.arrays import Array

_FEWEST = 500
_CROWDED = 16
"""Rows' extents must cover a rectangle this many times over for a search to pay."""
_FRONT = 6
"""How many times over the rows that are drawn first cover it."""
_TILE = 4
_DISTRICT = 32


def is_crowded(shot: Shot, rows: Array) -> bool:
    return len(rows) > _FEWEST and _cover(shot, rows) > _CROWDED


def unhidden(shot: Shot, rows: Array, draw_depth: Callable[[Array], None]) -> Array:
    """Ascending opaque rows, less most of those that others among them hide."""
    scene, stage, target, rect = shot
    box = scene.table.box.take(rows, 0)
    edges, tops = _edges(shot, box), box[:, 5]
    middle_x, middle_y = ((edges[:2] + edges[2:]) / (2 * _DISTRICT)).astype(int)
    district = middle_y * (middle_x.max() + 1) + middle_x
    highest = np.full(district.max() + 1, -np.inf)
    np.maximum.at(highest, district, tops)
    behind = highest[district] - tops
    share = _FRONT / _cover(shot, rows)
    draw_depth(rows[behind <= np.quantile(behind[:: len(rows) // 1000 + 1], share)])
    depths = target.read("depth", rect)[..., 0]
    low, high = stage.heights
    # Faces that share a plane must all be drawn, so a row is hidden only by a clear margin.
    nearest = (high - tops) / (high - low) - 1e-5
    return rows[nearest <= _greatest_within(depths, edges.astype(int))]


def _edges(shot: Shot, box: Array) -> Array:
    """(4, n) first and last pixels of boxes, counted within the shot's rectangle."""
    width, height = shot.rect.size
    edges = np.ascontiguousarray(shot.stage.view.moved(*np.negative(shot.rect[:2])).extents(box).T)
    return edges.clip(0, [[width - 1], [height - 1]] * 2, out=edges)


def _cover(shot: Shot, rows: Array) -> float:
    sample = rows[:: len(rows) // 256 + 1]
    left, top, right, bottom = _edges(shot, shot.scene.table.box.take(sample, 0))
    # The median, so that a few huge rows do not make a crowd.
    return float(np.median((right - left) * (bottom - top))) * len(rows) / shot.rect.area


def _greatest_within(image: Array, edges: Array) -> Array:
    """At least the greatest value in each of (4, n) rectangles, from four squares that hold it."""
    for _ in range(2):
        pooled = image[::_TILE].copy()
        for lines in (image[start::_TILE] for start in range(1, _TILE)):
            np.maximum(pooled[: len(lines)], lines, out=pooled[: len(lines)])
        image = pooled.T
    left, top, right, bottom = edges // _TILE
    longest = np.maximum(right - left, bottom - top)
    greatest, levels = np.empty(len(left), image.dtype), np.frexp(np.maximum(longest, 1))[1] - 1
    for level in range(levels.max() + 1):
        own, side = np.flatnonzero(levels == level), 1 << level
        # `image` has the greatest in the square of this side from each tile on.
        xs = left[own], np.maximum(right[own] - side + 1, left[own])
        ys = top[own], np.maximum(bottom[own] - side + 1, top[own])
        greatest[own] = np.maximum.reduce([image[y, x] for y in ys for x in xs])
        image[:-side] = np.maximum(image[:-side], image[side:])
        image[:, :-side] = np.maximum(image[:, :-side], image[:, side:])
    return greatest
