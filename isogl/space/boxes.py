"""Axis-aligned boxes, as rows of (x0, y0, z0, x1, y1, z1), and rectangles of pixels."""

from typing import NamedTuple

import numpy as np

from isogl.space.arrays import FEW, Array


class Rect(NamedTuple):
    """The pixels with left <= x < right and top <= y < bottom."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    @property
    def area(self) -> int:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    @property
    def viewport(self) -> tuple[int, int, int, int]:
        """x, y, width and height, as OpenGL takes them."""
        return self.left, self.top, *self.size

    def moved(self, x: int, y: int) -> "Rect":
        return Rect(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, margin: int) -> "Rect":
        left, top, right, bottom = self
        return Rect(left - margin, top - margin, right + margin, bottom + margin)

    def within(self, other: "Rect") -> "Rect":
        """The part inside `other`; its area is 0 if there is none."""
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def split(self, width: int, height: int) -> list["Rect"]:
        """Parts of at most that size, row by row."""
        return [
            Rect(x, y, min(x + width, self.right), min(y + height, self.bottom))
            for y in range(self.top, self.bottom, height)
            for x in range(self.left, self.right, width)
        ]


def boxes_at(pos: Array, size: Array) -> Array:
    """(n, 6) float64 boxes from (n, 3) least corners and sizes that broadcast to them."""
    if len(pos) < 256:
        return np.concatenate([pos, np.add(pos, size, dtype=np.float64)], axis=1)
    boxes = np.empty((len(pos), 6))
    for axis in range(3):  # long columns, which numpy is quicker at than short rows
        boxes[:, axis] = pos[:, axis]
        np.add(boxes[:, axis], size[:, axis % size.shape[1]], out=boxes[:, axis + 3])
    return boxes


def enclose(boxes: Array) -> Array:
    """The one box, or rectangle, that holds all of at least one."""
    half = boxes.shape[1] // 2
    if boxes.size <= 2 * FEW:
        columns = boxes.T.tolist()
        return np.array([*map(min, columns[:half]), *map(max, columns[half:])])
    if len(boxes) < 256:
        return np.concatenate([boxes[:, :half].min(0), boxes[:, half:].max(0)])
    # numpy reduces a long column several times faster than many short rows.
    return np.array([*map(np.min, boxes.T[:half]), *map(np.max, boxes.T[half:])])


def transformed(boxes: Array, matrices: Array) -> Array:
    """The boxes that hold (..., 6) boxes after (..., 3, 4) affine maps; the two broadcast."""
    low = matrices[..., :3] * boxes[..., None, :3]
    high = matrices[..., :3] * boxes[..., None, 3:]
    shift = matrices[..., 3]
    return np.concatenate(
        [np.minimum(low, high).sum(-1) + shift, np.maximum(low, high).sum(-1) + shift], axis=-1
    )
