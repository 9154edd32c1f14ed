"""What a vector picture is made of, and which parts of it hide which.

A *mark* is one thing that is painted: a face, a line or a picture. Its outline is convex, and is
covered by one or more *sheets*: polygons over which its height, and so its nearness, is linear.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from isogl.geometry.polygons import SLIVER, Polygons, evaluate
from isogl.space.arrays import Array
from isogl.space.view import SAME_PLANE

_AT_ONCE = 4096
_DEEP, _FIRST_LOT = 4, 256
_MOST_ROUNDS, _MOST_FRAGMENTS = 12, 64
"""A sheet that takes more than this to prove hidden is kept, which costs only its bytes."""


class Sheets(NamedTuple):
    """Flat polygons in space, as the screen shows them."""

    polygons: Polygons
    height: Array
    """(n, 3) linear functions of the screen: world z, in pixels"""
    mark: Array
    """(n,) the number of the mark that each is of"""
    row: Array
    """(n,) of two sheets in one plane, that of the later row shows, or else of the later mark"""
    opaque: Array
    """(n,) whether it hides all that is behind it"""
    lift: Array
    """(n,) pixels by which a line is raised against all but other lines"""

    @classmethod
    def joined(cls, parts: Sequence["Sheets"]) -> "Sheets":
        polygons, *columns = zip(*parts, strict=True)
        return cls(Polygons.joined(polygons), *map(np.concatenate, columns))

    def take(self, which: Array) -> "Sheets":
        return Sheets(self.polygons.take(which), *(column[which] for column in self[1:]))

    def within(self, *half_planes: Array) -> "Sheets":
        """The parts in some half-planes, less those that have no area."""
        polygons = self.polygons.within(half_planes)
        return self._replace(polygons=polygons).take(polygons.have_area())

    def nearness(self) -> Array:
        """A sort key that is right for most pairs: in a 2:1 view, x' + y' + z of the centre."""
        centres = self.polygons.centres()
        return 3 * evaluate(self.height, centres) + 2 * centres[:, 1]

    def before(self, near: Array, far: Array) -> Array:
        """For pairs of sheets, the half-planes in which `near` is in front of `far`."""
        lead = self.height.take(near, 0) - self.height.take(far, 0)
        near_lift, far_lift = self.lift[near], self.lift[far]
        lead[:, 2] += (near_lift - far_lift) * (near_lift * far_lift == 0)
        later = np.where(
            self.row[near] == self.row[far], near > far, self.row[near] > self.row[far]
        )
        lead[:, 2] += np.where(later, SAME_PLANE, -SAME_PLANE)
        return lead

    def overlaps(self, first: Array, second: Array) -> Polygons:
        """For pairs of sheets, the part of the screen that both cover."""
        return self.polygons.take(first).within(self.polygons.sides(second))


def boxes_of(polygons: Polygons, grown: float) -> Array:
    """The polygons' extents as shapely boxes, larger by some pixels on each side."""
    return shapely.box(*(polygons.extents() + np.array([-1, -1, 1, 1]) * grown).T)


def batches(numbers: Array, size: int = _AT_ONCE) -> Iterator[Array]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def without_hidden(sheets: Sheets) -> Sheets:
    """The sheets of all marks but those that opaque sheets are found to cover wholly."""
    boxes = boxes_of(sheets.polygons, grown=SLIVER)

    def seen(which: Array, among: Array) -> Array:
        covers = among[sheets.opaque[among]]
        tree = shapely.STRtree(boxes[covers])
        parts = (part[_are_seen(sheets, part, covers, tree)] for part in batches(which))
        return np.concatenate([which[:0], *parts])

    waiting, shown = np.argsort(-sheets.nearness()), np.empty(0, int)
    # A deep pile is taken from the front in doubling lots, to spare comparing all with all.
    lot = _FIRST_LOT if _depth(sheets.polygons) > _DEEP else len(waiting)
    while len(waiting):
        shown = np.append(shown, seen(waiting[:lot], shown))
        shown, waiting, lot = seen(shown, shown), waiting[lot:], 2 * lot
    return sheets.take(np.isin(sheets.mark, sheets.mark[shown]))


def _depth(polygons: Polygons) -> float:
    """How many polygons lie over an average point of their extent."""
    return polygons.areas.sum() / np.ptp(polygons.points, axis=0).prod()


def _are_seen(sheets: Sheets, which: Array, covers: Array, tree: shapely.STRtree) -> Array:
    """Whittle sheets away: each fragment loses whatever hides its centre, until nothing does."""
    seen = np.zeros(len(which), bool)
    fragments, source = sheets.polygons.take(which), np.arange(len(which))
    for _ in range(_MOST_ROUNDS):
        if not len(source):
            break
        cover = _covering(sheets, which[source], fragments.centres(), covers, tree)
        seen[source[cover < 0]] = True
        seen |= np.bincount(source, minlength=len(which)) > _MOST_FRAGMENTS
        unsure = ~seen[source]
        rest, source, cover = fragments.take(unsure), source[unsure], cover[unsure]
        outside = []
        for side in (*sheets.polygons.sides(cover), sheets.before(cover, which[source])):
            outside.append(rest.clipped(-side))
            rest = rest.clipped(side)
        fragments = Polygons.joined(outside)
        left = fragments.have_area()
        fragments, source = fragments.take(left), np.tile(source, len(outside))[left]
    seen[source] = True
    return seen


def _covering(
    sheets: Sheets, which: Array, points: Array, covers: Array, tree: shapely.STRtree
) -> Array:
    """For a point of each of some sheets, the nearest cover in front of it, or -1."""
    place, cover = tree.query(shapely.points(points))
    cover = covers[cover]
    lead = evaluate(sheets.before(cover, which[place]), points[place])
    ahead = np.flatnonzero(lead > 0)
    ahead = ahead[sheets.polygons.contain(cover[ahead], points[place[ahead]])]
    ahead = ahead[np.argsort(lead[ahead])]
    nearest = np.full(len(which), -1)
    nearest[place[ahead]] = cover[ahead]
    return nearest
