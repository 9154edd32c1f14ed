"""Beams: the parts of space that a screen rectangle or a ray passes through."""

from typing import NamedTuple

import numpy as np

from isogl.space.arrays import Array, joined

_ALL_EIGHT = np.ones(8, bool).view(np.uint64)[0]
# BLAS keeps a product this small on one thread, and so leaves the other cores to the rasteriser.
_BLOCK = 4096
_INSIDE_OUT = np.array([3, 4, 5, 0, 1, 2])


def support_matrix(measures: Array) -> Array:
    """The (6, 8) matrix that takes a box to its least value of each signed measure.

    measures: (4, 3) linear functions a, b, c, d. The columns are a, b, -a, -b, c, d, -c, -d.
    """
    signed = np.concatenate([measures[:2], -measures[:2], measures[2:], -measures[2:]]).T
    return np.concatenate([np.maximum(signed, 0), np.minimum(signed, 0)])


def times(boxes: Array, matrix: Array) -> Array:
    """`boxes @ matrix` on one thread."""
    if len(boxes) <= _BLOCK:
        return boxes.dot(matrix)
    product = np.empty((len(boxes), matrix.shape[1]), np.result_type(boxes, matrix))
    for start in range(0, len(boxes), _BLOCK):
        np.matmul(boxes[start : start + _BLOCK], matrix, out=product[start : start + _BLOCK])
    return product


class Beam(NamedTuple):
    """Parallel prisms with eight sides each. A box meets one unless a side separates them."""

    support: Array
    """(6, 8), from `support_matrix`."""
    limits: Array
    """(m, 8): each prism's greatest value of each signed measure."""

    @classmethod
    def along(cls, origins: Array, direction: Array, slack: float) -> "Beam":
        """Prisms of radius `slack` around the lines through (m, 3) origins."""
        x, y, z = direction / np.abs(direction).max()
        across = np.array([[0, z, -y], [-z, 0, x], [y, -x, 0], [0, 0, 0]])
        support = support_matrix(across)
        return cls(support, origins @ (support[:3] + support[3:]) + slack)

    def meets(self, boxes: Array, prisms: Array | int = 0) -> Array:
        """Whether each box meets its prism: (k, 6) boxes and one prism, or (p, k, 6) and p."""
        flat = boxes.reshape(-1, 6)
        if len(self.limits) > 1:
            least = times(flat, self.support).reshape(*boxes.shape[:-1], 8)
            return (least <= self.limits[prisms, None]).view(np.uint64)[..., 0] == _ALL_EIGHT
        if len(flat) > _BLOCK:
            blocks = (self.meets(flat[at : at + _BLOCK]) for at in range(0, len(flat), _BLOCK))
            return np.concatenate(list(blocks)).reshape(boxes.shape[:-1])
        inside = (flat.dot(self.support) <= self.limits).view(np.uint64)
        return inside.reshape(boxes.shape[:-1]) == _ALL_EIGHT

    def may_meet(self, boxes: Array, farthest: float) -> Array:
        """As `meets`, for float32 boxes within `farthest` of the origin. It errs toward yes."""
        support = self.support.T.astype(np.float32)
        rounding = 1e-6 * farthest * np.abs(self.support).sum(0)
        limits = (self.limits[0] + rounding).astype(np.float32)[:, None]
        starts = range(0, max(len(boxes), 1), _BLOCK)
        return joined([(support @ boxes[at : at + _BLOCK].T <= limits).all(0) for at in starts])

    def holds(self, boxes: Array) -> Array:
        """Whether each of (k, 6) boxes lies wholly in the first prism."""
        return self.meets(boxes.take(_INSIDE_OUT, 1))

    def in_grid(self, pos: Array, cell: Array) -> "Beam":
        """The same beam for boxes that are counted in cells of that size from `pos`."""
        shift = np.concatenate([pos, pos]) @ self.support
        return Beam(self.support * np.concatenate([cell, cell])[:, None], self.limits - shift)
