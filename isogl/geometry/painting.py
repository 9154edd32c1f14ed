"""The painter's algorithm made exact: marks go far to near, and are cut where no order is right."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import shapely

from isogl import limits
from isogl.geometry.order import topological
from isogl.geometry.polygons import SLIVER, Polygons
from isogl.geometry.sheets import Sheets, batches, boxes_of
from isogl.space.arrays import Array, runs

MOST_OVERLAPS = 100_000_000
"""Pairs of sheets that are compared."""
MOST_SPLITS = 50_000
"""Tries at splitting one see-through mark by another. The rest are painted whole."""

Region = Any
"""A shapely geometry"""


class Coat(NamedTuple):
    """One step of the painting."""

    place: tuple[float, ...]
    """Coats are painted in this order. It ends in infinity, which leaves room just before it."""
    mark: int
    region: Region | None
    """Where the mark is painted, or None for all of it."""


def plan(sheets: Sheets, family: Array) -> list[Coat]:
    """The coats that give the right picture. Sheets are sorted by mark.

    family: for each mark, a number from 1 that it shares with marks that are already in the right
        order among themselves; or 0.
    """
    far, near, both = _relations(sheets, family[sheets.mark])
    position = _positions(sheets, family, far, near)
    far, near = np.append(far, near[both]), np.append(near, far[both])
    wrong = np.flatnonzero(position[sheets.mark[far]] > position[sheets.mark[near]])
    wrong = wrong[np.argsort(position[sheets.mark[far[wrong]]], kind="stable")]
    coats = _split(sheets, position, far[wrong], near[wrong])
    for mark in np.unique(sheets.mark).tolist():
        if mark not in coats:
            coats[mark] = [Coat((position.item(mark), math.inf), mark, None)]
    return sorted((coat for own in coats.values() for coat in own), key=lambda coat: coat.place)


def outlines(sheets: Sheets, marks: Array) -> dict[int, Region]:
    """The convex outlines of some marks."""
    own = sheets.take(np.isin(sheets.mark, marks))
    present, numbers = np.unique(own.mark, return_inverse=True)
    return dict(zip(present.tolist(), _regions(own.polygons, numbers), strict=True))


def _regions(polygons: Polygons, groups: Array) -> Array:
    if not len(polygons):
        return np.empty(0, object)
    paths = shapely.linestrings(polygons.points, indices=groups[polygons.owner])
    return np.asarray(shapely.convex_hull(paths))


def _candidates(sheets: Sheets, family: Array) -> Iterator[tuple[Array, Array]]:
    """Pairs of sheets whose extents overlap, and whose order is not known."""
    boxes = boxes_of(sheets.polygons, grown=-SLIVER / 4)  # those that only touch do not meet
    tree = shapely.STRtree(boxes)
    # The largest family is only ever looked for, so its many own pairs are never listed.
    passive = (family == np.bincount(family, family > 0).argmax()) & (family > 0)
    total = 0
    for batch in batches(np.flatnonzero(~passive), 1024):
        first, second = tree.query(boxes[batch])
        limits.check_limit(
            "overlaps of faces in an SVG", total := total + len(first), MOST_OVERLAPS
        )
        first = batch[first]
        wanted = (sheets.mark[first] < sheets.mark[second]) | passive[second]
        wanted &= (family[first] != family[second]) | (family[first] == 0)
        for part in batches(np.flatnonzero(wanted), 16384):
            yield first[part], second[part]


def _relations(sheets: Sheets, family: Array) -> tuple[Array, Array, Array]:
    """The pairs (far, near) that overlap, and which of them cross, so that each is partly near."""
    found = [(np.empty(0, int), np.empty(0, int), np.empty(0, bool))]
    for first, second in _candidates(sheets, family):
        overlaps = sheets.overlaps(first, second)
        real = overlaps.have_area()
        first, second, overlaps = first[real], second[real], overlaps.take(real)
        lead = sheets.before(first, second)
        ahead, behind = (overlaps.clipped(side).have_area() for side in (lead, -lead))
        # Of two that cross, the smaller goes later and is cut: a post, and not the whole ground.
        smaller = sheets.polygons.areas[first] < sheets.polygons.areas[second]
        is_near = np.where(ahead & behind, smaller, ahead)
        far, near = np.where(is_near, second, first), np.where(is_near, first, second)
        found.append((far, near, ahead & behind))
    far, near, both = map(np.concatenate, zip(*found, strict=True))
    return far, near, both


def _positions(sheets: Sheets, family: Array, far: Array, near: Array) -> Array:
    """Each mark's place in an order that keeps every family's own, and as many pairs as it can."""
    keys = np.zeros(len(family))
    keys[sheets.mark] = sheets.nearness()
    marks = np.unique(sheets.mark)
    members = marks[family[marks] > 0]
    members = members[np.argsort(family[members], kind="stable")]
    keys[members] = keys[members][np.lexsort((keys[members], family[members]))]
    by_key = marks[np.argsort(keys[marks], kind="stable")]
    rank = np.zeros(len(family), int)
    rank[by_key] = np.arange(len(marks))
    far, near = rank[sheets.mark[far]], rank[sheets.mark[near]]
    if (far > near).any():
        linked = np.flatnonzero(np.diff(family[members]) == 0)
        far, near = (
            np.append(far, rank[members[linked]]),
            np.append(near, rank[members[linked + 1]]),
        )
        sequence, _ = topological(len(marks), far, near, untangle=True)
        rank[by_key[sequence]] = np.arange(len(marks))
    return rank


def _split(sheets: Sheets, position: Array, far: Array, near: Array) -> dict[int, list[Coat]]:
    """The coats of marks that come after sheets that are in front of them, sorted so.

    What an opaque sheet hides is cut away. What any other covers is painted just before it, which
    at every point is an insertion sort.
    """
    coats: dict[int, list[Coat]] = defaultdict(list)
    shadows = sheets.overlaps(far, near).clipped(sheets.before(near, far))
    real = shadows.have_area()
    far, near, shadows = far[real], near[real], shadows.take(real)
    # Slightly too large, so that cutting them away leaves no slivers.
    covered = shapely.buffer(_regions(shadows, np.arange(len(far))), 4 * SLIVER, join_style="mitre")
    whole = outlines(sheets, sheets.mark[far])
    serial, splits = count(), 0
    for run in runs(sheets.mark[far]):
        mark, hides = sheets.mark.item(far[run.start]), sheets.opaque[near[run]]
        rest = shapely.difference(whole[mark], shapely.union_all(covered[run][hides]))
        veils = []
        if splits < MOST_SPLITS or sheets.opaque[far[run.start]]:
            others = sheets.mark[near[run][~hides]].tolist()
            veils = [
                (coat, shadow)
                for other, shadow in zip(others, covered[run][~hides], strict=True)
                for coat in coats.get(other, [Coat((position.item(other), math.inf), other, None)])
            ]
            splits += len(veils)
        own = coats[mark]
        for veil, shadow in sorted(veils, key=lambda pair: pair[0].place):
            under = _solid(rest & shadow)
            if veil.region is not None and not under.is_empty:
                under = _solid(under & veil.region)
            if not under.is_empty:
                own.append(Coat((*veil.place[:-1], next(serial), math.inf), mark, under))
                rest = _solid(rest - under.buffer(SLIVER, join_style="mitre"))
        if not (rest := _solid(rest)).is_empty:
            own.append(Coat((position.item(mark), math.inf), mark, rest))
    return coats


def _solid(region: Region) -> Region:
    """A region without the points, lines and slivers that cutting leaves."""
    parts = shapely.get_parts(region) if region.geom_type != "Polygon" else [region]
    parts = [part for part in parts if part.area > part.length * 4 * SLIVER]
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)
