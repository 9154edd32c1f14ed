"""Shapes that are counted before they are made.

Models and included files multiply, so a few lines can ask for more than any machine holds. Such a
file is refused from its counts alone.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.scene.instances import Instances
from isogl.shapes.base import Shape
from isogl.shapes.grid import Grid
from isogl.shapes.solids import Solid
from isogl.space.arrays import Array, as_numbers

MOST_SHAPES = 4_000_000
"""Shapes in a scene file and all that it includes. A shape of arrays counts as one."""


class Draft(NamedTuple):
    """Some shapes to be."""

    shapes: int
    elements: int
    """The rows that they take in a scene"""
    parts: int
    """The rows that they take in each copy of a model, leaving out its solids and grids"""
    make: Callable[[], list[Shape]]

    @classmethod
    def of(cls, shapes: list[Shape]) -> "Draft":
        rows = [len(shape) * shape.rows_each for shape in shapes]
        apart = (n for n, s in zip(rows, shapes, strict=True) if not isinstance(s, Solid | Grid))
        return cls(len(shapes), sum(rows), sum(apart), shapes.copy)

    @classmethod
    def joined(cls, drafts: Sequence["Draft"]) -> "Draft":
        shapes, elements, parts = map(sum, zip((0, 0, 0), *(d[:3] for d in drafts), strict=True))
        limits.check_limit("shapes", shapes, MOST_SHAPES)
        limits.check_limit("elements", elements, limits.ELEMENTS)
        return cls(shapes, elements, parts, cache(lambda: [s for d in drafts for s in d.make()]))

    def placed(self, matrices: Array, as_one: bool) -> "Draft":
        """Instances of these shapes. as_one: the model is the one shape, and not a list of it."""

        def make() -> list[Shape]:
            shapes = self.make()
            return [Instances(shapes[0] if as_one and len(shapes) == 1 else shapes, matrices)]

        rows = matrices.size // 16 * max(self.parts, 1)
        limits.check_limit("placed parts", rows, limits.ELEMENTS)
        return Draft(1, rows, rows, make)


def placements(transforms: object, yaw: object, pos: object) -> Array:
    """The (..., 4, 4) matrices that transform, then turn, then move. Any step may be None."""
    given = np.identity(4) if transforms is None else as_numbers(transforms, "transforms")
    if yaw is None and pos is None:
        return given
    degrees = as_numbers(0 if yaw is None else yaw, "yaw").astype(np.float64)
    moves = as_numbers((0, 0, 0) if pos is None else pos, "pos", 3)
    if given.shape[-2:] != (4, 4):
        raise IsoglError(f"transforms must be 4x4 matrices, but has shape {given.shape}")
    counts = {given.shape[:-2], degrees.shape, moves.shape[:-1]} - {()}
    if len(counts) > 1:
        raise IsoglError("transforms, yaw and pos must each be one value, or lists of one length")
    # Rounding makes quarter turns exact.
    cos, sin = (function(np.radians(degrees)).round(15) for function in (np.cos, np.sin))
    matrices = np.tile(np.identity(4), (*max(counts, default=()), 1, 1))
    matrices[..., 0, 0] = matrices[..., 1, 1] = cos
    matrices[..., 0, 1], matrices[..., 1, 0], matrices[..., :3, 3] = -sin, sin, moves
    return matrices @ given
