"""A far-to-near order for boxes of any size.

No single key can give one: a long wall is behind some of its neighbours and before others. So the
boxes that overlap on the screen are compared in pairs, and the pairs are sorted topologically.
"""

from typing import NamedTuple

import numpy as np

from isogl.geometry.rectangles import overlapping_pairs
from isogl.space.arrays import Array, ramp
from isogl.space.view import View

_TOUCHING = 1e-9


class Order(NamedTuple):
    """A painting order."""

    sequence: Array
    """The boxes' numbers, from far to near."""
    tangle: slice
    """The stretch of `sequence` that no order gets right, since boxes cross or form a cycle."""


def far_to_near(box: Array, view: View, extents: Array | None = None) -> Array:
    """The numbers of (n, 6) boxes, or of pictures with those extents, far to near.

    Ties keep their order.
    """
    extents = view.extents(box) if extents is None else extents
    return paint_order(box, view, extents, whole=np.ones(len(box), bool)).sequence


def _keys(box: Array, view: View) -> Array:
    """Greater for a nearer centre."""
    weights = np.sign(view.direction) * (*np.abs(view.turn.sum(0)), 1)
    return (box[:, :3] + box[:, 3:]) @ weights


def alike_order(box: Array, view: View) -> Order | None:
    """The order of pictures whose upright boxes have one square footprint on one floor, for which
    the key is right; or None if they are not so."""
    edges = box.T.copy()
    size = edges[3:] - edges[:3]
    if size[2, 0] > 0 and max(np.ptp(size[:2]), np.ptp(size[2]), np.ptp(edges[2])) < _TOUCHING:
        return Order(np.argsort(_keys(box, view), kind="stable"), slice(0))
    return None


def paint_order(box: Array, view: View, extents: Array, whole: Array) -> Order:
    """Sort boxes that paint within (n, 4) screen extents.

    whole: true for pictures, which reach past their boxes and are never cut by each other: of two
        that cross, the one with the nearer centre is in front.
    """
    if len(box) < 2:
        return Order(np.arange(len(box)), slice(0))
    if whole.all() and (order := alike_order(box, view)):
        return order
    # Mirrored so that the viewer is at the high end of every axis.
    low, high = (box[:, :3] * np.sign(view.direction), box[:, 3:] * np.sign(view.direction))
    low, high = np.minimum(low, high), np.maximum(low, high)
    flat = high[:, 2] == low[:, 2]
    by_key = np.argsort(_keys(box, view), kind="stable")
    pairs = overlapping_pairs(extents)
    if pairs is None:
        return Order(by_key, slice(0) if whole.all() else slice(0, len(box)))
    rank = np.empty_like(by_key)
    rank[by_key] = np.arange(len(box))
    far, near = _constraints(low.T.copy(), high.T.copy(), flat, whole, rank, view, *pairs)
    if (rank[far] < rank[near]).all():
        return Order(by_key, slice(0))
    sequence, tangle = topological(len(box), rank[far], rank[near], untangle=bool(whole.all()))
    return Order(by_key[sequence], tangle)


def _constraints(
    low: Array, high: Array, flat: Array, whole: Array, rank: Array, view: View, a: Array, b: Array
) -> tuple[Array, Array]:
    """The pairs (far, near) that must hold, from (3, n) corners. Crossing solids give both."""
    a, b = np.minimum(a, b), np.maximum(a, b)
    speed = np.abs(view.direction)[:, None]
    # Moved toward the viewer by a t from `enter` to `leave`, box a would overlap box b.
    enters = (low[:, b] - high[:, a]) / speed
    leaves = (high[:, b] - low[:, a]) / speed
    enter, leave = enters.max(0), leaves.min(0)
    behind, before = enter > -_TOUCHING, leave < _TOUCHING
    pictures, both = whole[a] | whole[b], whole[a] & whole[b]
    sheets = leaves - enters < _TOUCHING
    clear = enter > leave + np.where(sheets.any(0), _TOUCHING, -_TOUCHING)
    # An earlier sheet in the plane of a later face is under it. But it is before the rest of that
    # face's solid, so it may be on both sides.
    in_plane = (np.abs(leaves) < _TOUCHING) & (low[:, a] == high[:, a])
    on_face = in_plane.any(0) & np.where(pictures, flat[b], (in_plane & sheets).any(0))
    both_sides = ~pictures & ~on_face & in_plane.any(0)
    if both_sides.any():
        both_sides &= (in_plane | ((enters < -_TOUCHING) & (leaves > _TOUCHING))).all(0)
    # A picture that lies flat is under all that stands at or above its level.
    a_under = flat[a] & ~flat[b] & (enters[2] > -_TOUCHING) & pictures
    b_under = flat[b] & ~flat[a] & (leaves[2] < _TOUCHING) & pictures
    rules = [a_under, b_under, on_face, behind == before]
    a_first = np.select(rules, [True, False, True, rank[a] < rank[b]], behind)
    needed = pictures | ~clear
    crossing = needed & (both_sides | (~behind & ~before & ~both & ~a_under & ~b_under))
    far, near = np.where(a_first, a, b), np.where(a_first, b, a)
    return np.append(far[needed], near[crossing]), np.append(near[needed], far[crossing])


def topological(count: int, far: Array, near: Array, untangle: bool) -> tuple[Array, slice]:
    """Nodes in an order that keeps the pairs, and the stretch that cycles leave unsorted.

    untangle: break each cycle at its lowest node instead.
    """
    left = np.ones(count, bool)
    first = _peel(left, far, near, untangle)
    core = left[far] & left[near]
    last = _peel(left, near[core], far[core], untangle)[::-1]
    return np.concatenate([first, np.flatnonzero(left), last]), slice(len(first), count - len(last))


def _peel(left: Array, source: Array, target: Array, force: bool) -> Array:
    """Take from `left`, wave by wave, the nodes that wait for no other."""
    targets = target[np.argsort(source, kind="stable")]
    degree = np.bincount(source, minlength=len(left))
    offset = np.cumsum(degree) - degree
    waiting = np.bincount(target, minlength=len(left))
    wave = np.flatnonzero(left & (waiting == 0))
    waves = [wave[:0]]
    while len(wave) or (force and left.any()):
        wave = wave if len(wave) else np.array([left.argmax()])
        waves.append(wave)
        left[wave] = False
        freed = targets[np.repeat(offset[wave], degree[wave]) + ramp(degree[wave])]
        np.subtract.at(waiting, freed, 1)
        wave = np.unique(freed[(waiting[freed] == 0) & left[freed]])
    return np.concatenate(waves)
