"""Many convex polygons on the screen, clipped all at once.

A linear function of the screen is a row (a, b, c), whose value is a * x + b * y + c. As a
half-plane it stands for the points where that is not negative.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogl.space.arrays import Array, ramp

SLIVER = 1e-3
"""A polygon about this many pixels thick, or less, is a rounding error."""
_EVERYWHERE = (0.0, 0.0, 1.0)


def evaluate(functions: Array, points: Array) -> Array:
    """The value of each of (n, 3) linear functions at its own of (n, 2) points."""
    return functions[:, 0] * points[:, 0] + functions[:, 1] * points[:, 1] + functions[:, 2]


@dataclass(frozen=True)
class Polygons:
    """Convex polygons, clockwise on the screen. Some may have no corners."""

    points: Array
    """(m, 2) the corners of one polygon after those of another"""
    counts: Array
    """(n,) how many corners each has"""

    @classmethod
    def of(cls, corners: Array) -> "Polygons":
        """From (n, 4, 2) corners that run either way round. A corner may be repeated."""
        first, second = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
        clockwise = first[:, 0] * second[:, 1] > first[:, 1] * second[:, 0]
        corners = np.where(clockwise[:, None, None], corners, corners[:, ::-1])
        distinct = (corners != np.roll(corners, 1, axis=1)).any(2)
        return cls(corners[distinct], distinct.sum(1))

    @classmethod
    def joined(cls, parts: Sequence["Polygons"]) -> "Polygons":
        points, counts = zip(*((part.points, part.counts) for part in parts), strict=True)
        return cls(np.concatenate(points), np.concatenate(counts))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def owner(self) -> Array:
        """(m,) the polygon of each corner."""
        return np.repeat(np.arange(len(self)), self.counts)

    @cached_property
    def starts(self) -> Array:
        """(n,) the first corner of each polygon."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def _following(self) -> Array:
        following = np.arange(1, len(self.points) + 1)
        some = self.counts > 0
        following[(self.starts + self.counts - 1)[some]] = self.starts[some]
        return following

    @cached_property
    def _sides(self) -> Array:
        """(m, 3) the half-plane inside the edge that leaves each corner."""
        x, y = self.points.T
        across, down = (self.points.take(self._following, 0) - self.points).T
        sides = np.column_stack([-down, across, down * x - across * y])
        sides[np.abs(across) + np.abs(down) < 1e-6] = _EVERYWHERE
        return sides

    def sides(self, which: Array) -> Iterator[Array]:
        """Half-planes, one for each of some polygons at a time, that together enclose them."""
        starts, counts = self.starts[which], self.counts[which]
        for number in range(counts.max(initial=0)):
            sides = self._sides.take(starts + number % counts, 0)
            sides[number >= counts] = _EVERYWHERE
            yield sides

    def contain(self, which: Array, points: Array) -> Array:
        """Whether each of some polygons holds its own of (k, 2) points, or all but does."""
        inside = np.ones(len(which), bool)
        for sides in self.sides(which):
            inside &= evaluate(sides, points) > -1e-6
        return inside

    def take(self, which: Array) -> "Polygons":
        counts = self.counts[which]
        corners = np.repeat(self.starts[which], counts) + ramp(counts)
        return Polygons(self.points.take(corners, 0), counts)

    def clipped(self, half_planes: Array) -> "Polygons":
        """The part of each polygon in its own of (n, 3) half-planes, or in one for all."""
        half_planes = np.broadcast_to(half_planes, (len(self), 3))
        here = evaluate(np.repeat(half_planes, self.counts, axis=0), self.points)
        if here.min(initial=0) >= 0:
            return self
        there = here[self._following]
        kept, crossed = here >= 0, here * there < 0
        # Each corner gives itself if it is inside, and then the point where its edge crosses.
        corner, is_crossing = np.nonzero(np.column_stack([kept, crossed]))
        points = self.points.take(corner, 0)
        crossings = np.flatnonzero(is_crossing)
        edge = corner[crossings]
        step = self.points.take(self._following[edge], 0) - self.points.take(edge, 0)
        points[crossings] += step * (here[edge] / (here[edge] - there[edge]))[:, None]
        return Polygons(points, np.bincount(self.owner[corner], minlength=len(self)))

    def within(self, half_planes: Iterable[Array]) -> "Polygons":
        """`clipped` by each in turn."""
        polygons = self
        for planes in half_planes:
            polygons = polygons.clipped(planes)
        return polygons

    def quads(self) -> tuple[Array, Array]:
        """Fans of (k, 4, 2) quadrilaterals that cover the polygons, and whose each is."""
        each = ((self.counts - 1) // 2).clip(min=0)
        source = np.repeat(np.arange(len(self)), each)
        corners = (2 * ramp(each)[:, None] + (0, 1, 2, 3)) * (0, 1, 1, 1)
        corners = np.minimum(corners, self.counts[source, None] - 1)
        return source, self.points[self.starts[source, None] + corners]

    def _sums(self, values: Array) -> Array:
        return np.bincount(self.owner, values, len(self))

    @cached_property
    def areas(self) -> Array:
        x, y = (self.points - self.points.take(self.starts[self.owner], 0)).T
        return self._sums(x * y[self._following] - y * x[self._following]) / 2

    def have_area(self) -> Array:
        """Which polygons are more than slivers."""
        steps = np.abs(self.points.take(self._following, 0) - self.points)
        return self.areas > self._sums(steps[:, 0] + steps[:, 1]) * (SLIVER / 2)

    def centres(self) -> Array:
        """(n, 2) a point well inside each polygon, of which none may be empty."""
        return np.add.reduceat(self.points, self.starts) / self.counts[:, None]

    def extents(self) -> Array:
        """(n, 4) left, top, right and bottom of each polygon, of which none may be empty."""
        ends = (reduce.reduceat(self.points, self.starts) for reduce in (np.minimum, np.maximum))
        return np.concatenate([*ends], axis=1)
